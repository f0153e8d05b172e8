"""What a run was made with, and the checks that the same is at hand when it is used again."""

import platform
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from ...bridge.io.errors import BadInput
from ...bridge.io.files import file_sha256
from ...bridge.io.home import without_home
from ...executor.battle.battlers import battle_policy_file
from ...executor.navigation.walkers import policy_file
from ...games.cartridge import Cartridge, load_cartridge
from ...planner.local.spec import LOCAL, weights_sha256
from ...planner.options.listing import MENU_VERSION
from ..models import model_configs
from ..settings import Settings
from ..user_modules import user_sources
from .folder import RunFolder
from .records import CodeChange, Manifest

SHIPPED = ("learned", "pixels", LOCAL)  # as values of --executor, --battle and --planner
LIBRARIES = (
    *("tallgrass", "pyboy", "numpy", "py-trees", "scipy", "stable-baselines3", "torch"),
    *("ollama", "openai", "anthropic", "pydantic-ai-slim", "genai-prices", "transformers", "peft"),
)
_MODEL_IDENTITY = ("provider", "name", "temperature", "thinking", "extra")


def describe_run(settings: Settings, cartridge: Cartridge) -> Manifest:
    """The run.json of a new run."""
    return Manifest(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        game=cartridge.adapter.name,
        settings=settings,
        cartridge_sha1=cartridge.sha1,
        policy_sha256=_policy_hashes(settings),
        code_sha256=_code_hashes(settings),
        libraries={"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}},
        models=model_configs(settings),
        menu_version=MENU_VERSION,
    )


def cartridge_files(folder: RunFolder, manifest: Manifest) -> tuple[Path | None, Path | None]:
    """The run's image and symbol file: its own copies, or else where they were."""
    settings = manifest.settings
    return (
        folder.cartridge if folder.cartridge.exists() else settings.cartridge,
        folder.symbols if folder.symbols.exists() else settings.symbols,
    )


def find_cartridge(folder: RunFolder, manifest: Manifest, moved_to: Path | None) -> Cartridge:
    """The image that the run played: where the user says, in the run's folder, or where it was."""
    kept, symbols = cartridge_files(folder, manifest)
    path = moved_to or kept
    advice = f"Give the run's image of {manifest.game} (SHA-1 {manifest.cartridge_sha1}) with --cartridge."
    if path and not path.exists():
        raise BadInput(f"There is no cartridge at {path}. {advice}")
    cartridge = load_cartridge(path, manifest.settings.seed, symbols)
    if cartridge.sha1 != manifest.cartridge_sha1:
        raise BadInput(f"{path or 'The bundled game'} is not what this run played. {advice}")
    return cartridge


def require_same_emulator(manifest: Manifest) -> None:
    """Raises BadInput unless the run's version of PyBoy is installed."""
    used, installed = manifest.libraries.get("pyboy"), version("pyboy")
    if used != installed:
        raise BadInput(f"The run was played on PyBoy {used}, and would not repeat on PyBoy {installed}.")


def with_current_policies(manifest: Manifest, frame: int) -> Manifest:
    """The manifest for a run that resumes at this frame, with each policy that an upgrade replaced noted.

    Raises BadInput if a user's policy file has changed since the run began.
    """
    now, changes = _policy_hashes(manifest.settings), []
    for option, digest in now.items():
        if digest == (before := manifest.policy_sha256.get(option)):
            continue
        if (spec := getattr(manifest.settings, option)) not in SHIPPED:
            raise BadInput(
                f"The policy of --{option} {spec} has changed since the run began. "
                "Put the old one back, or start a new run."
            )
        changes.append(CodeChange(frame=frame, module=f"--{option} {spec}", sha256_before=before))
    return manifest.model_copy(
        update={"policy_sha256": now, "code_changes": (*manifest.code_changes, *changes)}
    )


def require_same_models(manifest: Manifest, settings: Settings) -> None:
    """Raises BadInput if a model or its sampling has changed. Its address and key may change."""
    for option, now in model_configs(settings).items():
        then = manifest.models.get(option, now)
        for key in _MODEL_IDENTITY:
            if without_home(getattr(now, key)) != without_home(getattr(then, key)):
                raise BadInput(
                    f"The {key} in --{option} {getattr(settings, option)} was {getattr(then, key)!r} when "
                    "the run began. Put it back, or start a new run."
                )


def with_current_code(manifest: Manifest, frame: int, may_change: bool) -> Manifest:
    """The manifest for a run that resumes at this frame, with each change to the user's code noted.

    Unless the code `may_change`, a change raises BadInput. An older run has no hashes to compare with.
    """
    if (before := manifest.code_sha256) is None:
        return manifest
    now = _code_hashes(manifest.settings)
    changed = sorted(name for name in before.keys() | now.keys() if before.get(name) != now.get(name))
    if changed and not may_change:
        raise BadInput(
            f"The source of {', '.join(changed)} has changed since this run was last played. Put it back, "
            "or resume with --allow-changed-code, which notes the change in run.json."
        )
    changes = (CodeChange(frame=frame, module=name, sha256_before=before.get(name)) for name in changed)
    return manifest.model_copy(
        update={"code_sha256": now, "code_changes": (*manifest.code_changes, *changes)}
    )


def _code_hashes(settings: Settings) -> dict[str, str]:
    return {module: file_sha256(path) for module, path in user_sources(settings).items()}


def _policy_hashes(settings: Settings) -> dict[str, str]:
    files = {"executor": policy_file(settings.executor), "battle": battle_policy_file(settings.battle)}
    models = {"planner": weights_sha256(settings.planner), "advisor": weights_sha256(settings.advisor or "")}
    hashes = {option: path and file_sha256(path) for option, path in files.items()} | models
    return {option: digest for option, digest in hashes.items() if digest}
