// Which page is shown. The address is empty, #compare/RUN,RUN or #RUN, which may be followed by /FRAME and /EVENT.

import { showComparison } from "./compare.js";
import { $, complain, get, say } from "./dom.js";
import { closeRun, openRun, watch } from "./run.js";
import { MOST_COMPARED, showRuns } from "./runs.js";

const { role, watched, runs } = await get("runs");
let visit = 0;

async function navigate() {
  const own = ++visit, [first, ...rest] = location.hash.slice(1).split("/");
  const page = watched ? "run" : first === "compare" ? "compare" : /^\w+$/.test(first) ? "run" : "runs";
  for (const id of ["runs", "compare", "run"]) $(id).hidden = id !== page;
  $("all-runs").hidden = watched || page === "runs";
  say("notice", "");
  if (page === "run") return openRun(watched ? runs[0].id : first, ...rest.map((part) => /^\d{1,15}$/.test(part) ? Number(part) : null));
  closeRun();
  showComparison([]);
  const found = (await get("runs")).runs;
  if (own !== visit) return;
  if (page === "runs") return showRuns(found);
  const wanted = (rest[0] ?? "").split(",").slice(0, MOST_COMPARED), known = found.filter((run) => run.game);
  const compared = wanted.flatMap((id) => known.filter((run) => run.id === id));
  if (compared.length < wanted.length) complain("Some of these runs are no longer in the folder.");
  showComparison(compared);
}

say("role", role === "operator" ? "control" : "read-only");
addEventListener("hashchange", () => navigate().catch(complain));
if (watched) watch(role);
await navigate().catch(complain);
