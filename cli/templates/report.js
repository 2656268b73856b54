// Plays the timeline that the page carries. The program's text only ever goes into `textContent`.

/**
 * @typedef {object} Step
 * @property {"call" | "tail_call" | "return" | "unwind"} event
 * @property {number} step Counted from 1.
 * @property {number} depth
 * @property {number | null} line
 * @property {number} value An index into `texts`.
 * @property {number[]} frames Indexes into `frames`, outermost first. A deep stack has a gap.
 * @property {number | null} calledAt The step of the innermost frame's call.
 *
 * @typedef {{ note: string, ending?: string }} Note Steps that are left out, or how a run ended.
 *
 * @typedef {object} Timeline
 * @property {(Step | Note | null)[][]} moments What each side does. `null` is nothing.
 * @property {number} deepest An index into `moments`.
 * @property {number} outer How many frames come before the gap.
 * @property {number[]} steps The length of each run.
 * @property {number} charted How many steps the chart of depth spans.
 * @property {[call: number, work: number, reuses: number][]} frames
 * @property {string[]} texts
 */

const PAUSE_MS = 700;

/** @param {string} id @returns {HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Timeline} */
const timeline = JSON.parse(byId("data").textContent ?? "");
const { moments, texts } = timeline;
const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
const cursors = [0, 1].map(addCursor);
let position = 0;
/** @type {number | undefined} */
let player;

/** @param {number} wanted @returns {void} */
function show(wanted) {
  position = Math.max(0, Math.min(wanted, moments.length - 1));
  scrubber.value = String(position);
  [0, 1].forEach(showSide);
  const steps = moments[position].filter(isStep);
  highlight(byId("source"), document.getElementById(`line${steps.at(-1)?.line}`));
  const [left] = moments[position];
  const node = isStep(left) ? document.querySelector(`[data-step="${left.calledAt}"]`) : null;
  highlight(byId("tree"), node);
  if (position === moments.length - 1) pause();
}

/** @param {number} side @returns {void} */
function showSide(side) {
  const now = moments[position][side];
  const latest = moments.slice(0, position + 1).findLast((moment) => moment[side])?.[side];
  const [stack, depth, caption] = ["stack", "depth", "caption"].map((id) => byId(id + side));
  cursors[side].style.display = isStep(latest) ? "" : "none";
  if (!isStep(latest)) {
    stack.replaceChildren(item("note", "", latest?.note ?? ""));
    depth.textContent = caption.textContent = "";
    return;
  }
  // A frame that has ended is shown once, and is gone while the other side catches up.
  const isGone = !now && (latest.event === "return" || latest.event === "unwind");
  stack.replaceChildren(...frames(latest, Boolean(now)).slice(0, isGone ? -1 : undefined));
  depth.textContent = counted(latest.depth - Number(isGone), "frame");
  caption.textContent = now ? describe(latest) : excuse(latest, side);
  cursors[side].setAttribute("transform", `translate(${(100 * (latest.step - 0.5)) / timeline.charted})`);
}

/** @param {Step} step @param {boolean} isNew @returns {HTMLElement[]} */
function frames(step, isNew) {
  const items = step.frames.map((index, at) => {
    const [call, work, reuses] = timeline.frames[index];
    if (at < step.frames.length - 1) {
      return item(texts[work] ? "" : "idle", texts[call], texts[work] || "nothing left to do");
    }
    const reused = reuses ? `reused ×${reuses.toLocaleString("en")}` : "";
    const value = texts[step.value];
    const status = { call: "", tail_call: reused, return: `⇒ ${value}`, unwind: `✗ ${value}` };
    return item(`own ${isNew ? step.event : ""}`, texts[call], status[step.event]);
  });
  const hidden = step.depth - items.length;
  if (hidden > 0) items.splice(timeline.outer, 0, item("hidden", "", `⋮ ${counted(hidden, "more frame")}`));
  return items;
}

