"""The served models that a run's settings name."""

from collections.abc import Callable
from dataclasses import fields

from ..planner.llm.config import ModelConfig, is_served
from ..planner.llm.pool import ModelOptions, ModelPool
from .settings import FLAT, Settings


def model_options(settings: Settings) -> ModelOptions:
    return ModelOptions(**{option.name: getattr(settings, option.name) for option in fields(ModelOptions)})


def served_specs(settings: Settings) -> dict[str, str]:
    """By the option that names each: `planner` or `advisor`."""
    specs = {"planner": settings.planner.removeprefix(FLAT), "advisor": settings.advisor or ""}
    return {option: spec for option, spec in specs.items() if is_served(spec)}


def model_configs(settings: Settings) -> dict[str, ModelConfig]:
    """By option. It reads model files and the environment, and connects to nothing."""
    options = model_options(settings)
    return {option: options.config(spec) for option, spec in served_specs(settings).items()}


def check_models(settings: Settings, interrupted: Callable[[], bool] = lambda: False) -> list[str]:
    """Makes one call to each, of the kind that the run will make. Raises BadInput with the server's words."""
    models = ModelPool(model_options(settings))
    for spec in served_specs(settings).values():
        models.client(spec)
    return models.check(interrupted)
