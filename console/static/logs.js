// The side panel: the event feed, the prompt behind a subgoal, the whole tree, and the knowledge graph.

import { score } from "./agent.js";
import { $, complain, count, fill, gameTime, get, latestOnly, make } from "./dom.js";

const TOPICS = ["intention", "plan", "command", "subgoal", "done", "failure", "talk", "battle", "turn", "model", "tool", "ladder", "operator", "milestone", "other"];
const FEED_POLL = 1000, GRAPH_POLL = 5000; // milliseconds

const part = (name, text) => [make("h2", {}, name), make("pre", {}, text)];
const PARTS = {
  model_call: call,
  model_wait: ({ model, cause }) => part(`waiting for ${model}`, cause),
  tool_call: ({ tool, arguments: given, result, refused }) => [...part(tool, given), ...(result ? part(refused ? "refused" : "result", result) : [])],
  observation: ({ text }) => part("observation", text),
};

function call({ model, seconds, prompt_tokens: sent, reply_tokens: received, messages, thinking, reply, tool_calls: calls = [], scores, error }) {
  const tokens = sent && received !== null ? `${sent} + ${received} tokens` : "tokens unknown";
  const ranked = Object.entries(scores ?? {}).sort((one, other) => other[1] - one[1]);
  return [
    make("p", { className: "dim" }, `${model} · ${seconds.toFixed(1)} s · ${tokens}`),
    ...messages.flatMap(({ role, content }) => part(role, content)),
    ...(thinking ? part("thinking", thinking) : []),
    ...(reply === null || (calls.length && !reply) ? [] : part("reply", reply)),
    ...calls.flatMap(({ name, arguments: given }) => part(name, given)),
    ...(ranked.length ? [make("h2", {}, "scores"), make("ul", {}, ...ranked.map(score))] : []),
    ...(error ? part("error", error) : []),
  ];
}

function showCalls(heading, calls) {
  $("calls-heading").textContent = heading;
  fill("calls", calls, () => calls.flatMap((one) => PARTS[one.event](one)));
}

function showDecision({ decision, subgoal, calls }) {
  const what = subgoal ? `“${subgoal.label}”` : "this plan";
  showCalls(decision < 0 ? "Nothing has been chosen yet." : calls.length ? `What chose ${what}:` : `No model was asked for ${what}.`, calls);
}

/** `view` has the run, and the turn of the moment that is shown. */
export function setUpLogs(view, seek) {
  let at = null, entries = [], before = 0, paged = false, pinned = false, decision, feedLoadedAt = 0, graphLoadedAt = 0;

  /** A job that fetches, and then draws unless the page has gone on to another moment. */
  const refreshing = (load) => latestOnly(async (...given) => {
    const turn = view.turn, draw = at && await load(at, ...given);
    if (draw && turn === view.turn) draw();
  });

  async function openEvent(number, frame) {
    const run = view.run;
    if (frame !== undefined) await seek(frame, number);
    const turn = view.turn, event = await get(`runs/${run}/events/${number}`).catch(complain);
    if (!event || turn !== view.turn || run !== view.run) return;
    showCalls(`The call at ${gameTime(event.frame)}:`, [event]);
    pinned = true;
    showTab("prompt");
    $("side").scrollIntoView({ block: "nearest" });
  }

  const entry = ({ number, frame, topic, text }) => make("li", { className: topic },
    make("button", { onclick: () => topic === "model" || topic === "tool" ? openEvent(number, frame) : seek(frame, number) },
      make("small", {}, `${gameTime(frame)} · ${topic}`), make("div", {}, text)));

  async function loadEvents({ frame, event }, older = false) {
    const filters = { topic: $("topic").value, text: $("filter").value };
    const page = await get(`runs/${view.run}/events`, { ...filters, until: frame, event, before: older ? before : null });
    return () => {
      [entries, before, paged] = [older ? [...entries, ...page.entries] : page.entries, page.before, older];
      fill("feed", entries, () => entries.map(entry));
      $("older").hidden = !before;
    };
  }

  async function loadCalls(moment) {
    const found = await get(`runs/${view.run}/decision`, moment);
    return () => { pinned = false; showDecision(found); };
  }

  const refreshEvents = refreshing(loadEvents), refreshCalls = refreshing(loadCalls);

  const refreshGraph = latestOnly(async () => {
    const run = view.run;
    graphLoadedAt = Date.now();
    const found = await get(`runs/${run}/graph`, { about: $("about").value, source: $("source").value });
    if (run !== view.run) return;
    const node = (name) => make("button", { onclick: () => { $("about").value = name.slice(0, $("about").maxLength); refreshGraph(); } }, name);
    const told = ({ relation, object, source }) =>
      make("p", {}, make("span", { className: "dim" }, `${relation} `), node(object), make("small", { className: source }, ` ${source}`));
    fill("edges", found, ({ edges, total, frame }) => [
      make("li", { className: "dim" }, `${count(edges.length)} of ${count(total)} edges, as known at `
        + `${frame === null ? "the run's end" : gameTime(frame)}. Pick a name to follow it.`),
      ...[...Map.groupBy(edges, (edge) => edge.subject)].map(([subject, own]) => make("li", {}, node(subject), ...own.map(told))),
    ]);
  });

  function showTab(name) {
    for (const button of document.querySelectorAll("[data-tab]")) {
      button.classList.toggle("on", button.dataset.tab === name);
      $(button.dataset.tab).hidden = button.dataset.tab !== name;
    }
  }

  function pollGraph() {
    if (!$("graph").hidden && Date.now() > graphLoadedAt + GRAPH_POLL) refreshGraph();
  }

  $("topic").append(make("option", { value: "" }, "all but turns"), ...TOPICS.map((topic) => make("option", {}, topic)));
  for (const id of ["filter", "topic"]) $(id).oninput = () => refreshEvents(false);
  for (const id of ["about", "source"]) $(id).oninput = () => refreshGraph();
  for (const button of document.querySelectorAll("[data-tab]")) {
    button.onclick = () => {
      showTab(button.dataset.tab);
      if (button.dataset.tab === "prompt") refreshCalls();
      if (button.dataset.tab === "graph" && view.run) refreshGraph();
    };
  }
  $("older").onclick = () => refreshEvents(true);

  return {
    openEvent: (number) => openEvent(number),

    /** Fetches a moment's logs, and returns what draws them. A timer does not take away what someone has asked to read. */
    async load(moment, isTimer) {
      const draws = await Promise.all([isTimer && paged ? null : loadEvents(moment), isTimer && pinned ? null : loadCalls(moment)]);
      return () => {
        at = moment;
        for (const draw of draws) draw?.();
        pollGraph();
      };
    },

    /** Keeps up with a live run, whose decision in hand has this line. */
    follow(frame, latest) {
      at = { frame, event: null };
      if (latest !== decision && !pinned) {
        showCalls("", []);
        if (!$("prompt").hidden) refreshCalls();
      }
      decision = latest;
      if (!paged && Date.now() > feedLoadedAt + FEED_POLL) {
        feedLoadedAt = Date.now();
        refreshEvents(false);
      }
      pollGraph();
    },

    clear() {
      [at, entries, paged, pinned, decision, feedLoadedAt, graphLoadedAt] = [null, [], false, false, undefined, 0, 0];
      for (const id of ["feed", "edges"]) fill(id, null, () => []);
      showCalls("", []);
      $("older").hidden = true;
    },
  };
}
