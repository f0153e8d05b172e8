"""The runs that a console serves. A request names one by its id, and never by a path."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from ..bridge.io.errors import BadInput
from ..experiments.replay.seeker import ReplaySeeker
from ..experiments.run.folder import RunFolder
from .cards import run_card
from .past.history import History
from .past.tree_log import TreeLog

DEEPEST = 3  # folders below the root; a study keeps its runs in folders of its own
MOST_FOLDERS = 5000  # looked at
MOST_OPEN = 4  # runs with an index and an emulator in memory


class OpenRun:
    """A run whose indexes and emulator are in memory, each behind a lock."""

    def __init__(self, folder: RunFolder, cartridge: Path | None) -> None:
        self.folder, self._cartridge = folder, cartridge
        self._history, self._seeker, self._rewrites = History(folder.events), None, 0
        self._history_lock, self._seeker_lock = threading.Lock(), threading.Lock()
        self._tree_log, self._tree_lock = TreeLog(folder.tree), threading.Lock()

    @contextmanager
    def history(self) -> Iterator[History]:
        with self._history_lock:
            self._history.catch_up()
            yield self._history

    @contextmanager
    def tree_log(self) -> Iterator[TreeLog]:
        with self._tree_lock:
            self._tree_log.catch_up()
            yield self._tree_log

    @contextmanager
    def seeker(self) -> Iterator[ReplaySeeker]:
        with self._seeker_lock:
            self._seeker = self._seeker or ReplaySeeker(self.folder, self._cartridge)
            with self.history() as history:
                rewrites = history.rewrites
            if rewrites != self._rewrites:
                self._rewrites = rewrites
                self._seeker.rewind()
            yield self._seeker

    def loaded(self) -> ReplaySeeker:
        """The seeker without its lock, only for the game's maps and names, which never change."""
        if self._seeker is not None:
            return self._seeker
        with self.seeker() as seeker:
            return seeker


class RunIndex:
    """Finds the runs under a folder, and keeps the few that were last used open."""

    def __init__(self, root: Path, cartridge: Path | None = None) -> None:
        """`root` is a folder of runs, or one run. `cartridge` is for runs whose image has moved."""
        if not root.is_dir():
            raise BadInput(f"There is no folder {root}. Give a folder of runs, or one run.")
        self._root, self._cartridge = root.resolve(), cartridge
        self._paths: dict[str, Path] = {}
        self._open = lru_cache(maxsize=MOST_OPEN)(self._opened)

    def cards(self, is_private: bool = False) -> list[dict[str, Any]]:
        """A short description of each run, the newest first."""
        self._scan()
        cards = [
            self.card(run_id, is_private) for run_id, path in self._paths.items() if self._is_contained(path)
        ]
        return sorted(cards, key=lambda card: card.get("started", ""), reverse=True)

    def card(self, run_id: str, is_private: bool = False) -> dict[str, Any]:
        path = self._path(run_id)
        name = path.name if path == self._root else str(path.relative_to(self._root))
        card = {"id": run_id, "name": os.fsencode(name).decode(errors="replace")}
        return card | run_card(RunFolder(path), is_private)

    def address(self, frame: int | None, event: int | None) -> str:
        """The end of a link to a moment of the one run that the folder is."""
        if not RunFolder(self._root).manifest.exists():
            raise BadInput(f"--frame and --event need one run, and {self._root} has no run.json.")
        run_id = self.cards()[0]["id"]
        if event is None:
            return f"#{run_id}/{frame}"
        with self.open(run_id).history() as history:
            return f"#{run_id}/{history.event(event)['frame']}/{event}"

    def open(self, run_id: str) -> OpenRun:
        path = self._path(run_id)
        return self._open(path, RunFolder(path).read_manifest().started)  # a folder can be used again

    def _opened(self, path: Path, _started: str) -> OpenRun:
        folder = RunFolder(path)
        played = folder.read_manifest().settings.cartridge
        moved = played is not None and not played.exists() and not folder.cartridge.exists()
        return OpenRun(folder, self._cartridge if moved else None)

    def _path(self, run_id: str) -> Path:
        if run_id not in self._paths:
            self._scan()
        path = self._paths.get(run_id)
        if path is None or not self._is_contained(path):
            raise HTTPException(404, "There is no such run.")
        return path

    def _is_contained(self, path: Path) -> bool:
        """A link in a run from elsewhere could lead to any of the user's files."""
        return path.is_dir() and path.resolve() == path and not any(map(Path.is_symlink, path.iterdir()))

    def _scan(self) -> None:
        found = {}
        for _, (place, folders, files) in zip(range(MOST_FOLDERS), os.walk(self._root), strict=False):
            path = Path(place)
            if "run.json" in files:
                found[hashlib.sha256(os.fsencode(path.relative_to(self._root))).hexdigest()[:12]] = path
            deeper = "run.json" not in files and len(path.relative_to(self._root).parts) < DEEPEST
            folders[:] = [name for name in folders if deeper and not name.startswith(".")]
        self._paths = found
