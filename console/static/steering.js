// The operator's controls. The server refuses their orders from a read-only link, whatever a page sends.

import { $, fill, get, latestOnly, make } from "./dom.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 32, null];
const KEYS = {
  ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right",
  KeyX: "a", KeyZ: "b", Enter: "start", ShiftLeft: "select", ShiftRight: "select",
};

/** Returns the function that shows a new status. `send` says whether the order went out. */
export function setUpSteering(view, send) {
  let status = {};
  const asked = () => Boolean(status.planner?.help);
  $("pause").onclick = () => send({ order: status.paused ? "play" : "pause" });
  $("step-frame").onclick = () => send({ order: "step", frames: 1 });
  $("step-subgoal").onclick = () => send({ order: "step", frames: null });
  $("speed").onchange = () => send({ order: "speed", times: JSON.parse($("speed").value) });
  $("controls").onclick = () => { send({ order: status.manual ? "hand_back" : "take_controls" }); $("controls").blur(); };
  $("nudge-form").onsubmit = (event) => {
    event.preventDefault();
    if (send({ order: asked() ? "answer" : "nudge", text: $("nudge").value })) $("nudge").value = "";
  };
  setUpCommands(view, send);
  setUpKeys(() => status.manual, send);

  return (latest) => {
    status = latest;
    $("pause").textContent = status.paused ? "Play" : "Pause";
    $("controls").textContent = status.manual ? "Hand back" : "Take controls";
    $("keys").hidden = !status.manual;
    $("steering").classList.toggle("asked", asked());
    $("send-nudge").textContent = asked() ? "Answer" : "Nudge";
    $("nudge").placeholder = asked() ? "Answer the agent" : "A hint for the model";
    fill("speed", status.speed, () => [...new Set([...SPEEDS, status.speed])].map((times) =>
      make("option", { value: String(times), selected: times === status.speed }, times ? `${times}×` : "max")));
  };
}

function setUpCommands(view, send) {
  let offered = [], picked = 0;
  const order = ({ subgoal }) => {
    if (!send({ order: "command", subgoal })) return;
    $("command").value = "";
    offered = [];
    show();
  };
  const show = () => $("completions").replaceChildren(...offered.map((one, place) =>
    make("li", {}, make("button", { className: place === picked ? "on" : "", onclick: () => order(one) },
      one.label, " ", make("small", {}, one.subgoal.thing ?? "")))));
  let completing = Promise.resolve();
  const complete = latestOnly(async (text) => {
    [offered, picked] = [text.trim() ? await get(`runs/${view.run}/commands`, { text }) : [], 0];
    show();
    if (text.trim() && !offered.length) $("completions").append(make("li", { className: "dim" }, "Nothing matches."));
  });
  $("command").oninput = () => { completing = complete($("command").value); };
  $("command").onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move || !offered.length) return;
    event.preventDefault();
    picked = (picked + move + offered.length) % offered.length;
    show();
    $("completions").children[picked].scrollIntoView({ block: "nearest" });
  };
  $("command-form").onsubmit = async (event) => {
    event.preventDefault();
    await completing;
    if (offered[picked]) order(offered[picked]);
  };
}

function setUpKeys(driving, send) {
  const held = new Set();
  const report = () => send({ order: "hold", buttons: [...held] });
  addEventListener("keydown", (event) => {
    if (!driving() || !KEYS[event.code] || event.target.matches("input, select")) return;
    event.preventDefault();
    if (!event.repeat) { held.add(KEYS[event.code]); report(); }
  });
  addEventListener("keyup", (event) => { if (held.delete(KEYS[event.code])) report(); });
  addEventListener("blur", () => { if (held.size) { held.clear(); report(); } });
}
