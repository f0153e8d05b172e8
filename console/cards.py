"""A run in brief, for the list of runs and the head of its page."""

import shlex
import time
from pathlib import Path
from typing import Any

from ..bridge.io.errors import BadInput
from ..bridge.io.user_code import names_class
from ..experiments.replay.seeker import last_logged_frame
from ..experiments.run.folder import RunFolder
from ..experiments.run.records import Checkpoint
from ..experiments.settings import Settings
from ..experiments.study.folder import read_crash
from ..planner.llm.config import COMMANDS, REPLAY, is_served
from ..planner.local.spec import is_local
from ..planner.tools.client_planner import MCP

QUIET_SECONDS = 60  # without a write, after which a run with no summary is not called live
_SHOWN_APART = {"cartridge", "symbols", "planner", "seed", "until"}


def run_card(folder: RunFolder, is_private: bool) -> dict[str, Any]:
    """Only a private card has what may name the user's files."""
    try:
        manifest, summary, crash = folder.read_manifest(), folder.read_summary(), read_crash(folder.path)
    except BadInput:
        return {"state": "unreadable"}
    settings, error = manifest.settings, (summary and summary.error) or (crash and crash.cause)
    state = (
        summary.outcome if summary else "failed" if crash else "live" if _is_fresh(folder) else "unfinished"
    )
    usual = Settings.model_validate({"rules": settings.rules}).model_dump(mode="json", exclude={"rules"})
    saved = Checkpoint() if summary else _last_checkpoint(folder)
    options = settings.model_dump(mode="json", exclude=_SHOWN_APART)
    return {
        "game": manifest.game,
        "started": manifest.started,
        "planner": _without_folders(settings.planner),
        "reads_nudges": _reads_nudges(settings),
        "seed": settings.seed,
        "until": settings.until,
        "options": {
            key: _without_folders(value)
            for key, value in options.items()
            if value != usual.get(key, "normal")
        },
        "state": state,
        "error": error if is_private or state in ("stuck", "budget") else None,
        "frames": summary.frames if summary else max(last_logged_frame(folder), saved.frame),
        "milestones": (summary or saved).milestones,
        "summary": summary and summary.model_dump(exclude={"error", "failed_lines"}),
        "folder": shlex.quote(str(folder.path).encode(errors="replace").decode()) if is_private else None,
    }


def _without_folders(value: object) -> object:
    if not isinstance(value, str) or Path(value).is_absolute():
        return Path(value).name if isinstance(value, str) else value
    kind, colon, rest = value.partition(":")
    return f"{kind}:{_without_folders(rest)}" if colon and not rest.startswith("//") else value


def _reads_nudges(settings: Settings) -> bool | None:
    """None for a user's own class, which may."""
    specs = [settings.planner, settings.advisor or ""]
    if any(is_served(one) or is_local(one) or one == MCP or one.startswith(REPLAY) for one in specs):
        return True
    return None if any(map(names_class, specs)) and not settings.planner.startswith(COMMANDS) else False


def _last_checkpoint(folder: RunFolder) -> Checkpoint:
    try:
        saved = folder.read_checkpoint()
    except BadInput:
        saved = None
    return saved[0] if saved else Checkpoint()


def _is_fresh(folder: RunFolder) -> bool:
    written = [
        path.stat().st_mtime for path in (folder.manifest, folder.events, folder.checkpoint) if path.exists()
    ]
    return time.time() - max(written) < QUIET_SECONDS
