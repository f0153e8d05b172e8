// The panels of the game at one moment, and the timeline.

import { $, count, fill, gameTime, make, say } from "./dom.js";
import { drawMap } from "./map.js";

/** Without a picture, the glass shows the problem, if there is one. */
export function showScreen(base64, problem) {
  if (base64) $("screen").src = `data:image/png;base64,${base64}`;
  else $("screen").removeAttribute("src");
  $("glass").classList.toggle("blank", !base64);
  say("problem", problem && (base64 ? problem : `The screen, map and party cannot be shown. ${problem}`));
}

export function showScene(run, scene, area) {
  drawMap(run, scene?.area ? scene : null, area);
  say("area", scene && (scene.area_name ?? "No area is on the screen"));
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

export function showMilestones(goals, won) {
  fill("milestones", [goals, won], () => goals.map((goal) =>
    make("div", { className: goal in won ? "won" : "" }, goal, make("small", {}, goal in won ? gameTime(won[goal]) : ""))));
}

export function showTimeline({ marks, spells }, frames, seek) {
  $("scrub").max = frames;
  const mark = (className, title, first, last = first, event = null) => {
    const node = make("button", { className, title: `${gameTime(first)} ${title}`, onclick: () => seek(first, event) });
    node.style.left = `${Math.min(100, (100 * first) / frames)}%`;
    node.style.width = `${(100 * (last - first)) / frames}%`;
    return node;
  };
  fill("marks", [marks, spells, frames], () => [
    ...spells.map(([first, last]) => mark("spell", "stuck", Math.max(0, first), last)),
    ...marks.map(({ topic, text, frame, number }) => mark(topic, text, frame, frame, number)),
  ]);
}
