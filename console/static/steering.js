// The operator's controls. The server refuses their orders from a read-only link, whatever a page sends.

import { $, complain, fill, get, latestOnly, make, say } from "./dom.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 32, null];
const KEYS = {
  ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right",
  KeyX: "a", KeyZ: "b", Enter: "start", ShiftLeft: "select", ShiftRight: "select",
};

/** Returns the functions that show a new status and a refused order. `send` says whether the order went out. */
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
  const restoreCommand = setUpCommands(view, send);
  setUpKeys(() => status.manual, send);

  function refused({ reason, order }) {
    if (order !== "command") return complain(reason);
    say("refusal", reason);
    restoreCommand(); // so that it can be mended
  }

  function show(latest, readsNudges) {
    status = latest;
    $("pause").textContent = status.paused ? "Play" : "Pause";
    $("controls").textContent = status.manual ? "Hand back" : "Take controls";
    $("keys").hidden = !status.manual;
    $("steering").classList.toggle("asked", asked());
    $("send-nudge").textContent = asked() ? "Answer" : "Nudge";
    $("nudge").placeholder = readsNudges === false ? "This planner reads no hints" : asked() ? "Answer the agent" : "A hint for the model";
    fill("speed", status.speed, () => [...new Set([...SPEEDS, status.speed])].map((times) =>
      make("option", { value: String(times), selected: times === status.speed }, times ? `${times}×` : "max")));
  }

  return { show, refused };
}

/** Enter sends the typed line, or the completion that the arrows have picked. Returns what to do on a refusal. */
function setUpCommands(view, send) {
  let offered = [], picked = -1, sent = "";
  const order = (text) => {
    if (!send({ order: "command", text })) return;
    say("refusal", "");
    [sent, $("command").value, offered, picked] = [text, "", [], -1];
    show();
  };
  const show = () => $("completions").replaceChildren(...offered.map((line, place) =>
    make("li", {}, make("button", { className: place === picked ? "on" : "", onclick: () => order(line) }, line))));
  const complete = latestOnly(async (text) => {
    const found = text.trim() ? await get(`runs/${view.run}/commands`, { text }) : [];
    if (text !== $("command").value) return; // it was sent or changed meanwhile
    [offered, picked] = [found, -1];
    show();
  });
  $("command").oninput = () => { picked = -1; complete($("command").value); };
  $("command").onkeydown = (event) => {
    const next = { ArrowDown: picked + 1, ArrowUp: Math.max(picked, 0) - 1 }[event.key];
    if (next === undefined || !offered.length) return;
    event.preventDefault();
    picked = (next + offered.length) % offered.length;
    show();
    $("completions").children[picked].scrollIntoView({ block: "nearest" });
  };
  $("command-form").onsubmit = (event) => {
    event.preventDefault();
    order(offered[picked] ?? $("command").value);
  };
  return () => { $("command").value ||= sent; };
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
