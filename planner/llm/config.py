"""A model's provider, address and settings, from a spec such as `ollama:NAME` or from a model file."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, ValidationError

from ...bridge.io.errors import BadInput
from ...bridge.io.user_text import read_user_text

MODEL_FILE, REPLAY, COMMANDS = "model:", "replay:", "commands:"
MAX_FILE_BYTES = 1 << 16
MISTAKES_SHOWN = 8

Provider: TypeAlias = Literal["ollama", "openai", "anthropic"]
ThinkingLevel: TypeAlias = Literal["auto", "off", "on", "low", "medium", "high"]
Thinking: TypeAlias = Annotated[
    ThinkingLevel, BeforeValidator(lambda given: ("off", "on")[given] if isinstance(given, bool) else given)
]
Temperature: TypeAlias = Annotated[float, Field(ge=0, le=2)]
ReplyTokens: TypeAlias = Annotated[int, Field(ge=1, le=1_000_000)]
_Price: TypeAlias = Annotated[float, Field(ge=0, allow_inf_nan=False)]

PROVIDERS: tuple[Provider, ...] = get_args(Provider)
ADDRESS_VARIABLES = {"ollama": "OLLAMA_HOST", "openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL"}
# `openai:` stands for many servers. It has no default, so that no prompt leaves the machine unasked.
_DEFAULT_ADDRESSES = {"ollama": "127.0.0.1:11434", "anthropic": "https://api.anthropic.com"}
_NOT_EXTRA = ("address", "key_variable", "reply_tokens")  # no server takes these
_SECRET_NAME = re.compile(
    r".*(api.?key|secret|password|authorization)|key|((api|auth|access|hf).?)?token", re.IGNORECASE
)


class Prices(BaseModel):
    """US dollars for a million tokens."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    prompt: _Price
    reply: _Price

    def cost(self, prompt_tokens: int, reply_tokens: int) -> float:
        return (self.prompt * prompt_tokens + self.reply * reply_tokens) / 1e6


class ModelConfig(BaseModel):
    """The keys of a model file, and what a run records of its model. It never holds a key.

    A setting that is None, or `auto`, is left to the backend, which picks what suits the model.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: Literal[1] = 1
    provider: Provider
    name: Annotated[str, Field(min_length=1)]
    address: str = ""
    key_variable: str | None = None
    temperature: Temperature | None = None
    thinking: Thinking = "auto"
    reply_tokens: ReplyTokens | None = None
    prices: Prices | None = None
    extra: dict[str, JsonValue] = {}  # further fields of each request

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable or "", "").strip()

    @property
    def has_usual_address(self) -> bool:
        """Whether it is at the address that its provider's variable gives."""
        return self.address == _usual_address(self.provider)

    @property
    def host(self) -> str:
        return urlsplit(self.address if "://" in self.address else f"//{self.address}").hostname or ""

    @property
    def thinks(self) -> bool:
        """Whether thinking was asked for."""
        return self.thinking not in ("auto", "off")

    @property
    def environment(self) -> dict[str, str | None]:
        """The variables that it is read from, for a process that does not inherit them."""
        names = filter(None, (ADDRESS_VARIABLES[self.provider], self.key_variable))
        return {name: os.environ.get(name) for name in names}


def model_file(spec: str) -> Path | None:
    """The file of `model:FILE.toml`. Any other `model:NAME` is a class in a module called `model`."""
    named = spec.startswith(MODEL_FILE) and spec.lower().endswith(".toml")
    return Path(spec.removeprefix(MODEL_FILE)).expanduser() if named else None


def command_file(spec: str) -> Path:
    """The file of `commands:FILE`."""
    return Path(spec.removeprefix(COMMANDS)).expanduser()


def is_served(spec: str) -> bool:
    """Whether the spec names a model on a server."""
    return spec.startswith(tuple(f"{provider}:" for provider in PROVIDERS)) or model_file(spec) is not None


