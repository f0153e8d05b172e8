// The panels that show one moment, whether it is now or in the past.

import { $, count, fill, gameTime, make, say } from "./dom.js";
import { drawMap } from "./map.js";

export function showScreen(base64) {
  $("screen").src = `data:image/png;base64,${base64}`;
}

export function showScene(run, scene) {
  drawMap(run, scene);
  say("area", scene?.area_name);
  say("money", scene && `${count(scene.money)} in money`);
  fill("party", scene?.party ?? [], (party) => party.map(creature));
  fill("bag", Object.entries(scene?.bag ?? {}), (bag) =>
    bag.map(([item, number]) => make("span", { className: "chip" }, `${item} × ${number}`)));
}

function creature({ species, level, hp, max_hp: max, status, moves }) {
  return make("div", {}, make("b", {}, species), ` level ${level}`,
    make("meter", { max, value: hp, low: max / 4, high: max / 2, optimum: max }),
    make("small", {}, `${hp}/${max} HP${status === "none" ? "" : `, ${status}`}`),
    make("small", {}, moves.map(([name, pp]) => `${name}\u00a0${pp}`).join(" · ")));
}

export function showMind(subgoal, planner = {}) {
  say("subgoal", subgoal?.label ?? "No subgoal yet");
  say("reason", subgoal?.reason);
  say("intention", planner.intention && `Intention: ${planner.intention}`);
  say("rung", planner.rung && `stuck ladder: ${planner.rung}`);
  say("help", planner.help && `The agent asks for help: ${planner.help}`);
  $("thinking").hidden = !planner.thinking;
  fill("leads", planner.leads ?? [], (leads) => leads.map((lead) => make("li", {}, lead)));
}

export function showTree(root) {
  $("tree-card").hidden = !root;
  if (root) fill("tree", root, () => [make("ul", {}, branch(root))]);
}

/** Only the active branch is unfolded. Checks, whose names are questions, are left out. */
function branch({ name, active, children }) {
  const shown = active ? children.filter((child) => !child.name.endsWith("?")) : [];
  return make("li", { className: active ? "active" : "" }, make("span", {}, name), make("ul", {}, ...shown.map(branch)));
}

export function showMilestones(goals, won) {
  fill("milestones", [goals, won], () => goals.map((goal) => goal in won
    ? make("span", { className: "chip warn" }, `${goal} ${gameTime(won[goal])}`)
    : make("span", { className: "chip" }, goal)));
}

export function showTimeline({ marks, spells }, frames, seek) {
  $("scrub").max = frames;
  const mark = (className, title, first, last = first) => {
    const node = make("button", { className, title: `${gameTime(first)} ${title}`, onclick: () => seek(first) });
    node.style.left = `${Math.min(100, (100 * first) / frames)}%`;
    node.style.width = `${(100 * (last - first)) / frames}%`;
    return node;
  };
  fill("marks", [marks, spells, frames], () => [
    ...spells.map(([first, last]) => mark("spell", "stuck", first, last)),
    ...marks.map(({ topic, text, frame }) => mark(topic, text, frame)),
  ]);
}
