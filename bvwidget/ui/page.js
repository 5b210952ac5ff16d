// What ipywidgets cannot do from Python: keys, focus, clicks, typed values, names, and height.

const SLIDER = '[class*="bv-knob-"]';
const NUMBER = `${SLIDER} .widget-readout`;
const HANDLE = `${SLIDER} :is(.noUi-handle, .ui-slider-handle)`;
const SWITCH = '[class*="bv-switch-"], .bv-enlarge';
/** Pixels: a chart's least height, before the projector's scale. */
const LOWEST = 160;

/** The name in an element's class `bv-<kind>-<name>`. */
const nameOf = (element, kind) => element.className.match(`bv-${kind}-(\\S+)`)[1];
const knobOf = (part) => nameOf(part.closest(SLIDER), "knob");
const selectAll = (box) => getSelection().selectAllChildren(box);

/** Jupyter takes plain keys for its own shortcuts, even from a focused list. */
function keepKeys(root, on) {
  on(window, "keydown", (event) => {
    if (!root.contains(event.target)) return;
    const isJupyters = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    // Jupyter looks from the target upwards, and the root can have been an earlier target.
    for (const part of [event.target, root]) part.toggleAttribute("data-lm-suppress-shortcuts", !isJupyters);
  });
}

/** The first click of two may change what lies under the pointer, or what a button means. */
function ignoreSecondClicks(root, on) {
  let first = null;
  on(window, "click", (event) => {
    if (!root.contains(event.target)) return;
    const target = event.target.closest("button") ?? event.target;
    const changes = target.closest(`${SWITCH}, .bv-actions, .bv-row-actions, .bv-tool-remove .bv-chart`);
    const isOther = target !== first && target.tagName === "BUTTON";
    if (event.detail < 2) first = target;
    else if (changes || isOther) event.stopImmediatePropagation();
  });
}

/** A click would only tell the kernel to toggle, and the kernel may be ahead of the page. */
function sendSwitches(root, on, model) {
  on(window, "click", (event) => {
    const button = root.contains(event.target) && event.target.closest(SWITCH);
    if (!button) return;
    event.stopImmediatePropagation();
    const panel = button.closest(".bv-panel");
    const settings = button.matches(".bv-enlarge")
      ? { enlarged: panel.matches(".bv-enlarged") ? "" : nameOf(panel, "panel") }
      : { [nameOf(button, "switch")]: !button.matches(".mod-primary") };
    const numbers = [...root.querySelectorAll(NUMBER)].map((box) => [knobOf(box), box.textContent]);
    model.send({ settings, numbers: Object.fromEntries(numbers) });
  });
}

/** A slider's number can be edited, but ipywidgets would read it as a place on the slider. */
function sendTyped(root, on, watch, model) {
  /** What each number that is being edited said before. */
  const edited = new WeakMap();
  const isNumber = (target) => target instanceof Element && root.contains(target) && target.matches(NUMBER);
  const finish = (box, text) => {
    const before = edited.get(box);
    if (!edited.delete(box)) return;
    box.textContent = before;
    if (text && text !== before) model.send({ typed: text, name: knobOf(box) });
  };
  on(window, "beforeinput", ({ target }) => {
    if (isNumber(target) && !edited.has(target)) edited.set(target, target.textContent);
  });
  on(window, "keydown", (event) => {
    if (!isNumber(event.target) || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    finish(event.target, event.key === "Enter" && event.target.textContent.trim());
  });
  for (const kind of ["blur", "focusout"]) {
    on(window, kind, (event) => {
      if (!isNumber(event.target)) return;
      event.stopImmediatePropagation();
      finish(event.target, event.target.textContent.trim());
    });
  }
  // To a browser, 1e-6 is two words.
  on(window, "dblclick", ({ target }) => isNumber(target) && selectAll(target));
  // Writing a number moves the caret to its start. The next one that is typed should replace it.
  watch({ childList: true }, (changes) => {
    const box = document.activeElement;
    if (isNumber(box) && !edited.has(box) && changes.some(({ target }) => target === box)) selectAll(box);
  });
}

/** A control that is rebuilt or hidden drops the focus, and keys would then go to Jupyter. */
function keepFocus(root, on, watch) {
  let last = null;
  const isUsable = (control) => control?.checkVisibility({ visibilityProperty: true }) && !control.disabled;
  const heirOf = (control) => {
    const part = control.matches(NUMBER) ? NUMBER : HANDLE;
    if (!control.closest(SLIDER)) return control.closest(".bv-lesson-bar") && control.nextElementSibling;
    return [...root.querySelectorAll(part)].find((other) => knobOf(other) === knobOf(control));
  };
  const restore = () => {
    const now = document.activeElement;
    const isLost = now === root || ([last, document.body].includes(now) && !isUsable(last));
    if (!last || !isLost) return;
    const heir = [last, heirOf(last)].find(isUsable) ?? root; // it may have been hidden only for a moment
    if (heir === root) root.tabIndex = -1;
    heir.focus({ preventScroll: true });
    if (heir.matches(NUMBER)) selectAll(heir);
  };
  root.style.outline = "none";
  on(window, "focusin", ({ target }) => {
    if (target === root) return;
    root.removeAttribute("tabindex");
    last = root.contains(target) ? target : null;
  });
  on(window, "mousedown", ({ target }) => {
    if (!root.contains(target)) last = null;
    // If the focus is outside the notebook when JupyterLab hears of this, it gives it to the cell.
    else target.closest("[contenteditable], input")?.focus({ preventScroll: true });
  });
  watch({ childList: true, attributeFilter: ["class", "disabled"] }, () => {
    if (last?.isConnected) requestAnimationFrame(restore);
    else restore();
  });
}

function nameSliders(root) {
  for (const slider of root.querySelectorAll(SLIDER)) {
    const handle = slider.querySelector(HANDLE);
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
    model.on("msg:custom", ({ picture, frame }) => {
      if (picture) keepPicture(model, picture);
      else requestAnimationFrame(() => setTimeout(() => model.send({ drawn: frame }))); // once it is painted
    });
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
      const watch = (what, listener) => {
        watchers.push(new MutationObserver(listener));
        watchers.at(-1).observe(root, { subtree: true, ...what });
      };
      keepKeys(root, on);
      keepFocus(root, on, watch);
      ignoreSecondClicks(root, on);
      sendSwitches(root, on, model);
      sendTyped(root, on, watch, model);
      watch({ childList: true, attributeFilter: ["aria-valuetext"] }, () => nameSliders(root));
      const fill = () => requestAnimationFrame(() => fillHeight(root));
      const sizes = new ResizeObserver(fill);
      sizes.observe(root);
      on(window, "resize", fill);
      watchers.push(sizes);
      nameSliders(root);
    };
    start();
    return () => {
      ending.abort();
      watchers.forEach((watcher) => watcher.disconnect());
    };
  },
};
