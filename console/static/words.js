// A run's card in words.

import { count, make } from "./dom.js";

const ENDINGS = {
  reached: "The run reached its goal", budget: "The run spent its budget before its goal", stuck: "The run got stuck",
  lost: "The run is lost: the whole party is dead", stopped: "The run was stopped", failed: "The run crashed",
  unfinished: "The run was killed, or has written nothing for a minute",
};

export const stateClass = (state) => `chip ${{ live: "good beating", reached: "good" }[state] ?? "warn"}`;
export const outcomeChip = (run) => make("span", { className: stateClass(run.state) }, run.state + (run.summary?.assisted ? ", assisted" : ""));
export const ending = (state) => ENDINGS[state];
export const percent = (share) => share > 0 && share < 0.005 ? "<1%" : share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
export const sum = (counts) => Object.values(counts ?? {}).reduce((total, number) => total + number, 0);

export const optionsOf = ({ options = {} }) =>
  Object.entries(options).map(([key, value]) => value === true ? key : `${key}=${value}`).join(", ");

export const dollars = ({ model_calls: calls, model_cost: cost }) =>
  !calls || cost === 0 ? "$0" : cost === null ? "unknown" : `$${cost.toFixed(cost < 1 ? 4 : 2)}`;

export const tally = (counts) => Object.entries(counts ?? {}).filter(([, number]) => number)
  .map(([name, number]) => `${name.replace("_", " ")} ${count(number)}`).join(" · ") || "none";

/** Each part's share, the largest first. */
export const shares = (counts) => Object.entries(counts ?? {}).filter(([, number]) => number).sort((one, other) => other[1] - one[1])
  .map(([name, number]) => `${name} ${percent(number / sum(counts))}`).join(" · ");

/** A forced decision had one option, and is nobody's. */
export const whoDecided = (summary) => summary ? shares({ ...summary.decisions, forced: 0 }) : null;
