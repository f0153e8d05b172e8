// The page of one run. All of its panels show one moment, and are drawn together.

import { showOrders, showPlanner, showTree } from "./agent.js";
import { $, count, gameTime, get, latestOnly, say } from "./dom.js";
import { setUpLogs } from "./logs.js";
import { showCauses, showCredits, showEnding } from "./outcome.js";
import { showMilestones, showScene, showScreen, showTimeline } from "./panels.js";
import { connect } from "./socket.js";
import { setUpSteering } from "./steering.js";
import { stateClass } from "./words.js";

const POLL = 1000; // milliseconds
const NO_TRACE = "The run has no record of its tree at this moment.";

// A frame of null follows the run's end. `turn` rises whenever the rest changes, so that a late answer is known.
const view = { run: null, frame: null, event: null, turn: 0 };
const live = { watched: false, playing: false, lost: false, state: "live", status: null, screen: null };
const logs = setUpLogs(view, seek);
let overview = null;

const isLive = () => live.playing && view.frame === null;

function showState() {
  const state = live.playing ? (live.lost ? "reconnecting" : live.state) : overview?.state;
  const isPast = view.frame !== null && state && (live.playing || state === "live");
  say("state", isPast && !live.lost ? "looking back" : state);
  $("state").className = stateClass($("state").textContent);
  $("assisted").hidden = !(overview?.summary?.assisted || live.status?.assisted);
  $("go-live").hidden = view.frame === null || !overview;
  $("go-live").textContent = live.playing || state === "live" ? "Back to live" : "To the end";
  showEnding(overview && { ...overview, watched: live.watched, ...(live.playing && { state: "live" }) }, live.lost);
}

const usage = ({ calls, tokens }) => `${count(calls)} calls · ${tokens === null ? "unknown" : count(tokens)} tokens`;

/** Draws every panel of a moment. What the moment lacks is left empty. */
function draw(moment, now = null) {
  const { frame, agent } = moment, known = frame !== undefined;
  showScreen(moment.screen, moment.problem);
  $("clock").textContent = known ? gameTime(frame) : "";
  $("figures").textContent = known ? [`frame ${count(frame)}`, ...(now ? [`${count(moment.frames_per_second)} fps`] : []), usage(now ?? moment)].join(" · ") : "";
  showScene(view.run, moment.scene ?? null, moment.map);
  showPlanner(agent, now);
  showOrders(agent?.orders, overview?.reads_nudges, logs.openEvent);
  showTree(moment.tree ?? null, moment.presser, overview?.options.executor, known ? NO_TRACE : "");
  showMilestones(moment.goals ?? [], moment.milestones ?? {});
  $("clock").dataset.frame = frame ?? "";
}

const loadMoment = latestOnly(async (turn, isTimer) => {
  if (turn !== view.turn) return;
  const at = { frame: view.frame ?? overview.frames, event: view.event };
  try {
    const [moment, drawLogs] = await Promise.all([get(`runs/${view.run}/moment`, at), logs.load(at, isTimer)]);
    if (turn !== view.turn) return;
    draw(moment);
    drawLogs();
  } catch (problem) {
    if (turn !== view.turn || (isTimer && problem instanceof TypeError)) return; // what is shown is still its own moment
    draw({ problem: problem instanceof TypeError ? "The console's server does not answer." : problem.message });
    logs.clear();
  }
  $("run").ariaBusy = "false";
});

function showLive() {
  if (!isLive() || !live.status) return;
  draw({ ...live.status, screen: live.screen }, live.status.planner);
  $("run").ariaBusy = "false";
  logs.follow(live.status.frame, live.status.agent?.decision);
}

function seek(frame, event = null) {
  if (!overview) return;
  Object.assign(view, { frame, event, turn: view.turn + 1 });
  history.replaceState(null, "", `#${[view.run, frame, event].filter((part) => part !== null).join("/")}`);
  $("scrub").value = frame ?? overview.frames;
  $("run").ariaBusy = "true";
  showState();
  if (!isLive()) return loadMoment(view.turn, false);
  logs.clear();
  showLive();
}

/** Says whether the run is still the one that is shown. */
async function loadOverview() {
  const run = view.run, found = await get(`runs/${run}`);
  if (run !== view.run) return false;
  if (found.state === "unreadable") throw new Error("The run's run.json or summary.json cannot be read.");
  overview = found;
  say("title", `${found.name} · ${found.game} · ${found.planner} · seed ${found.seed}`);
  showTimeline(found, Math.max(1, found.frames), seek);
  if (view.frame === null) $("scrub").value = found.frames;
  showCredits(live.playing ? null : found);
  showState();
  return true;
}

async function loadCauses() {
  const run = view.run, causes = overview.state === "live" ? [] : await get(`runs/${run}/causes`);
  if (run === view.run) showCauses(causes, overview.frames, seek);
}

export function closeRun() {
  Object.assign(view, { run: null, frame: null, event: null, turn: view.turn + 1 });
  overview = null;
  say("title", "");
  draw({});
  logs.clear();
  for (const id of ["filter", "topic", "about", "source"]) $(id).value = "";
  showTimeline({ marks: [], spells: [] }, 1, seek);
  showCredits(null);
  showCauses([], 0, seek);
  showState();
}

export async function openRun(run, frame = null, event = null) {
  if (run === view.run && overview) return seek(frame, event);
  closeRun();
  Object.assign(view, { run, frame });
  try {
    if (!await loadOverview()) return;
  } catch (problem) {
    if (run === view.run) draw({ problem: problem.message });
    $("run").ariaBusy = "false";
    return;
  }
  await seek(frame, event);
  if (run === view.run) await loadCauses();
}

const poll = latestOnly(async () => {
  if (!overview || overview.summary) return;
  const known = overview;
  if (!await loadOverview()) return;
  if (view.frame === null && !live.playing && (overview.frames !== known.frames || overview.summary)) await loadMoment(view.turn, true);
  if (overview?.state !== known.state || overview?.summary) await loadCauses();
});

export function watch(role) {
  Object.assign(live, { watched: true, playing: true });
  const send = connect({
    onScreen(screen) {
      live.screen = screen;
      if (isLive() && live.status) showScreen(screen);
    },
    onStatus(status) {
      $("steering").hidden = role !== "operator" || Boolean(status.ended);
      Object.assign(live, { lost: false, playing: !status.ended });
      if (status.ended) {
        if (overview && !overview.summary) overview.state = status.ended;
        if (overview?.summary && view.frame === null) loadMoment(view.turn, true);
        poll();
      } else {
        Object.assign(live, { status, state: status.paused ? "paused" : status.manual ? "operator playing" : "live" });
        steering.show(status, overview?.reads_nudges);
        showLive();
      }
      showState();
    },
    onRefused: (refusal) => steering.refused(refusal),
    onLost() {
      live.lost = true;
      showState();
    },
  });
  const steering = setUpSteering(view, send);
}

$("scrub").oninput = () => seek(Number($("scrub").value));
$("go-live").onclick = () => seek(null);
setInterval(poll, POLL);
