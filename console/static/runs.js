// The list of runs: a table to sort and filter, from which some are chosen to compare.

import { $, count, fill, gameTime, make, say } from "./dom.js";
import { dollars, optionsOf, outcomeChip, whoDecided } from "./words.js";

export const MOST_COMPARED = 8;

const won = (run) => Object.keys(run.milestones ?? {});
const when = (time) => new Date(time).toLocaleString("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

// Each has a heading, what to sort by, and what to show if that is something else.
const COLUMNS = [
  ["run", (run) => run.name, (run) => make("a", { href: `#${run.id}` }, run.name)],
  ["game", (run) => run.game],
  ["planner", (run) => run.planner],
  ["seed", (run) => run.seed],
  ["other options", (run) => optionsOf(run)],
  ["outcome", (run) => run.state, outcomeChip],
  ["milestones", (run) => run.game && won(run).length, (run) => run.game ? `${won(run).length} (goal: ${run.until})` : ""],
  ["game time", (run) => run.frames, (run) => run.game ? gameTime(run.frames) : ""],
  ["calls", (run) => run.summary?.model_calls, (run) => run.summary ? count(run.summary.model_calls) : ""],
  ["cost", (run) => run.summary?.model_cost, (run) => run.summary ? dollars(run.summary) : ""],
  ["who decided", (run) => whoDecided(run.summary)],
  ["started", (run) => run.started, (run) => run.started ? when(run.started) : ""],
];
const FILTERS = { "game-filter": "game", "planner-filter": "planner", "outcome-filter": "state" };

let runs = [], order = { by: "started", sign: -1 };
const chosen = new Set();
const collator = new Intl.Collator("en", { numeric: true });

function sorted(found) {
  const key = COLUMNS.find(([name]) => name === order.by)[1];
  const isBlank = (run) => key(run) === undefined || key(run) === null;
  const compare = (one, other) => typeof one === "number" ? one - other : collator.compare(one, other);
  // Among equals the longer run comes first, so that the fewest milestones lead with the worst run.
  const known = found.filter((run) => !isBlank(run))
    .sort((one, other) => order.sign * (compare(key(one), key(other)) || (other.frames ?? 0) - (one.frames ?? 0)));
  return [...known, ...found.filter(isBlank)];
}

function isWanted(run) {
  const text = [run.name, run.game, run.planner, run.state, run.until, `seed ${run.seed}`, optionsOf(run)].join(" ").toLowerCase();
  return Object.entries(FILTERS).every(([id, key]) => !$(id).value || $(id).value === run[key])
    && $("run-filter").value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

function sortBy(name) {
  order = { by: name, sign: order.by === name ? -order.sign : 1 };
  draw();
}

function row(run) {
  const box = make("input", { type: "checkbox", checked: chosen.has(run.id), disabled: !run.game, ariaLabel: `Compare ${run.name}` });
  box.onchange = () => { chosen[box.checked ? "add" : "delete"](run.id); showChoice(); };
  return make("tr", {}, make("td", {}, box), ...COLUMNS.map(([name, key, show]) => {
    const cell = make("td", {}, (show ?? key)(run) ?? "");
    cell.dataset.column = name;
    return cell;
  }));
}

function heading([name]) {
  const isSorted = order.by === name;
  return make("th", { ariaSort: isSorted ? (order.sign > 0 ? "ascending" : "descending") : null },
    make("button", { onclick: () => sortBy(name) }, name, isSorted ? (order.sign > 0 ? " ▲" : " ▼") : ""));
}

function showChoice() {
  $("compare-button").disabled = chosen.size < 2 || chosen.size > MOST_COMPARED;
  $("compare-button").textContent = $("compare-button").disabled ? `Tick 2 to ${MOST_COMPARED} to compare` : `Compare ${chosen.size} runs`;
}

function draw() {
  const found = sorted(runs.filter(isWanted));
  $("run-head").replaceChildren(make("th"), ...COLUMNS.map(heading));
  $("run-rows").replaceChildren(...found.map(row));
  $("sort").value = order.by;
  $("reverse").textContent = order.sign > 0 ? "▲" : "▼";
  say("run-count", `${count(found.length)} of ${count(runs.length)} runs`);
  showChoice();
}

export function showRuns(found) {
  runs = found;
  for (const id of chosen) if (!runs.some((run) => run.id === id)) chosen.delete(id);
  $("no-runs").hidden = runs.length > 0;
  $("run-list").hidden = !runs.length;
  for (const [id, key] of Object.entries(FILTERS)) {
    const values = [...new Set(runs.map((run) => run[key]).filter(Boolean))].sort(collator.compare), kept = $(id).value;
    fill(id, values, () => [make("option", { value: "" }, `any ${id.split("-")[0]}`),
      ...values.map((value) => make("option", { value, selected: value === kept }, value))]);
  }
  draw();
}

$("sort").append(...COLUMNS.map(([name]) => make("option", { value: name }, `by ${name}`)));
$("sort").onchange = () => sortBy($("sort").value);
$("reverse").onclick = () => sortBy(order.by);
for (const id of ["run-filter", ...Object.keys(FILTERS)]) $(id).oninput = draw;
$("compare-button").onclick = () => { location.hash = `compare/${[...chosen].join(",")}`; };
