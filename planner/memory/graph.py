"""The knowledge graph: a SQLite file of what is known of each world, with the source of each entry."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import ValidationError

from ...bridge.geography import Atlas
from ...bridge.io.errors import BadInput, storage_fault
from ..base import Briefing
from ..wording import area_name, describe
from .journal import NOTES, Journal, Note, StoryStep

FILE_NAME = "knowledge.sqlite"  # in a run's folder
APPLICATION_ID = 0x54475253  # "TGRS"
VERSION = 1
MAX_BYTES = 256 << 20
MAX_FINDINGS = 2000  # that one run recalls
BUSY_SECONDS = 30  # runs may share a file

Source = Literal["backbone", "game", "model"]

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS edges (
    world TEXT NOT NULL, subject TEXT NOT NULL, relation TEXT NOT NULL, object TEXT NOT NULL,
    source TEXT NOT NULL CHECK (source IN ('backbone', 'game', 'model')),
    UNIQUE (world, subject, relation, object, source)
);
CREATE TABLE IF NOT EXISTS findings (
    world TEXT NOT NULL, key TEXT NOT NULL, finding TEXT NOT NULL, UNIQUE (world, key)
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Triple(NamedTuple):
    """One edge of the graph, with the world that it holds in and its source."""

    world: str
    subject: str
    relation: str
    object: str
    source: Source


def world_id(atlas: Atlas) -> str:
    """A hash of the world's layout, so that what holds in one world is not recalled in another."""
    places = sorted((thing.id, thing.name, *thing.position) for thing in atlas.things.values())
    return hashlib.sha256(repr(places).encode()).hexdigest()[:12]


def known_edges(briefing: Briefing, journal: Journal) -> list[Triple]:
    """All that this run knows, from the backbone and the journal."""
    world = world_id(briefing.atlas)
    return [
        Triple._make((world, *edge))
        for edge in (*_backbone_edges(briefing), *_run_edges(briefing.atlas, journal))
    ]


def remember(path: Path, briefing: Briefing, journal: Journal) -> None:
    """Writes what this run knows to the file. It only adds, so doing it twice changes nothing."""
    world, edges = world_id(briefing.atlas), known_edges(briefing, journal)
    findings = [(world, f"{one.subgoal.key} {one.gave}", one.model_dump_json()) for one in journal.findings]
    with _opened(path, "rwc") as graph:
        graph.executescript(_SCHEMA)
        with graph:
            graph.executemany("INSERT OR IGNORE INTO edges VALUES (?, ?, ?, ?, ?)", edges)
            graph.executemany("INSERT OR IGNORE INTO findings VALUES (?, ?, ?)", findings)


def recall(path: Path, briefing: Briefing) -> Journal:
    """The journal to start a run with: what earlier runs found and noted. The backbone is never read back."""
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent} to keep {path.name} in.")
    if not path.exists():
        return Journal()
    world = world_id(briefing.atlas)
    with _opened(path, "rw") as graph:
        if _is_empty(graph):
            return Journal()
        rows = graph.execute(
            "SELECT finding FROM findings WHERE world = ? ORDER BY rowid LIMIT ?", (world, MAX_FINDINGS)
        )
        findings = tuple(StoryStep.model_validate_json(row[0]) for row in rows)
        rows = graph.execute(
            "SELECT subject, object FROM edges WHERE world = ? AND source = 'model' "
            "ORDER BY rowid DESC LIMIT ?",
            (world, NOTES),
        )
        notes = [Note(area=area, text=text) for area, text in rows]
    return Journal(recalled=findings, notes=tuple(reversed(notes)))


def read_edges(path: Path, about: str = "", source: Source | None = None) -> list[Triple]:
    """The file's edges that match, in the order in which they were learned."""
    if not path.is_file():
        raise BadInput(f"There is no knowledge graph {path}.")
    with _opened(path, "rw") as graph:
        if _is_empty(graph):
            return []
        rows = graph.execute("SELECT world, subject, relation, object, source FROM edges ORDER BY rowid")
        return matching([Triple._make(map(str, row)) for row in rows], about, source)


def matching(edges: list[Triple], about: str, source: Source | None) -> list[Triple]:
    """The edges from this source, if one is given, that contain the text `about`, in any case."""
    return [
        edge
        for edge in edges
        if source in (None, edge.source) and about.casefold() in " ".join(edge[1:4]).casefold()
    ]


@contextmanager
def _opened(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    """Even a reader asks to write, so that SQLite can undo a write that a kill cut short."""
    if path.exists() and path.stat().st_size > MAX_BYTES:
        raise BadInput(f"{path} is over {MAX_BYTES >> 20} MiB, the limit for a knowledge graph.")
    try:
        address = f"{path.absolute().as_uri()}?mode={mode}"
        with closing(sqlite3.connect(address, uri=True, timeout=BUSY_SECONDS)) as graph:
            stamp = graph.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
            if not _is_empty(graph) and stamp != (APPLICATION_ID, VERSION):
                raise BadInput(f"{path} is not a Tallgrass knowledge graph of version {VERSION}.")
            yield graph
    except (sqlite3.Error, ValidationError) as error:
        if fault := storage_fault(error):
            raise OSError(fault.errno, fault.strerror, str(path)) from None
        raise BadInput(f"{path} cannot be used as a knowledge graph: {error}.") from None


def _is_empty(graph: sqlite3.Connection) -> bool:
    return not graph.execute("PRAGMA page_count").fetchone()[0]


def _backbone_edges(briefing: Briefing) -> Iterator[tuple[str, str, str, str]]:
    for deed in briefing.backbone.deeds:
        subject = describe(deed.subgoal, briefing.atlas)
        yield subject, "is about", deed.about, "backbone"
        yield from ((subject, "needs", fact, "backbone") for fact in deed.needs)
        yield from ((subject, "gives", fact, "backbone") for fact in (*deed.subgoal.until, *deed.gives))
    for gate in briefing.backbone.gates:
        subject = f"A gate in {area_name(gate.area, briefing.atlas)}"
        yield subject, "is about", gate.about, "backbone"
        yield from ((subject, "needs", fact, "backbone") for fact in gate.needs)


def _run_edges(atlas: Atlas, journal: Journal) -> Iterator[tuple[str, str, str, str]]:
    for area in sorted(journal.areas_seen):
        yield "The player", "visited", area_name(area, atlas), "game"
    for said in journal.heard.values():
        yield f"{said.speaker} in {area_name(said.area, atlas)}", "said", said.text, "game"
    for finding in journal.findings:
        yield from ((describe(finding.subgoal, atlas), "gave", fact, "game") for fact in finding.gave)
    for attempt in journal.attempts.values():
        if attempt.failed:
            failure = f"{attempt.cause}. {attempt.detail}".strip()
            yield describe(attempt.subgoal, atlas), "failed", failure, "game"
    yield from ((note.area, "has the note", note.text, "model") for note in journal.notes)
