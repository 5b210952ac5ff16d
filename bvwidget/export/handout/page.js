// Every state was drawn beforehand. This only finds the one to show.
document.body.classList.add("bv-starting");
// Should it fail, as in an old browser, the still page comes back.
addEventListener("DOMContentLoaded", () => start().finally(() => document.body.classList.remove("bv-starting")));

async function start() {
  const packed = atob(document.getElementById("states").textContent);
  const bytes = new Uint8Array(packed.length).map((_, i) => packed.charCodeAt(i));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const pool = (await new Response(stream).text()).split("\n");
  const get = (line) => JSON.parse(pool.at(line));
  const { title, pages, scenes, size } = get(-1);
  const root = document.querySelector("main");
  let step, scene, at, answer, moved, player, saver, refreshers;
  // By page, the first choice made there. Only that one counts.
  let picks = [], chosen, drawn;

  const slug = (label) => label.toLowerCase().replace(" ", "-");

  function add(parent, tag, className = "", textContent = "") {
    return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
  }

  function button(parent, name, label, act) {
    const made = add(parent, "button", `bv-button-${name}`);
    made.onclick = () => (act(), show());
    refreshers.push(() => (made.textContent = label()));
    return made;
  }

  root.replaceChildren();
  const bar = add(root, "header", "bv-lesson-bar");
  const heading = add(bar, "h1");
  const [back, next] = ["Back", "Next"].map((name) => add(bar, "button", `bv-button-${slug(name)}`, name));
  const words = add(root, "section", "bv-lesson-text");
  const [choices, reply] = ["bv-choices", "bv-reply"].map((name) => add(root, "div", name));
  const body = add(root, "div");
  const tip = add(root, "div", "bv-tip");
  words.ariaLive = reply.ariaLive = "polite";
  back.hidden = next.hidden = pages.length < 2;
  root.classList.toggle("bv-lesson", pages.length > 1);
  back.onclick = () => step && (open(step - 1), show());
  // Next waits for a choice, as the next page may give the answer away.
  const mayGoOn = () => step + 1 < pages.length && (chosen !== undefined || !pages[step].choices.length);
  next.onclick = () => mayGoOn() && (open(step + 1), show());

  function open(number, choice = picks[number]) {
    const page = pages[(step = number)];
    heading.textContent = [title, page.place].filter(Boolean).join(" · ");
    words.innerHTML = page.isScore ? "" : page.words;
    if (page.isScore) {
      score().forEach((line) => add(words, "p", "", line));
      add(words, "button", "", "Start again").onclick = () => ((picks = []), open(0), show(), next.focus());
    }
    words.classList.toggle("bv-score", page.isScore);
    answer = words.querySelector("details");
    answer?.addEventListener("toggle", show);
    back.ariaDisabled = !step;
    choices.replaceChildren();
    page.choices.forEach(({ text }, n) => (add(choices, "button", "", text).onclick = () => (choose(n), show())));
    drawn = null;
    choose(choice);
  }

  function choose(choice) {
    const page = pages[step];
    const shown = page.choices[choice] ?? page;
    chosen = shown === page ? undefined : choice;
    picks[step] ??= chosen;
    next.ariaDisabled = !mayGoOn();
    reply.innerHTML = shown === page ? "" : shown.words;
    page.choices.forEach(({ isRight }, n) => {
      const { classList } = choices.children[n];
      classList.toggle("bv-right", isRight && picks[step] !== undefined);
      classList.toggle("bv-wrong", !isRight && [picks[step], chosen].includes(n));
      classList.toggle("bv-chosen", n === chosen);
    });
    // A choice with no picture of its own leaves the sliders as they are.
    const picture = JSON.stringify([shown.scene, shown.start]);
    if (picture !== drawn) draw(shown);
    drawn = picture;
  }

  /** The same sentences as Lesson.score, which cannot run here. */
  function score() {
    const asked = pages.filter((page) => page.choices.length).length;
    const answered = pages.filter((_, i) => picks[i] !== undefined).length;
    const wrong = pages.filter((page, i) => page.choices[picks[i]]?.isRight === false);
    const missed = (topic) => (topic ? wrong.filter((page) => page.topic === topic).length : 0);
    const topics = [...new Set(wrong.map((page) => page.topic).filter(Boolean))].sort();
    const most = topics.filter((topic) => missed(topic) === Math.max(...topics.map(missed)));
    return [
      `Right first time: ${answered - wrong.length} of ${asked}.`,
      answered < asked && `Not answered: ${asked - answered}.`,
      most.length && `Most often missed: ${most.join(", ")}.`,
    ].filter(Boolean);
  }

  function draw(shown) {
    pause();
    [scene, at, refreshers] = [scenes[shown.scene], { ...shown.start }, []];
    moved = Object.keys(scene.play)[0];
    body.replaceChildren();
    const [verdict, charts, controls] = ["bv-verdict", "bv-charts", "bv-controls"].map((name) => add(body, "div", name));
    scene.panels.forEach(([name, isLine], i) => panel(isLine ? verdict : charts, name, i));
    scene.dials.filter((dial) => dial.slider).forEach((dial) => slider(controls, dial));
    const tools = add(controls, "div", "bv-tools");
    for (const { name, label, labels } of scene.dials.filter((dial) => !dial.slider)) {
      const other = { guess: "Reveal", many_fits: "One fit" }[name] ?? label;
      const turn = () => (at[name] = (at[name] + 1) % labels.length);
      button(tools, slug(label), () => (at[name] ? other : label), turn);
    }
    if (moved) button(tools, "play", () => `${player ? "Pause" : "Play"} ${swept().label}`, () => (player ? pause() : play()));
  }

  function slider(parent, { name, label, labels }) {
    const row = add(parent, "label", `bv-knob-${name}`);
    add(row, "span", "widget-label", label);
    const input = Object.assign(add(row, "input"), { type: "range", max: labels.length - 1, ariaLabel: label });
    const readout = add(row, "span", "widget-readout");
    input.oninput = () => go({ [name]: input.valueAsNumber });
    refreshers.push(() => {
      input.value = at[name];
      input.ariaValueText = readout.textContent = labels[at[name]];
    });
  }

  function panel(parent, name, i) {
    const box = add(parent, "div", `bv-panel bv-panel-${name}`);
    let shown, cells;
    refreshers.push(() => {
      const line = scene.states[scene.dials.reduce((n, dial) => n * dial.labels.length + at[dial.name], 0)][i];
      if (line === shown) return;
      const [grid, ...pieces] = get((shown = line));
      box.innerHTML = pieces.map(get).join("");
      cells = grid === null ? null : get(grid).map(get);
    });
    const point = (event) => {
      if (!cells) return;
      const [[left, top, width, height], rows, tips, places, moves] = cells;
      const chart = box.querySelector("svg").getBoundingClientRect();
      const x = (((event.clientX - chart.left) * size[0]) / chart.width - left) / width;
      const y = (((event.clientY - chart.top) * size[1]) / chart.height - top) / height;
      const columns = places.length / rows;
      const cell = Math.max(x, y) < 1 && Math.min(x, y) >= 0 ? Math.floor(y * rows) * columns + Math.floor(x * columns) : -1;
      tip.textContent = tips[places[cell]] ?? "";
      tip.style.left = `${Math.min(event.pageX + 12, innerWidth - tip.offsetWidth - 8)}px`;
      tip.style.top = `${Math.max(scrollY, event.pageY - tip.offsetHeight - 16)}px`;
      box.style.cursor = moves[cell] ? "pointer" : "";
      return moves[cell];
    };
    box.onpointermove = point;
    box.onpointerleave = (event) => event.pointerType === "mouse" && (tip.textContent = "");
    box.onclick = (event) => {
      const { move } = event.target.dataset;
      const changes = move ? JSON.parse(move) : point(event);
      if (changes) go(changes), point(event);
    };
  }

  function go(changes) {
    pause();
    Object.assign(at, changes);
    moved = Object.keys(changes).find((name) => name in scene.play) ?? moved;
    show();
  }

  const swept = () => scene.dials.find((dial) => dial.name === moved);
  let paused;
  function play() {
    const last = swept().labels.length - 1;
    if (paused !== JSON.stringify(at) || at[moved] === last) at[moved] = 0;
    player = setInterval(() => ((at[moved] = Math.min(at[moved] + 1, last)) === last && pause(), show()), scene.play[moved]);
  }

  function pause() {
    paused = player && JSON.stringify(at);
    player = clearInterval(player);
  }

  function show() {
    tip.textContent = "";
    refreshers.forEach((refresh) => refresh());
    const link = new URLSearchParams(scene.dials.map((dial) => [dial.name, dial.labels[at[dial.name]]]));
    if (pages.length > 1) link.set("step", step + 1);
    if (answer?.open) link.set("answer", 1);
    if (picks.some(Number.isInteger)) link.set("picks", picks.join("."));
    if (chosen !== picks[step]) link.set("choice", chosen);
    // Only after a rest: WebKit throws if it is written 100 times in 10 s, or in some versions 30 s.
    clearTimeout(saver);
    saver = setTimeout(() => history.replaceState(null, "", `#${link}`), 350);
  }

  function follow() {
    const link = new URLSearchParams(location.hash.slice(1));
    const number = pages[link.get("step") - 1] ? link.get("step") - 1 : 0;
    const known = (i, text) => (/^\d+$/.test(text) && pages[i]?.choices[text] ? Number(text) : undefined);
    picks = (link.get("picks") ?? "").split(".").map((text, i) => known(i, text));
    open(number, known(number, link.get("choice")));
    for (const { name, labels } of scene.dials) {
      if (labels.includes(link.get(name))) at[name] = labels.indexOf(link.get(name));
    }
    if (answer) answer.open = link.has("answer");
    show();
  }

  addEventListener("hashchange", follow);
  follow();
}
