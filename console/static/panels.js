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
  const bar = make("div", { className: hp <= max / 4 ? "failing" : hp <= max / 2 ? "hurt" : "" });
  bar.style.width = `${(100 * hp) / max}%`;
  return make("div", { className: `creature ${hp ? "" : "fainted"}` },
    make("div", { className: "row" }, make("b", {}, species), make("small", {}, `L${level}`),
      make("small", {}, `${hp}/${max}`)),
    make("div", { className: "health" }, bar),
    make("small", {}, status === "none" ? "" : make("b", {}, `${status} · `),
      moves.map(([name, pp]) => `${name} ${pp}`.replaceAll(" ", "\u00a0")).join(" · ")));
}

/** Who earned a finished run's result, and what help it had. */
export function showCredits(summary) {
  $("credits-card").hidden = !summary;
  if (!summary) return;
  const tally = (counts) => Object.entries(counts).filter(([, number]) => number)
    .map(([name, number]) => `${name.replace("_", " ")} ${count(number)}`).join(" · ") || "none";
  const rows = { Subgoals: summary.decisions, Steps: summary.steps, Ladder: summary.rungs, Orders: summary.interventions };
  fill("credits", rows, () => Object.entries(rows).flatMap(([name, counts]) => [make("dt", {}, name), make("dd", {}, tally(counts))]));
}

export function showPlanner(subgoal, planner = {}) {
  say("subgoal", subgoal?.label ?? "No subgoal yet");
  say("reason", subgoal?.reason);
  say("intention", planner.intention && (planner.intention === subgoal?.label ? "Intention and subgoal" : `Intention: ${planner.intention}`));
  say("rung", planner.rung && `stuck ladder: ${planner.rung}`);
  say("help", planner.help && `The agent asks for help: ${planner.help}`);
  say("waiting", planner.waiting);
  $("thinking").hidden = !planner.thinking;
  fill("leads", planner.leads ?? [], (leads) => leads.map((lead) => make("li", {}, lead)));
}

const NODE_MARKS = { sequence: "→", selector: "?", decorator: "◇", skill: "∗", leaf: "·" };

/** The tree is too deep to indent: the running path is a flat list, and only its last node's siblings are shown. */
export function showTree(root) {
  $("tree-card").hidden = !root;
  if (!root) return;
  const path = [root];
  for (let next; (next = path.at(-1).children.find((child) => child.active));) path.push(next);
  const tip = path.pop();
  const row = ({ name, kind, active }, more = "") => make("li", { className: `${active ? "active" : ""} ${more}`, title: kind },
    make("i", {}, NODE_MARKS[kind]), make("span", {}, name.replaceAll("_", " ")));
  const rows = () => [
    ...path.map((node) => row(node)),
    ...(path.at(-1)?.children ?? [tip]).map((node) => row(node, node === tip ? "last tip" : "last")),
  ];
  if (!fill("tree", root, () => [make("ul", {}, ...rows())])) return;
  const shown = $("tree").querySelector(".tip");
  $("tree").scrollTop = shown.offsetTop + 2 * shown.offsetHeight - $("tree").clientHeight;
}

export function showMilestones(goals, won) {
  fill("milestones", [goals, won], () => goals.map((goal) =>
    make("div", { className: goal in won ? "won" : "" }, goal, make("small", {}, goal in won ? gameTime(won[goal]) : ""))));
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
