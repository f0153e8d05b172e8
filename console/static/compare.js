// Several runs side by side: their milestones over time, and where their frames went.

import { $, count, fill, gameTime, make } from "./dom.js";
import { optionsOf, outcomeChip, percent, sum } from "./words.js";

const COLOURS = ["#7cc4ff", "#f2c95c", "#a4e786", "#ff8273", "#c5a3ff", "#5fe0d0", "#ff9fd6", "#e8efe9", "#b08d57", "#7f8fe0", "#8a9a5b", "#96a99d"];
const MARGIN = { left: 76, right: 28, top: 12, bottom: 44 }, ROW = 34; // pixels

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function swatch(place) {
  const node = make("i", { className: "swatch" });
  node.style.background = COLOURS[place % COLOURS.length];
  return node;
}

const inOrder = (run) => Object.entries(run.milestones).sort((one, other) => one[1] - other[1]);

function milestoneChart(runs, width) {
  const most = Math.max(1, ...runs.map((run) => inOrder(run).length)), last = Math.max(1, ...runs.map((run) => run.frames));
  const height = MARGIN.top + MARGIN.bottom + Math.max(4, most) * ROW, floor = height - MARGIN.bottom;
  const x = (frame) => MARGIN.left + (frame / last) * (width - MARGIN.left - MARGIN.right);
  const y = (won) => floor - (won / most) * (floor - MARGIN.top);
  const ticks = Math.max(2, Math.floor(width / 160));
  const axes = [
    ...Array.from({ length: most + 1 }, (_, won) => [
      shape("line", { x1: x(0), x2: x(last), y1: y(won), y2: y(won) }),
      shape("text", { x: x(0) - 8, y: y(won) + 4, "text-anchor": "end" }, `${won} won`)]).flat(),
    ...Array.from({ length: ticks + 1 }, (_, tick) =>
      shape("text", { x: x((last * tick) / ticks), y: floor + 22, "text-anchor": "middle" }, gameTime((last * tick) / ticks))),
    shape("text", { x: x(last / 2), y: height - 4, "text-anchor": "middle" }, "game time"),
  ];
  const curves = runs.flatMap((run, place) => {
    const apart = 2 * (place - runs.length / 2), colour = COLOURS[place]; // so that equal curves both show
    const steps = inOrder(run).map(([, frame], won) => `H${x(frame)}V${y(won + 1) + apart}`).join("");
    return [shape("path", { d: `M${x(0)} ${y(0) + apart}${steps}H${x(run.frames)}`, stroke: colour }, shape("title", {}, run.name)),
      shape("circle", { cx: x(run.frames), cy: y(inOrder(run).length) + apart, r: 4, stroke: colour, fill: run.state === "reached" ? colour : "#141c18" })];
  });
  return shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Milestones over game time" }, ...axes, ...curves);
}

const milestoneTimes = (run, place) => make("div", { className: "row" }, make("b", {}, swatch(place), run.name),
  ...inOrder(run).map(([name, frame]) => make("span", {}, `${name} `, make("a", { href: `#${run.id}/${frame}` }, gameTime(frame)))));

/** The bars share a scale, so a longer run has a longer bar. */
function frameBars(runs, key) {
  const parts = (run) => run.summary?.[key] ?? {};
  const names = [...new Set(runs.flatMap((run) => Object.keys(parts(run)).filter((name) => parts(run)[name])))];
  const longest = Math.max(1, ...runs.map((run) => sum(parts(run))));
  return runs.map((run) => {
    const own = names.filter((name) => parts(run)[name]), share = (name) => percent(parts(run)[name] / sum(parts(run)));
    const bar = own.map((name) => {
      const node = Object.assign(swatch(names.indexOf(name)), { title: `${name}: ${count(parts(run)[name])} frames` });
      node.style.width = `${(100 * parts(run)[name]) / longest}%`;
      return node;
    });
    const key = own.toSorted((one, other) => parts(run)[other] - parts(run)[one])
      .map((name) => make("small", {}, swatch(names.indexOf(name)), `${name.replace("_", " ")} ${share(name)}`));
    return make("div", { className: "frames" }, make("b", {}, run.name), make("small", {}, ` ${gameTime(run.frames)}`),
      make("div", { className: "bar" }, ...bar),
      make("div", { className: "row" }, ...(own.length ? key : [make("small", {}, "Its frames were not counted.")])));
  });
}

let shown = [];

export function showComparison(runs = shown) {
  shown = runs;
  fill("compared", runs, () => runs.map((run, place) => make("li", { className: "row" }, swatch(place),
    make("a", { href: `#${run.id}` }, run.name), outcomeChip(run),
    make("small", {}, [run.game, run.planner, `seed ${run.seed}`, optionsOf(run)].filter(Boolean).join(" · ")))));
  const width = Math.max(300, $("curves").clientWidth);
  fill("curves", [runs, width], () => runs.length ? [milestoneChart(runs, width), ...runs.map(milestoneTimes)] : []);
  fill("by-activity", runs, () => frameBars(runs, "frames_by_activity"));
  fill("by-subgoal", runs, () => frameBars(runs, "frames_by_subgoal"));
}

addEventListener("resize", () => showComparison());
