// The side panel: the event feed, the prompt behind a subgoal, and the knowledge graph.

import { $, complain, count, fill, gameTime, get, latestOnly, make } from "./dom.js";

const TOPICS = ["intention", "plan", "command", "subgoal", "done", "failure", "talk", "battle", "model", "tool", "ladder", "operator", "milestone", "other"];
const GRAPH_POLL = 5000; // milliseconds

export function showCalls(calls) {
  fill("calls", calls, () => calls.length ? calls.flatMap((one) => PARTS[one.event](one)) : [make("p", { className: "dim" }, "No model was asked for this subgoal.")]);
}

const part = (name, text) => [make("h2", {}, name), make("pre", {}, text)];
const PARTS = {
  model_call: call,
  model_wait: ({ model, cause }) => part(`waiting for ${model}`, cause),
  tool_call: ({ tool, arguments: given, result, refused }) => [...part(tool, given), ...(result ? part(refused ? "refused" : "result", result) : [])],
  observation: ({ text }) => part("observation", text),
};

function call({ model, seconds, prompt_tokens: sent, reply_tokens: received, messages, thinking, reply, tool_calls: calls = [], error }) {
  const tokens = sent && received !== null ? `${sent} + ${received} tokens` : "tokens unknown";
  return [
    make("p", { className: "dim" }, `${model} · ${seconds.toFixed(1)} s · ${tokens}`),
    ...messages.flatMap(({ role, content }) => part(role, content)),
    ...(thinking ? part("thinking", thinking) : []),
    ...(reply === null || (calls.length && !reply) ? [] : part("reply", reply)),
    ...calls.flatMap(({ name, arguments: given }) => part(name, given)),
    ...(error ? part("error", error) : []),
  ];
}

/** `view` has the run, and the frame that is shown: null for now. Returns the function that refreshes. */
export function setUpLogs(view, seek) {
  let entries = [], before = 0, paged = false, graphLoadedAt = 0;

  const entry = ({ number, frame, topic, text }) => {
    async function open() {
      if (topic !== "model" && topic !== "tool") return seek(frame);
      showCalls([await get(`runs/${view.run}/events/${number}`)]);
      view.pinnedCall = true;
      showTab("prompt");
    }
    return make("li", { className: topic }, make("button", { onclick: () => open().catch(complain) },
      make("small", {}, `${gameTime(frame)} · ${topic}`), make("div", {}, text)));
  };

  const loadEvents = latestOnly(async (older) => {
    const filters = { topic: $("topic").value, text: $("filter").value };
    const page = await get(`runs/${view.run}/events`, { ...filters, until: view.frame, before: older ? before : null });
    [entries, before, paged] = [older ? [...entries, ...page.entries] : page.entries, page.before, older];
    fill("feed", entries, () => entries.map(entry));
    $("older").hidden = !before;
  });

  const loadCalls = latestOnly(async () => {
    showCalls((await get(`runs/${view.run}/decision`, { frame: view.frame ?? Number.MAX_SAFE_INTEGER })).calls);
  });

  const loadGraph = latestOnly(async () => {
    const found = await get(`runs/${view.run}/graph`, { about: $("about").value, source: $("source").value });
    const node = (name) => make("button", { onclick: () => { $("about").value = name.slice(0, $("about").maxLength); loadGraph(); } }, name);
    const told = ({ relation, object, source }) =>
      make("p", {}, make("span", { className: "dim" }, `${relation} `), node(object), make("small", { className: source }, ` ${source}`));
    graphLoadedAt = Date.now();
    fill("edges", found, ({ edges, total, frame }) => [
      make("li", { className: "dim" }, `${count(edges.length)} of ${count(total)} edges`
        + `${frame === null ? "" : ` known at ${gameTime(frame)}`}. Pick a name to follow it.`),
      ...[...Map.groupBy(edges, (edge) => edge.subject)].map(([subject, own]) => make("li", {}, node(subject), ...own.map(told))),
    ]);
  });

  function showTab(name) {
    for (const button of document.querySelectorAll("[data-tab]")) {
      button.classList.toggle("on", button.dataset.tab === name);
      $(button.dataset.tab).hidden = button.dataset.tab !== name;
    }
  }

  /** A timer does not take away older events, or a call, that someone has asked to read. */
  function refresh({ timer = false, news = true } = {}) {
    if (!timer) view.pinnedCall = false;
    if (!$("events").hidden && news && !(timer && paged)) loadEvents(false);
    if (!$("prompt").hidden && news && !view.pinnedCall) loadCalls();
    if (!$("graph").hidden && (!timer || Date.now() > graphLoadedAt + GRAPH_POLL)) loadGraph();
  }

  $("topic").append(make("option", { value: "" }, "all topics"), ...TOPICS.map((topic) => make("option", {}, topic)));
  for (const id of ["filter", "topic", "about", "source"]) $(id).oninput = () => refresh();
  for (const button of document.querySelectorAll("[data-tab]")) {
    button.onclick = () => { showTab(button.dataset.tab); refresh(); };
  }
  $("older").onclick = () => loadEvents(true);
  return refresh;
}
