"""From the options of a run to a director with its planner."""

import inspect
import pkgutil
from collections import deque
from collections.abc import Callable
from enum import StrEnum
from typing import Any, TypeVar

from ..bridge.errors import BadInput
from ..bridge.events import ModelCall, Recorder
from ..bridge.game import Game
from ..bridge.layers import Surveyor
from ..bridge.mailbox import Clock, Mailbox
from .base import Briefing, Knowledge, Planner
from .chat import ChatBackend
from .director import Director
from .explorer import Explorer
from .feedback import Feedback
from .model_planner import ModelPlanner
from .random_planner import RandomPlanner

DEFAULT_TIMEOUT = 120.0  # seconds: the first call also loads the model
BUILT_IN = ("explorer", "walkthrough", "random")
_METHODS = ("decide", "observe", "state", "restore")

Choice = TypeVar("Choice", bound=StrEnum)


def make_director(
    game: Game,
    surveyor: Surveyor,
    record: Recorder,
    *,
    planner: str = "explorer",
    knowledge: str = Knowledge.BACKBONE,
    feedback: str = Feedback.FULL,
    clock: str = Clock.FAST,
    latency: int | str | None = None,
    planner_timeout: float | None = None,
    seed: int = 0,
    interrupted: Callable[[], bool] = lambda: False,
) -> Director:
    """`latency` is frames, or "measured" or None. Once `interrupted` is true, `attend` stops waiting."""
    briefing = Briefing.of(game, _one_of(Knowledge, knowledge), seed)
    calls: deque[ModelCall] = deque()
    if planner == "walkthrough":
        from .walkthrough import WalkthroughPlanner

        chosen: Planner = WalkthroughPlanner(briefing, game.story.route)
    else:
        chosen = make_planner(planner, briefing, calls.append, planner_timeout or DEFAULT_TIMEOUT)
    return Director(
        game,
        surveyor,
        record,
        briefing=briefing,
        planner=chosen,
        fallback=Explorer(briefing),
        mailbox=Mailbox(_one_of(Clock, clock), _frames(latency), interrupted),
        feedback=_one_of(Feedback, feedback),
        calls=calls,
    )


def make_planner(spec: str, briefing: Briefing, log: Callable[[ModelCall], None], timeout: float) -> Planner:
    """Any planner but `walkthrough`, the only one that is given the route."""
    if spec == "explorer":
        return Explorer(briefing)
    if spec == "random":
        return RandomPlanner(briefing)
    if backend := _backend(spec):
        return ModelPlanner(briefing, backend, log, timeout)
    return _planner_class(spec)(briefing)


def check_planner(spec: str) -> str:
    """Says in words that the planner can be used, or raises BadInput with the remedy."""
    if spec in BUILT_IN:
        return f"{spec} needs no model"
    if backend := _backend(spec):
        return f"the server answers and has {backend.model}"
    _planner_class(spec)
    return f"{spec} can be loaded"


def _backend(spec: str) -> ChatBackend | None:
    service, _, model = spec.partition(":")
    if service != "ollama":
        return None
    if not model:
        raise BadInput("Name a model, as in ollama:smollm2. `ollama list` shows those that are installed.")
    from .ollama_backend import OllamaBackend  # slow to import, and few runs need it

    return OllamaBackend(model)


def _planner_class(spec: str) -> Any:
    if ":" not in spec:
        raise BadInput(
            f"There is no planner {spec!r}. Use {', '.join(BUILT_IN)}, ollama:MODEL or MODULE:CLASS."
        )
    try:
        found = pkgutil.resolve_name(spec)
    except Exception as error:  # importing runs the user's code, which may raise anything
        raise BadInput(
            f"The planner {spec} cannot be loaded ({type(error).__name__}: {error}). "
            "Its module must be installed or on PYTHONPATH."
        ) from error
    if not inspect.isclass(found) or not all(callable(getattr(found, name, None)) for name in _METHODS):
        raise BadInput(f"The planner {spec} must be a class with the methods {', '.join(_METHODS)}.")
    try:
        inspect.signature(found).bind("briefing")
    except TypeError:
        raise BadInput(f"The planner {spec} must take one argument, the briefing.") from None
    return found


def _one_of(choices: type[Choice], value: str) -> Choice:
    try:
        return choices(value)
    except ValueError:
        raise BadInput(
            f"--{choices.__name__.lower()} is one of {', '.join(choices)}, not {value!r}."
        ) from None


def _frames(latency: int | str | None) -> int | None:
    if latency is None or latency == "measured":
        return None
    if not str(latency).isdecimal():
        raise BadInput(f"--latency is `measured` or a number of frames, not {latency!r}.")
    return int(latency)
