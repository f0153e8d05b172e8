"""The language models that a run's settings name, and the check that their servers answer."""

from collections.abc import Callable

from ..planner.config import Interface, ModelOptions
from ..planner.llm.config import ModelConfig, is_served
from ..planner.llm.pool import ModelPool
from .settings import FLAT, Settings


def model_options(settings: Settings) -> ModelOptions:
    """Only the options for models, so that two runs can be compared by them."""
    return ModelOptions(**{name: getattr(settings, name) for name in ModelOptions.model_fields})


def served_specs(settings: Settings) -> dict[str, str]:
    """The specs of models on a server, by the option that names each: `planner` or `advisor`."""
    specs = {"planner": settings.planner.removeprefix(FLAT), "advisor": settings.advisor or ""}
    return {option: spec for option, spec in specs.items() if is_served(spec)}


def model_configs(settings: Settings) -> dict[str, ModelConfig]:
    """Each served model's configuration, by option. It reads files and variables, and connects to nothing."""
    return {option: settings.config(spec) for option, spec in served_specs(settings).items()}


def check_models(settings: Settings, interrupted: Callable[[], bool] = lambda: False) -> Interface | None:
    """Calls each served model as the run will, and returns the interface of the planner's model.

    Raises BadInput with the server's words.
    """
    models = ModelPool(settings)
    if is_served(settings.planner):
        models.planner_client(settings.planner)
    for spec in served_specs(settings).values():
        if spec != settings.planner or spec == settings.advisor or settings.battle == "model":
            models.client(spec)
    models.check(interrupted)
    return models.interface
