// The panels of a whole run: how it ended, its failures by cause, and who did the work.

import { $, count, fill, gameTime, make, say } from "./dom.js";
import { dollars, ending, optionsOf, percent, shares, tally } from "./words.js";

const CAUSES_SHOWN = 6;

/** `gone` says that the server no longer answers. */
export function showEnding(run, gone = false) {
  const words = ending(run?.state), won = Object.entries(run?.milestones ?? {}).sort((one, other) => one[1] - other[1]).at(-1);
  const parts = [];
  if (words) parts.push(`${words}${run.summary ? `, at ${gameTime(run.frames)}` : ""}.`, run.error ?? "");
  if (words && run.summary && run.state !== "reached") {
    parts.push(won ? `Its last milestone was ${won[0]}, at ${gameTime(won[1])}.` : "It won no milestone.");
    const [kind, frames] = Object.entries(run.summary.frames_by_subgoal).sort((one, other) => other[1] - one[1])[0] ?? [];
    if (kind !== "none" && frames > run.frames / 2) parts.push(`Subgoals of the kind “${kind.replace("_", " ")}” took ${percent(frames / run.frames)} of its frames.`);
  }
  if (gone) parts.push(words ? "This console has closed." : "The connection to the run is lost. It may have ended.");
  else if (words) parts.push("Drag the timeline, or pick an event, to look back.");
  const command = run && (gone || (words && run.watched));
  if (command) parts.push(run.folder ? "To open it again:" : "Whoever played it can open it again with:");
  fill("run-ending", [parts, run?.folder], () => [parts.join(" "), ...(command ? [" ", make("code", {}, `tallgrass console ${run.folder ?? "RUN"}`)] : [])]);
  $("run-ending").hidden = !parts.length;
  $("run-ending").className = run?.state === "reached" ? "good" : "";
}

export function showCredits(run) {
  const summary = run?.summary;
  $("credits-card").hidden = !run;
  const rows = run ? {
    Goal: run.until,
    Options: optionsOf(run) || "the defaults",
    Policy: `the executor, ${run.options.executor ?? "learned"}`,
    ...(summary && {
      Frames: shares(summary.frames_by_activity),
      "Subgoals by": tally(summary.decisions),
      "Buttons by": summary.presses && tally(summary.presses),
      "Steps by": tally(summary.steps),
      Model: summary.model_calls && `${count(summary.model_calls)} calls · cost ${dollars(summary)}`,
      Escalations: tally(summary.rungs),
      Orders: tally(summary.interventions),
    }),
  } : {};
  fill("credits", rows, () => Object.entries(rows).filter(([, text]) => text).flatMap(([name, text]) => [make("dt", {}, name), make("dd", {}, text)]));
}

export function showCauses(causes, frames, seek) {
  $("causes-card").hidden = !causes.length;
  say("more-causes", causes.length > CAUSES_SHOWN && `the ${CAUSES_SHOWN} costliest of ${causes.length} causes`);
  fill("causes", [causes, frames], () => causes.slice(0, CAUSES_SHOWN).map((group) =>
    make("li", { className: "failure" }, make("button", { onclick: () => seek(group.frame, group.number) },
      make("b", {}, `${count(group.count)} × ${group.cause}`), ` · ${group.layer} · ${percent(group.frames / Math.max(1, frames))} of the frames`,
      make("small", {}, `${group.times > 1 ? `${count(group.times)} of them: ` : ""}${group.subgoal}. ${group.detail}`)))));
}
