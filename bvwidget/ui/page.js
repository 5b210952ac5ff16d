// What ipywidgets cannot do from Python: keys, double clicks, typed values, names, and height.

const SLIDER = '[class*="bv-knob-"]';
/** Pixels: a chart's least height, before the projector's scale. */
const LOWEST = 160;

/** Jupyter takes plain keys for its own shortcuts, even from a focused list. */
function keepKeys(root, on) {
  on(window, "keydown", (event) => {
    if (!root.contains(event.target)) return;
    const isJupyters = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    event.target.toggleAttribute("data-lm-suppress-shortcuts", !isJupyters);
  });
}

/** The first click of two may change what lies under the pointer, or what a button means. */
function ignoreSecondClicks(root, on) {
  let first = null;
  on(window, "click", (event) => {
    if (!root.contains(event.target)) return;
    const target = event.target.closest("button") ?? event.target;
    const changes = target.closest(".bv-actions, .bv-row-actions, .bv-tool-remove .bv-chart");
    const isOther = target !== first && target.tagName === "BUTTON";
    if (event.detail < 2) first = target;
    else if (changes || isOther) event.stopImmediatePropagation();
  });
}

/** A slider's number can be edited, but ipywidgets would read it as a place on the slider. */
function sendTyped(root, on, model) {
  let before = null;
  const readout = ({ target }) =>
    target instanceof Element && root.contains(target) && target.matches(`${SLIDER} .widget-readout`) ? target : null;
  const finish = (box, text) => {
    const name = box.closest(SLIDER).className.match(/bv-knob-(\S+)/)[1];
    if (before === null) return;
    box.textContent = before;
    if (text && text !== before) model.send({ typed: text, name });
    before = null;
  };
  on(window, "beforeinput", (event) => {
    if (readout(event)) before ??= event.target.textContent;
  });
  on(window, "keydown", (event) => {
    if (!readout(event) || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    finish(event.target, event.key === "Enter" && event.target.textContent.trim());
  });
  for (const kind of ["blur", "focusout"]) {
    on(window, kind, (event) => {
      if (!readout(event)) return;
      event.stopImmediatePropagation();
      finish(event.target, event.target.textContent.trim());
    });
  }
}

function nameSliders(root) {
  for (const slider of root.querySelectorAll(SLIDER)) {
    const handle = slider.querySelector(".noUi-handle, .ui-slider-handle");
    const words = { "aria-label": ".widget-label", "aria-valuetext": ".widget-readout" };
    for (const [name, part] of Object.entries(words)) {
      const text = slider.querySelector(part)?.textContent;
      if (handle && text && handle.getAttribute(name) !== text) handle.setAttribute(name, text);
    }
  }
}

/** Charts grow until the whole fills the window, or they are nearly square. */
function fillHeight(root) {
  const scale = root.classList.contains("bv-projector") ? 1.5 : 1;
  const panels = [...root.querySelectorAll(".bv-row:not(.bv-away) > .bv-panel")];
  const boxes = panels.map((panel) => panel.getBoundingClientRect());
  if (!boxes.length || !boxes[0].width || root.querySelector(".bv-has-enlarged")) return;
  const pane = root.closest(".jp-WindowedPanel-outer, .jp-NotebookPanel-notebook");
  const room = Math.min(pane?.clientHeight || Infinity, innerHeight) - (pane ? 72 : 24); // less the cell's own line
  const rows = new Set(boxes.map((box) => Math.round(box.top))).size;
  const lowest = LOWEST * (root.querySelector(".bv-one-row") ? 1.45 : scale);
  const now = parseFloat(root.style.getPropertyValue("--bv-fill")) || 0;
  const wanted = (now || lowest) + (room - root.offsetHeight) / rows;
  const height = Math.floor(Math.max(lowest, Math.min(wanted, 0.85 * boxes[0].width)));
  if (Math.abs(height - now) > 1) root.style.setProperty("--bv-fill", `${height}px`);
}

/** After a reload, Jupyter no longer knows which output a kernel's update is for. */
function keepPicture(model, { name, bundle }) {
  const cells = model.widget_manager?.context?.model?.cells;
  for (let i = 0; i < (cells?.length ?? 0); i++) {
    const { outputs } = cells.get(i);
    for (let j = 0; j < (outputs?.length ?? 0); j++) {
      if (String(outputs.get(j).data["text/html"]).includes(`bv-picture ${name}`)) {
        outputs.get(j).setData({ data: bundle, metadata: {} });
        const output = { output_type: "display_data", data: bundle, metadata: {} };
        cells.get(i).sharedModel?.updateOutputs?.(j, j + 1, [output]);
      }
    }
  }
}

export default {
  initialize({ model }) {
    model.on("msg:custom", (message) => keepPicture(model, message));
    setTimeout(() => model.send({ opened: true }));
  },

  render({ model, el }) {
    const ending = new AbortController();
    const on = (target, kind, listener) => target.addEventListener(kind, listener, { capture: true, signal: ending.signal });
    const watchers = [];
    const start = () => {
      if (ending.signal.aborted) return;
      if (!el.isConnected) return setTimeout(start, 30);
      const root = el.closest(".bv-lesson") ?? el.closest(".bv-explorer") ?? el.closest(".bv-panel");
      if (el.closest(".bv-explorer .bv-panel")) return; // the explorer's own copy does all this
      keepKeys(root, on);
      ignoreSecondClicks(root, on);
      sendTyped(root, on, model);
      const fill = () => requestAnimationFrame(() => fillHeight(root));
      const [names, sizes] = [new MutationObserver(() => nameSliders(root)), new ResizeObserver(fill)];
      names.observe(root, { subtree: true, childList: true, attributeFilter: ["aria-valuetext"] });
      sizes.observe(root);
      on(window, "resize", fill);
      watchers.push(names, sizes);
      nameSliders(root);
    };
    start();
    return () => {
      ending.abort();
      watchers.forEach((watcher) => watcher.disconnect());
    };
  },
};
