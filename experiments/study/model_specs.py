"""A study's served models: what tells one from another, and which variables its workers need."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeAlias

from ...planner.llm.config import ADDRESS_VARIABLES, ModelConfig, load_config, model_file, read_model_file
from ..models import served_specs
from ..settings import Settings

Environment: TypeAlias = Mapping[str, str | None]  # None for a variable that is not set


def declared_config(spec: str) -> ModelConfig:
    """The model as a served spec or its file gives it, with nothing from the environment."""
    if path := model_file(spec):
        return read_model_file(path)
    provider, _, name = spec.partition(":")
    return ModelConfig.model_validate({"provider": provider, "name": name})


def model_identity(spec: str) -> str:
    """The settings that decide a model's replies. Its address, key and prices may change in mid-study."""
    placed = {"address", "key_variable", "prices"}
    return declared_config(spec).model_dump_json(exclude=placed, exclude_defaults=True)


def is_left_to_nodes(spec: str) -> bool:
    """Whether this machine names no server for a self-hosted model, so that a cluster's nodes each do."""
    config = declared_config(spec)
    address = config.address or os.environ.get(ADDRESS_VARIABLES[config.provider], "").strip()
    return not address and config.provider != "anthropic"


def worker_environment(settings: Settings, on_cluster: bool = False) -> Environment:
    """This process's addresses and keys for a run's models. A key travels only with its address."""
    variables: dict[str, str | None] = {}
    for spec in served_specs(settings).values():
        if not (on_cluster and is_left_to_nodes(spec)):
            config = load_config(spec)
            unused = declared_config(spec).address and ADDRESS_VARIABLES[config.provider]
            variables |= {name: value for name, value in config.environment.items() if name != unused}
    return variables


@contextmanager
def using_environment(variables: Environment) -> Iterator[None]:
    """Sets the variables, and puts the old ones back: a cluster's process serves other tasks afterwards."""
    before = {name: os.environ.get(name) for name in variables}
    _set(variables)
    try:
        yield
    finally:
        _set(before)


def _set(variables: Environment) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