/** @param {Step} step @returns {string} */
function describe(step) {
  const call = texts[timeline.frames[step.frames[step.frames.length - 1]][0]];
  const what = {
    call: `${call} gets a new frame.`,
    tail_call: `${call} takes over its caller’s frame.`,
    return: `${call} returns ${texts[step.value]}.`,
    unwind: `An error drops ${call}.`,
  };
  return `Step ${step.step.toLocaleString("en")}: ${what[step.event]}`;
}

/** Why a side has nothing to do. @param {Step} latest @param {number} side @returns {string} */
function excuse(latest, side) {
  if (latest.step === timeline.steps[side]) return "This run has already ended.";
  return "Waiting for the other run to catch up.";
}

/** @param {string} className @param {string} name @param {string} detail @returns {HTMLElement} */
function item(className, name, detail) {
  const row = Object.assign(document.createElement("li"), { className, title: `${name} ${detail}` });
  if (name) row.append(Object.assign(document.createElement("b"), { textContent: name }));
  row.append(Object.assign(document.createElement("span"), { textContent: detail }));
  return row;
}

/**
 * Marks an element, and scrolls its box (but not the page) if it is out of sight.
 * @param {HTMLElement} box @param {Element | null} element @returns {void}
 */
function highlight(box, element) {
  box.querySelector(".current")?.classList.remove("current");
  if (!element) return;
  element.classList.add("current");
  const [outer, inner] = [box.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    box.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
  }
  if (inner.width < outer.width && (inner.left < outer.left || inner.right > outer.right)) {
    box.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }
}

/** @param {number} side @returns {SVGElement} */
function addCursor(side) {
  const chart = /** @type {SVGElement} */ (byId("depth").querySelector("svg"));
  chart.insertAdjacentHTML("beforeend", `<line class="side${side}" y2="100"/>`);
  return /** @type {SVGElement} */ (chart.lastElementChild);
}

/** @param {Step | Note | null | undefined} entry @returns {entry is Step} */
function isStep(entry) {
  return Boolean(entry && "event" in entry);
}

/** @param {number} count @param {string} noun @returns {string} */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @returns {void} */
function pause() {
  clearInterval(player);
  player = undefined;
  byId("play").textContent = "Play";
}

/** @returns {void} */
function playOrPause() {
  if (player !== undefined) return pause();
  byId("play").textContent = "Pause";
  player = setInterval(() => show(position + 1), PAUSE_MS);
  show((position + 1) % moments.length);
}

/** @param {number} wanted @returns {void} */
function go(wanted) {
  pause();
  show(wanted);
}

/** @returns {void} */
function switchTheme() {
  const { dataset } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? preferred) === "dark" ? "light" : "dark";
}

/** @type {[button: string, keys: string[], action: () => void][]} */
const controls = [
  ["first", ["Home"], () => go(0)],
  ["back", ["ArrowLeft"], () => go(position - 1)],
  ["play", [" "], playOrPause],
  ["next", ["ArrowRight"], () => go(position + 1)],
  ["deepest", ["d", "D"], () => go(timeline.deepest)],
  ["last", ["End"], () => go(moments.length - 1)],
  ["theme", ["t", "T"], switchTheme],
];
for (const [button, , action] of controls) byId(button).addEventListener("click", action);
document.addEventListener("keydown", (event) => {
  const control = controls.find(([, keys]) => keys.includes(event.key));
  if (!control || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  control[2]();
});
// A focused button would otherwise take Space for a click as well.
document.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
scrubber.addEventListener("input", () => go(Number(scrubber.value)));
byId("tree").addEventListener("click", (event) => {
  const node = /** @type {Element} */ (event.target).closest("[data-step]");
  const step = Number(node?.getAttribute("data-step"));
  const moment = moments.findIndex(([left]) => isStep(left) && left.step === step);
  if (moment >= 0) go(moment);
});

// The stage is as tall as the deepest picture, so that nothing moves while it plays.
const heights = moments.flat().filter(isStep).map((it) => it.frames.length + Number(it.depth > it.frames.length));
document.documentElement.style.setProperty("--rows", String(Math.max(6, ...heights)));
scrubber.max = String(moments.length - 1);
show(0);