def load_config(spec: str, **overrides: Any) -> ModelConfig:
    """The model of a served spec, with its address filled in. Overrides that are None are ignored."""
    provider, _, name = spec.partition(":")
    if path := model_file(spec):
        config = read_model_file(path)
    elif name:
        config = ModelConfig.model_validate({"provider": provider, "name": name})
    else:
        raise BadInput(f"Name a model that the server has, as in {provider}:MODEL.")
    changes = {option: value for option, value in overrides.items() if value is not None}
    variable, named_key = ADDRESS_VARIABLES[config.provider], config.key_variable
    source = f"`address` in {path}" if config.address else variable
    # The usual key goes only to the usual address: a file that names another server names its key too.
    if not config.address:
        address = _usual_address(config.provider)
        changes |= {"address": address, "key_variable": named_key or f"{config.provider.upper()}_API_KEY"}
    config = config.model_copy(update=changes)
    _check_address(config, source)
    if not (config.key.isascii() and config.key.isprintable()):
        raise BadInput(f"{config.key_variable} has characters that no key has.")
    if named_key and not config.key:
        raise BadInput(
            f"The environment variable that `key_variable` in {path} names is not set. The file gives the "
            "variable's name, such as OPENAI_API_KEY, and never the key itself."
        )
    if not config.key and config.address == _DEFAULT_ADDRESSES["anthropic"]:
        raise BadInput(f"Set {config.key_variable or f'`key_variable` in {path}'}: Anthropic needs a key.")
    return config


def _usual_address(provider: Provider) -> str:
    address = os.environ.get(ADDRESS_VARIABLES[provider], "").strip() or _DEFAULT_ADDRESSES.get(provider, "")
    # Ollama's client ignores a password.
    return re.sub(r"[^/]*@", "", address, count=1) if provider == "ollama" else address


def read_model_file(path: Path) -> ModelConfig:
    """No message quotes a value, since a key may have been put in the wrong place."""
    config = _parse_model_file(path)
    # In TOML, a line that is added at the end of the file falls into its last table.
    for name in _NOT_EXTRA:
        if name in config.extra:
            raise BadInput(f"{path} has {name} in the wrong place. Move it above [extra].")
    if field := _secret_field(config.extra, "extra"):
        raise BadInput(
            f"{path} has {field}, which runs would record. "
            "Put the key in an environment variable, and name that in `key_variable`."
        )
    return config


def _secret_field(table: Mapping[str, JsonValue], prefix: str) -> str | None:
    """The dotted name of the first field that is named as a key is."""
    for name, value in table.items():
        if isinstance(value, str) and _SECRET_NAME.fullmatch(name):
            return f"{prefix}.{name}"
        if isinstance(value, dict) and (found := _secret_field(value, f"{prefix}.{name}")):
            return found
    return None


def _parse_model_file(path: Path) -> ModelConfig:
    try:
        return ModelConfig.model_validate(tomllib.loads(read_user_text(path, MAX_FILE_BYTES)), strict=True)
    except ValidationError as error:
        mistakes = sorted(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
        raise BadInput(f"{path} has " + " It has ".join(map(_in_words, mistakes[:MISTAKES_SHOWN]))) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not TOML: {error}.") from None


def _in_words(mistake: Mapping[str, Any]) -> str:
    *table, name = mistake["loc"]
    key = ".".join(map(str, mistake["loc"]))
    if mistake["type"] != "extra_forbidden":
        reason = "it is missing" if mistake["type"] == "missing" else mistake["msg"].replace("Input", "it")
        return f"no valid {key}: {reason}."
    if table and name in ModelConfig.model_fields:
        return f"{name} in the wrong place. Move it above [prices]."
    return (
        f"the unknown key {key}. The keys are: {', '.join((Prices if table else ModelConfig).model_fields)}."
    )


def _check_address(config: ModelConfig, source: str) -> None:
    """A run records the address, so it may hold no secret."""
    is_ollama = config.provider == "ollama"
    try:
        url = urlsplit(
            f"http://{config.address}" if is_ollama and "://" not in config.address else config.address
        )
        _ = url.port  # it raises for a bad one
        plain = "@" not in url.netloc and not url.query and re.fullmatch("[!-~]+", config.address)
        if url.scheme in ("http", "https") and (url.hostname or is_ollama) and plain:
            return
    except ValueError:
        pass
    example = {"openai": "http://127.0.0.1:8080/v1"}.get(config.provider) or _DEFAULT_ADDRESSES[
        config.provider
    ]
    raise BadInput(f"Set {source} to your server, as in {example}, with no password or key in it.")
