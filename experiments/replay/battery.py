"""`tallgrass save`: a battery save of where a run stands, made through the game's own menu on a copy."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ...behavior_trees.runner import TreeRunner
from ...bridge.game import SavingGame
from ...bridge.io.errors import BadInput
from ...bridge.io.files import new_file
from ...bridge.snapshot import Mode
from ...bridge.subgoals import MINUTE
from ...envs.emulator.machine import Emulator
from ...executor.battle.battlers import make_battler
from ...executor.navigation.walkers import AStarWalker
from ...executor.pathfinding.router import Router
from ...games.banks import read_ram_bank
from ...games.cartridge import Cartridge
from ..run.folder import RunFolder
from ..run.provenance import find_cartridge, require_same_emulator
from .starts import find_start

RAM_BANKS = 4
MOST_FRAMES = 30 * MINUTE  # to finish a battle, or the credits
ATTEMPTS = 5  # a scene or a phone call may come in place of the menu


@dataclass(frozen=True)
class Saved:
    """What a battery save holds."""

    area: str  # its name
    frame: int  # of the run
    frames_played: int  # on the copy, until the player was free to save
    finished_a_battle: bool


def save_game(run: Path, out: Path, cartridge: Path | None = None) -> Saved:
    """Writes a new file, and leaves the run as it is. `run` may be `RUN@MILESTONE`.

    `cartridge` is for an image that has moved. A run that is going, or was killed, gives its last checkpoint.
    """
    with new_file(Path(out)) as file:
        loaded, frame, state = _moment(Path(run), cartridge)
        with closing(Emulator(loaded.image)) as emulator:
            emulator.load_state(state, frame)
            emulator.release_all()
            saved = _save_in_the_game(loaded, emulator)
            data = b"".join(read_ram_bank(emulator.memory, bank) for bank in range(RAM_BANKS))
        loaded.adapter.check_battery_save(data)
        file.write(data)
    return saved


def _moment(run: Path, moved: Path | None) -> tuple[Cartridge, int, bytes]:
    folder = RunFolder(run)
    start = None if run.is_dir() and not folder.summary.exists() else find_start(run)
    manifest = (folder := RunFolder(start.run if start else run)).read_manifest()
    cartridge = find_cartridge(folder, manifest, moved)
    if start:
        return cartridge, start.frame, start.cut(cartridge)
    require_same_emulator(manifest)
    if (saved := folder.read_checkpoint()) is None:
        raise BadInput(f"The run in {run} has no checkpoint yet.")
    return cartridge, saved[0].frame, saved[1]


def _save_in_the_game(cartridge: Cartridge, emulator: Emulator) -> Saved:
    game = cartridge.adapter.make_game(cartridge.image, emulator, 0)
    battler, router = make_battler("rules", game.rulebook, 0), Router(game.atlas, ())
    tree = TreeRunner(game, emulator, router, AStarWalker(), None, battler, lambda _: None)
    began, was_in_battle = emulator.frame - 1, False
    if not isinstance(saving := game, SavingGame):
        raise BadInput(f"{cartridge.adapter.name} has no battery save. To go on: tallgrass play --state RUN")
    for _ in range(ATTEMPTS):
        while game.mode() is not Mode.FREE:
            if tree.stuck or emulator.frame > began + MOST_FRAMES:
                raise BadInput(
                    f"The player does not become free to save: {game.screen_text() or game.mode()}"
                )
            was_in_battle |= game.in_battle()
            for press in tree.tick():
                emulator.run(press)
        area, played, routine = game.snapshot().position.area, emulator.frame - began, saving.save()
        try:
            while True:
                emulator.run(next(routine))
        except StopIteration as end:
            if end.value:
                return Saved(game.atlas.areas[area].name, began, played, was_in_battle)
    raise BadInput("The game offers no saving here, as in a contest. Give another moment, as RUN@MILESTONE.")
