// The panels of the agent's layers at one moment: the planner, the battler and the tree.

import { $, fill, gameTime, make, say } from "./dom.js";
import { percent } from "./words.js";

const CHOOSERS = { fallback: "the fallback", advisor: "the advisor", operator: "the operator", forced: "no choice was left" };
const PRESSERS = { tree: "the tree's routines", opening: "the title screen's routine", operator: "the operator", choose: "the planner (choose)", press: "the planner (press)" };
const STATUS_MARKS = { running: "▶", success: "✓", failure: "✗", "not ticked": "·" };
const NODE_MARKS = { sequence: "→ ", selector: "? ", decorator: "◇ ", skill: "∗ ", leaf: "" };
const COMMAND_MARKS = { done: "✓", ended: "✓", "not needed": "✓", running: "▶", failed: "✗", refused: "✗" };
const SCORES_SHOWN = 5;

/** Fills a list, and hides its box while it is empty. */
function list(id, data = [], draw) {
  fill(id, data, () => data.flatMap(draw));
  $(id).parentElement.hidden = !data.length;
}

const item = (className, mark, ...content) => make("li", { className }, make("i", {}, mark), make("div", {}, ...content));
const small = (text) => text ? make("small", {}, text) : "";

/** `agent` is from the log. `now` is what only a live run can say. */
export function showPlanner(agent = {}, now = null) {
  const { subgoal, ending, intention, scores = [] } = agent;
  say("subgoal", subgoal?.label ?? ("subgoal" in agent ? "No subgoal yet" : ""));
  say("reason", subgoal?.reason);
  say("chooser", CHOOSERS[subgoal?.chosen_by] && (subgoal.chosen_by === "forced" ? CHOOSERS.forced : `chosen by ${CHOOSERS[subgoal.chosen_by]}`));
  say("ending", ending?.text);
  $("ending").className = ending?.topic ?? "";
  say("intention", intention !== subgoal?.label && intention && `Intention: ${intention}`);
  say("rung", now?.rung && `stuck ladder: ${now.rung}`);
  say("help", now?.help && `The agent asks for help: ${now.help}`);
  say("waiting", now ? now.waiting : agent.waited);
  $("thinking").hidden = !now?.thinking;
  list("leads", now?.leads, (lead) => item("", "·", lead));
  list("plan", agent.plan, ({ command, status, detail }) => item(status.replace(" ", "-"), COMMAND_MARKS[status] ?? "·", command, small([status, detail].filter(Boolean).join(": "))));
  list("scores", scores.filter(([, , taken], place) => taken || place < SCORES_SHOWN), score);
  say("more-scores", scores.length && `of ${scores.length} options; the Prompt tab has all`);
  list("tools", agent.tool_calls, ({ tool, arguments: given, result, refused }) => item(refused ? "failed" : "", refused ? "✗" : "·", `${tool} ${given}`, small(result)));
  list("notes", [...new Set(agent.notes)], (note) => item("", "·", note));
  list("turns", agent.turns?.toReversed(), ({ mine, foe, action, reason }, place) =>
    item(place ? "" : "running", place ? "·" : "▶", make("b", {}, action), ` by ${mine}, against ${foe}`, small(reason || "This battler gives no reason.")));
}

export function score([option, share, taken]) {
  const bar = make("i");
  bar.style.width = `${100 * share}%`;
  return make("li", { className: `score ${taken ? "taken" : ""}` }, bar, make("span", {}, taken ? `${option} ✓` : option), make("span", {}, percent(share)));
}

const UNREAD = { true: "No prompt has held it.", false: "Not read: this planner follows rules, and has no prompt.", null: "No prompt has held it. Your own planner may have read it." };

/** What became of each nudge and command. `openPrompt` takes the line of a prompt. */
export function showOrders(orders = [], readsNudges, openPrompt) {
  list("orders", orders.map((order) => ({ ...order, readsNudges })).toReversed(), ({ kind, text, status, detail, read_in: read }) => {
    const result = read ? make("button", { className: "link", onclick: () => openPrompt(read[0]) }, `Read in the prompt at ${gameTime(read[1])}`)
      : small(kind === "nudge" ? UNREAD[readsNudges] : [status, detail].filter(Boolean).join(": "));
    const mark = read ? "✓" : status === "begun" ? "▶" : COMMAND_MARKS[status] ?? (status === "not begun" || status === "unread" ? "·" : "✗");
    return item({ "✓": "done", "✗": "failed", "▶": "running" }[mark] ?? "", mark, `${kind === "nudge" ? "Nudge" : "Command"}: ${text}`, result);
  });
}

const label = ({ name, kind, status }) =>
  [make("i", { title: status }, STATUS_MARKS[status]), make("span", { title: kind }, NODE_MARKS[kind] + name.replaceAll("_", " "))];
const statusClass = ({ status }) => status.replace(" ", "-");

function branch(node) {
  if (!node.children.length) return make("div", { className: `node ${statusClass(node)}` }, ...label(node));
  return make("details", { open: node.status === "running" },
    make("summary", { className: `node ${statusClass(node)}` }, ...label(node)), ...node.children.map(branch));
}

/** The card has the running path as a flat list, with its last node's siblings. The tab has every node that was ticked. */
export function showTree(root, presser, executor = "learned", why = "") {
  say("presser", presser && `Pressing: ${presser === "policy" ? `the executor (${executor})` : PRESSERS[presser] ?? presser}`);
  const absent = () => [make("p", { className: "dim" }, presser === "operator" ? "The tree waits for the operator." : why)];
  fill("whole-tree", [root, presser, why], () => root ? [branch(root)] : absent());
  const path = root ? [root] : [];
  for (let next; (next = path.at(-1)?.children.find((child) => child.status === "running"));) path.push(next);
  const tip = path.pop();
  const row = (node, more = "") => make("li", { className: `node ${statusClass(node)} ${node.status === "running" ? "active" : ""} ${more}` }, ...label(node));
  const rows = () => [...path.map((node) => row(node)), ...(path.at(-1)?.children ?? [tip]).map((node) => row(node, node === tip ? "last tip" : "last"))];
  if (!fill("tree", [root, presser, why], () => root ? [make("ul", {}, ...rows())] : absent()) || !root) return;
  const shown = $("tree").querySelector(".tip");
  $("tree").scrollTop = shown.offsetTop + 2 * shown.offsetHeight - $("tree").clientHeight;
}
