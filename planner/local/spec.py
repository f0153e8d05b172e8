"""Which model `local` or `local:NAME_OR_FOLDER` names, and the file that marks a tuned adapter."""

import hashlib
import os
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError

from ...bridge.io.errors import BadInput
from ...bridge.io.files import file_sha256
from ...bridge.io.training_loop import CHECKPOINT
from ...bridge.io.user_text import read_user_text

LOCAL = "local"
SHIPPED_ADAPTER = Path(__file__).with_name("adapter")
CARD, ADAPTER_CONFIG, ADAPTER_WEIGHTS = "tallgrass.json", "adapter_config.json", "adapter_model.safetensors"
MAX_CARD_BYTES = 1 << 20
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class BaseSpec(BaseModel):
    """The pretrained model under an adapter."""

    model_config = ConfigDict(frozen=True)

    name: str = "HuggingFaceTB/SmolLM2-135M-Instruct"  # on the hub, or a folder
    revision: str | None = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
    layers: PositiveInt = 8  # the first ones; the rest are not loaded

    def as_stored_in(self, folder: Path) -> "BaseSpec":
        """With a folder's name counted from the adapter's, since users share adapters."""
        if not Path(self.name).is_absolute():
            return self
        return self.model_copy(
            update={"name": f"./{Path(os.path.relpath(self.name, folder.resolve())).as_posix()}"}
        )


class AdapterCard(BaseModel):
    """tallgrass.json, which `tallgrass tune` writes beside PEFT's files."""

    format_version: Literal[1] = 1
    base: BaseSpec
    tuning: dict[str, object] = {}  # the settings and the results, for readers


def is_local(spec: str) -> bool:
    """Whether a planner's spec names a model that runs in this process."""
    return spec == LOCAL or spec.startswith(f"{LOCAL}:")


def local_folder(spec: str, home: Path = Path()) -> Path | None:
    """The folder that a local spec names, counted from `home`. None for a name on the hub."""
    if spec == LOCAL:
        return SHIPPED_ADAPTER
    named = spec.removeprefix(f"{LOCAL}:")
    if not named:
        raise BadInput("Name a model or a folder after local:, or give local alone for the shipped one.")
    folder = home / Path(named).expanduser()
    # A misspelt folder, such as runs/tuen, is not looked for on the hub.
    return None if _HUB_NAME.fullmatch(named) and not folder.parent.is_dir() else folder


def weight_files(folder: Path) -> list[Path]:
    """Those of the adapter or the whole model in a folder."""
    return [path for path in sorted(folder.glob("*.safetensors")) if path.name != CHECKPOINT]


def weights_sha256(spec: str) -> str | None:
    """One hash of the weights that a planner's spec names, if they are in a folder."""
    folder = local_folder(spec) if is_local(spec) else None
    hashes = [file_sha256(path) for path in weight_files(folder)] if folder else []
    return hashlib.sha256("".join(hashes).encode()).hexdigest() if hashes[1:] else next(iter(hashes), None)


def read_card(folder: Path) -> AdapterCard | None:
    """None for a folder that `tallgrass tune` did not write."""
    if not (path := folder / CARD).exists():
        return None
    try:
        card = AdapterCard.model_validate_json(read_user_text(path, MAX_CARD_BYTES))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its text"
        raise BadInput(f"{path} is damaged, or from a later Tallgrass ({where}: {first['msg']}).") from None
    if not card.base.name.startswith("./"):
        return card
    if not (base := (folder / card.base.name).resolve()).is_dir():
        raise BadInput(f"The adapter in {folder} needs its base model in {base}.")
    return card.model_copy(update={"base": card.base.model_copy(update={"name": str(base)})})
