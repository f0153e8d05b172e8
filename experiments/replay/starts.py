"""What `--state` names: a file, or a moment of another run, as `RUN@MILESTONE` or `RUN` for its end."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ...bridge.io.errors import BadInput
from ...bridge.io.files import digest
from ...envs.emulator.input_log import read_presses
from ...envs.emulator.machine import Emulator
from ...envs.emulator.start_states import prepare_start_state
from ...games.cartridge import Cartridge
from ..run.folder import RunFolder
from ..run.keyframes import keyframe_before
from ..run.provenance import cartridge_files, require_same_emulator
from ..settings import Settings
from .verify import emulator_at_start


@dataclass(frozen=True)
class Start:
    """A frame of another run, from which a run begins."""

    run: Path
    frame: int
    digest: str
    won: frozenset[str]  # milestones, by that frame
    cartridge_sha1: str

    def require_fit(self, cartridge: Cartridge, until: str) -> None:
        """Raises BadInput if it is of another cartridge, or is already past the goal."""
        if cartridge.sha1 != self.cartridge_sha1:
            raise BadInput(
                f"{self.run} played another cartridge or world. Give its image as the cartridge, "
                "or in a study a run for each seed, with {seed} in the path."
            )
        if until in self.won:
            raise BadInput(f"{self.run} has already won {until} there. Start earlier, or set a later goal.")

    def cut(self, cartridge: Cartridge) -> bytes:
        """The emulator's state at that frame, by replaying the run."""
        folder = RunFolder(self.run)
        with closing(emulator_at_start(folder, folder.read_manifest(), cartridge.image)) as emulator:
            if keyframe := keyframe_before(folder.keyframes, self.frame):
                emulator.load_state(keyframe.state, keyframe.frame, frozenset(keyframe.held))
            end = 0
            for press in read_presses(folder.inputs, 1 << 62):
                end += press.frames
                emulator.run(press._replace(frames=max(0, min(end, self.frame) - emulator.frame)))
                if end >= self.frame:
                    return emulator.save_state()
        raise BadInput(f"{folder.inputs} ends before frame {self.frame}.")


def find_start(path: Path) -> Start | None:
    """The start that `RUN` or `RUN@MILESTONE` names. None for the path of a state or a battery save."""
    name, _, milestone = path.name.rpartition("@")
    if path.is_dir():
        milestone = ""
    elif name and not path.exists():
        path = path.with_name(name)
    else:
        return None
    folder = RunFolder(path)
    manifest, summary = folder.read_manifest(), folder.read_summary()
    if summary is None:
        raise BadInput(f"The run in {path} is still going, or was killed. Let it end, or resume it.")
    require_same_emulator(manifest)
    if milestone and milestone not in summary.milestones:
        raise BadInput(
            f"{path} did not reach {milestone!r}. It won: {', '.join(summary.milestones) or 'none'}."
        )
    frame = summary.milestones.get(milestone, summary.frames)
    won = frozenset(name for name, at in summary.milestones.items() if at <= frame)
    return Start(
        path, frame, digest([(str(frame), summary.wram_sha256.encode())]), won, manifest.cartridge_sha1
    )


def read_start(path: Path, cartridge: Cartridge, until: str = "") -> bytes:
    """The state at frame 0. Raises BadInput if it is of another game, or of a run that is past `until`."""
    if (start := find_start(path)) is None:
        return prepare_start_state(path, cartridge)
    start.require_fit(cartridge, until)
    with closing(Emulator(cartridge.image)) as emulator:
        emulator.load_state(start.cut(cartridge))
        emulator.release_all()
        return emulator.save_state()


def on_its_cartridge(settings: Settings) -> Settings:
    """With the cartridge of the run that `state` names, unless one is given."""
    if settings.cartridge or not (start := settings.state and find_start(settings.state)):
        return settings
    folder = RunFolder(start.run)
    manifest = folder.read_manifest()
    cartridge, symbols = cartridge_files(folder, manifest)
    if cartridge and not cartridge.exists():
        raise BadInput(f"{start.run} played {cartridge}, which is gone. Give the image of {manifest.game}.")
    return settings.model_copy(update={"cartridge": cartridge, "symbols": settings.symbols or symbols})
