"""A run's knowledge graph, also before the run has written it."""

from ...bridge.io.errors import BadInput
from ...experiments.run.folder import RunFolder
from ...planner.base import Briefing, Knowledge
from ...planner.memory import graph
from ...planner.memory.journal import Journal
from ..run_index import OpenRun


def edges_of(run: OpenRun) -> tuple[list[graph.Triple], int | None]:
    """The graph's edges, oldest first. For a run that is going or was killed, also their last frame.

    Such a run's checkpoint holds its journal, so browsing costs the game's process nothing.
    """
    folder, file = run.folder, run.folder.path / graph.FILE_NAME
    written = graph.read_edges(file) if file.exists() else []
    if written and folder.summary.exists():
        return written, None
    settings, (journal, frame) = folder.read_manifest().settings, _saved_journal(folder)
    briefing = Briefing.of(run.loaded().game, Knowledge(settings.knowledge), settings.seed)
    return list(dict.fromkeys([*written, *graph.known_edges(briefing, journal)])), frame


def _saved_journal(folder: RunFolder) -> tuple[Journal, int]:
    if (saved := folder.read_checkpoint()) is None:
        return Journal(), 0
    try:
        return Journal.model_validate(saved[0].agent["director"]["books"]["journal"]), saved[0].frame
    except (KeyError, TypeError, ValueError):
        raise BadInput(f"{folder.checkpoint} holds no journal that this Tallgrass can read.") from None
