// Which run and which moment the page shows. The address is #RUN or #RUN/FRAME.

import { $, count, fill, gameTime, get, latestOnly, make, say } from "./dom.js";
import { setUpLogs } from "./logs.js";
import { showCredits, showMilestones, showPlanner, showScene, showScreen, showTimeline, showTree } from "./panels.js";
import { connect } from "./socket.js";
import { setUpSteering } from "./steering.js";

const POLL = 1000; // milliseconds

const view = { run: null, frame: null }; // a frame of null follows the run's end
const { role, watched, runs } = await get("runs");
const refreshLogs = setUpLogs(view, seek);
let overview = null, live = { status: null, screen: null };

const stateClass = (state) => `chip ${{ live: "good beating", reached: "good" }[state] ?? "warn"}`;

function showState(text) {
  say("state", text);
  $("state").className = stateClass(text);
}

function showClock(frame, ...figures) {
  $("clock").textContent = gameTime(frame);
  $("clock").dataset.frame = frame;
  $("figures").textContent = [`frame ${count(frame)}`, ...figures].join(" · ");
}

const usage = ({ calls, tokens }) => `${count(calls)} calls · ${tokens === null ? "unknown" : count(tokens)} tokens`;

const showMoment = latestOnly(async (run, wanted) => {
  const frame = wanted ?? overview.frames;
  const [moment, decision] = await Promise.all([get(`runs/${run}/moment`, { frame }), get(`runs/${run}/decision`, { frame })]);
  if (run !== view.run || (watched && view.frame === null)) return;
  const won = overview.marks.filter((mark) => mark.topic === "milestone" && mark.frame <= moment.frame);
  showScreen(moment.screen);
  showClock(moment.frame, usage(overview));
  showScene(run, moment.scene);
  showPlanner(decision.subgoal, decision.planner);
  showTree(null);
  showMilestones(moment.goals, Object.fromEntries(won.map((mark) => [mark.text, mark.frame])));
});

function showLive() {
  const { status, screen } = live;
  if (view.frame !== null || !status) return;
  if (screen) showScreen(screen);
  showClock(status.frame, `${count(status.frames_per_second)} fps`, usage(status.planner));
  showScene(view.run, status.scene);
  showPlanner(status.subgoal, status.planner);
  showTree(status.tree);
  showMilestones(status.goals, status.milestones);
}

function seek(frame) {
  view.frame = frame;
  history.replaceState(null, "", `#${view.run}${frame === null ? "" : `/${frame}`}`);
  $("scrub").value = frame ?? overview.frames;
  $("go-live").hidden = frame === null;
  $("go-live").textContent = overview.state === "live" ? "Back to live" : "To the end";
  if (watched && frame === null) showLive();
  else showMoment(view.run, frame);
  refreshLogs();
}

async function loadOverview() {
  overview = await get(`runs/${view.run}`);
  say("title", `${overview.game} · ${overview.planner} · seed ${overview.seed} · ${overview.name}`);
  showTimeline(overview, Math.max(1, overview.frames), seek);
  if (view.frame === null) $("scrub").value = overview.frames;
  showCredits(overview.summary);
  if (watched) return;
  showState(overview.state);
  $("assisted").hidden = !overview.summary?.assisted;
}

const poll = latestOnly(async () => {
  if (!view.run || !overview || overview.summary) return;
  const known = overview;
  await loadOverview();
  refreshLogs({ timer: true, news: view.frame === null && overview.events !== known.events });
  if (view.frame !== null) return;
  if (!watched && overview.frames !== known.frames) await showMoment(view.run, null);
});

function card(run) {
  return make("a", { href: `#${run.id}` }, make("b", {}, run.name),
    make("span", { className: "dim" }, run.game ? `${run.game} · ${run.planner} · seed ${run.seed} · ${gameTime(run.frames)}` : ""),
    make("span", { className: stateClass(run.state) }, run.state + (run.summary?.assisted ? ", assisted" : "")));
}

const navigate = latestOnly(async () => {
  const [run, frame] = location.hash.slice(1).split("/");
  view.run = watched ? runs[0].id : /^\w+$/.test(run) ? run : null;
  $("runs").hidden = Boolean(view.run);
  $("run").hidden = !view.run;
  if (view.run) {
    await loadOverview();
    return seek(/^\d+$/.test(frame) ? Number(frame) : null);
  }
  for (const id of ["title", "state"]) say(id, "");
  $("assisted").hidden = true;
  fill("runs", (await get("runs")).runs, (found) => found.length ? found.map(card) : ["There are no runs in this folder yet."]);
});

function watch() {
  const send = connect({
    onScreen(screen) {
      live.screen = screen;
      if (view.frame === null) showScreen(screen);
    },
    onStatus(status) {
      $("steering").hidden = role !== "operator" || Boolean(status.ended);
      if (status.ended) {
        showState(status.ended);
        return poll();
      }
      live.status = status;
      showState(status.paused ? "paused" : status.manual ? "operator playing" : "live");
      $("assisted").hidden = !status.assisted;
      steering.show(status);
      showLive();
    },
    onRefused: (refusal) => steering.refused(refusal),
    onLost: () => showState("reconnecting"),
  });
  const steering = setUpSteering(view, send);
}

say("role", role === "operator" ? "control" : "read-only");
$("scrub").oninput = () => seek(Number($("scrub").value));
$("go-live").onclick = () => seek(null);
addEventListener("hashchange", navigate);
setInterval(poll, POLL);
await navigate();
if (watched) watch();
