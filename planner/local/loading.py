"""Finding, downloading and loading local models. It reads only safetensors, and runs no code from the hub."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from jinja2 import TemplateError
from peft import PeftConfig, PeftModel
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForTokenClassification, AutoTokenizer
from transformers.utils import logging

from ...bridge.io.errors import BadInput
from .prompt import MenuPrompt
from .scorers import HeadScorer, LikelihoodScorer, Scorer, keeps_branches_apart
from .spec import ADAPTER_CONFIG, ADAPTER_WEIGHTS, LOCAL, BaseSpec, local_folder, read_card

AnyScorer = TypeVar("AnyScorer", HeadScorer, LikelihoodScorer)

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_FILES = ["*.json", "*.safetensors", "*.jinja", "merges.txt", "tokenizer.model"]
# Without `use_kernels`, transformers fetches compiled layers from the hub and runs them.
_MODEL: dict[str, Any] = {
    "use_safetensors": True,
    "trust_remote_code": False,
    "use_kernels": False,
    "dtype": torch.float32,
}


def load_scorer(spec: str) -> Scorer:
    """The model of `local` or `local:NAME_OR_FOLDER`, ready to play. Raises BadInput with the cause."""
    folder = local_folder(spec) or model_folder(spec.removeprefix(f"{LOCAL}:"))
    if not folder.is_dir():
        raise BadInput(f"There is no folder {folder}. A model on the hub is named as in local:OWNER/MODEL.")
    if card := read_card(folder):
        scorer = head_scorer(card.base)
        return HeadScorer(with_adapter(scorer.model, folder).merge_and_unload(), scorer.tokenizer)
    if not (folder / ADAPTER_CONFIG).exists():
        if not (folder / "config.json").exists():
            raise BadInput(f"{folder} holds no model and no adapter. Give the --out of a finished `tune`.")
        return _likelihood_scorer(folder)
    with _loading(folder):
        config = PeftConfig.from_pretrained(str(folder))
    if config.task_type == "TOKEN_CLS":
        raise BadInput(f"{folder} lacks its tallgrass.json. Copy the whole folder that `tune` wrote.")
    scorer = _likelihood_scorer(model_folder(str(config.base_model_name_or_path), config.revision))
    return LikelihoodScorer(with_adapter(scorer.model, folder).merge_and_unload(), scorer.tokenizer)


def head_scorer(base: BaseSpec) -> HeadScorer:
    """The base's first layers, under a new head with random weights."""
    folder = model_folder(base.name, base.revision)
    with _loading(folder):
        config = AutoConfig.from_pretrained(
            folder, num_labels=1, classifier_dropout=0.0, trust_remote_code=False
        )
        if base.layers > config.num_hidden_layers:
            raise BadInput(f"{base.name} has only {config.num_hidden_layers} layers.")
        config.num_hidden_layers = base.layers
        model = AutoModelForTokenClassification.from_pretrained(folder, config=config, **_MODEL)
        return _checked(HeadScorer(model.to(DEVICE), _tokenizer(folder)))


def with_adapter(model: Any, folder: Path, trainable: bool = False) -> Any:
    """The model under the PEFT adapter in a folder."""
    if not (folder / ADAPTER_WEIGHTS).is_file():  # PEFT would unpickle a .bin, or ask the hub
        raise BadInput(f"{folder} has no {ADAPTER_WEIGHTS}.")
    with _loading(folder):
        return PeftModel.from_pretrained(model, folder, is_trainable=trainable)


def model_folder(name: str, revision: str | None = None) -> Path:
    """The folder of this name, or else the hub's model in the cache. It is downloaded once, with progress."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    wanted: dict[str, Any] = {"revision": revision, "allow_patterns": _FILES, "ignore_patterns": ["*/*"]}
    try:
        try:
            cached = Path(snapshot_download(name, local_files_only=True, **wanted))
            if any(cached.glob("*.safetensors")):  # or else a download was cut short
                return cached
        except LocalEntryNotFoundError:
            pass
        print(f"Downloading {name} from the model hub, once.", file=sys.stderr)
        if any((folder := Path(snapshot_download(name, **wanted))).glob("*.safetensors")):
            return folder
        cause = "no weights in safetensors came"
    except Exception as error:  # the hub's client also lets through those of its HTTP library
        cause = (
            "the hub cannot be reached" if isinstance(error, LocalEntryNotFoundError) else _first_line(error)
        )
    raise BadInput(
        f"The model {name} is not on this machine, and could not be downloaded: {cause}. "
        "Check the name and the network, or play with --planner explorer, which needs no model."
    )


def _likelihood_scorer(folder: Path) -> LikelihoodScorer:
    with _loading(folder):
        model: Any = AutoModelForCausalLM.from_pretrained(folder, **_MODEL)
        return _checked(LikelihoodScorer(model.to(DEVICE), _tokenizer(folder)))


def _checked(scorer: AnyScorer) -> AnyScorer:
    if not keeps_branches_apart(scorer.model):
        raise ValueError("its options cannot be scored in one pass. It must have attention layers alone")
    with torch.inference_mode():  # so that a chat template fails now, and not in mid-run
        scorer(MenuPrompt("", ("Heal",)), ("Heal",))
    return scorer


def _tokenizer(folder: Path) -> Any:
    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    """Names the folder in an error, and keeps transformers from listing the layers that are left out."""
    verbosity, shows_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError, TemplateError) as error:
        raise BadInput(f"The model in {folder} cannot be loaded: {_first_line(error)}.") from None
    finally:
        logging.set_verbosity(verbosity)
        if shows_bars:
            logging.enable_progress_bar()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300].rstrip(".") or type(error).__name__
