"""`tallgrass knowledge`: list or export a knowledge graph."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..options import Json
from ..terminal import print_json, printable


def knowledge(
    graph: Annotated[Path, typer.Argument(metavar="RUN|FILE", help="A run's folder, or a --memory file.")],
    about: Annotated[str, typer.Option(metavar="TEXT", help="Only entries that have this text.")] = "",
    source: Annotated[
        Literal["backbone", "game", "model"] | None, typer.Option(help="Only entries from this source.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List what a run or a memory knows, each entry with its source. --json exports it."""
    from ...planner.memory.graph import FILE_NAME, VERSION, read_edges

    edges = read_edges(graph / FILE_NAME if graph.is_dir() else graph, about, source)
    if as_json:
        print_json({"format_version": VERSION, "edges": [edge._asdict() for edge in edges]})
        return
    for edge in edges:
        print(printable(f"{edge.world} {edge.source:<8} {edge.subject} | {edge.relation} | {edge.object}"))
