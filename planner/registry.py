"""From the options of a run to a director with its planners."""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from ..bridge.events import Recorder
from ..bridge.feedback import Feedback
from ..bridge.game import Game
from ..bridge.io.errors import BadInput
from ..bridge.layers import Surveyor
from ..bridge.mailbox import Clock, Mailbox
from .base import Briefing, Knowledge, Planner
from .llm.battle_planner import LLMBattlePlanner
from .llm.menu_planner import LLMMenuPlanner
from .llm.pool import ModelOptions, ModelPool
from .llm.prompting.prompt import Prompter
from .llm.prompting.templates import Templates
from .memory.guide import Guide
from .runtime.features import PlanFault, PlannerFeatures
from .runtime.runner import PlannerRunner, Planners
from .scripted.explorer import Explorer
from .scripted.hints import HintsPlanner
from .scripted.random_planner import RandomPlanner
from .scripted.scout import Scout

BUILT_IN = ("explorer", "walkthrough", "random", "hints")
_METHODS = ("decide", "observe", "state", "restore")

Choice = TypeVar("Choice", bound=StrEnum)


@dataclass(frozen=True)
class PlannerOptions(ModelOptions):
    """Named as the options of `tallgrass play`."""

    planner: str = "explorer"
    knowledge: str = Knowledge.BACKBONE
    guide: Path | None = None
    memory: Path | None = None
    advisor: str | None = None
    advisor_calls: int = 20
    prompts: Path | None = None
    battle: str = "rules"
    feedback: str = Feedback.FULL
    no_journal: bool = False
    no_intentions: bool = False
    no_ladder: bool = False
    clock: str = Clock.FAST
    latency: int | str | None = None  # frames, or "measured" or None
    seed: int = 0


class PlannerFactory:
    """Makes any planner but `walkthrough`, the only one that is given the route."""

    def __init__(self, options: PlannerOptions) -> None:
        self.models, self._options = ModelPool(options), options
        self._prompter = Prompter(options.prompt_tokens, Templates(options.prompts))

    def create(self, spec: str, briefing: Briefing, advising: bool = False) -> Planner:
        if spec == "explorer":
            return Explorer(briefing)
        if spec == "random":
            return RandomPlanner(briefing)
        if spec == "hints":
            return HintsPlanner(briefing)
        if spec == "walkthrough":
            raise BadInput("walkthrough knows the route, so it can only be the --planner of a playthrough.")
        if client := self.models.client(spec):
            return LLMMenuPlanner(briefing, self.models, client, self._prompter, advising)
        return _planner_class(spec)(briefing)

    def battle_planner(self, briefing: Briefing, mailbox: Mailbox[Any], record: Recorder) -> LLMBattlePlanner:
        """With the planner's model, or else the advisor's."""
        for spec in (self._options.planner, self._options.advisor):
            if spec and (client := self.models.client(spec)):
                return LLMBattlePlanner(
                    briefing, self.models, client, self._prompter.templates, mailbox, record
                )
        raise BadInput("--battle model needs a model as the --planner or the --advisor.")


def make_planner_runner(
    game: Game,
    surveyor: Surveyor,
    record: Recorder,
    *,
    notes: str = "",
    interrupted: Callable[[], bool] = lambda: False,
    screen: Callable[[], bytes] | None = None,
    tamper: PlanFault | None = None,
    **given: Any,
) -> PlannerRunner:
    """`given` are fields of PlannerOptions, and `notes` is the guide that comes with the game.

    Once `interrupted` is true, `attend` stops waiting for a model.
    """
    options = PlannerOptions(**given)
    knowledge = _one_of(Knowledge, options.knowledge)
    if options.guide and knowledge is not Knowledge.GUIDE:
        raise BadInput("--guide needs --knowledge guide.")
    if options.no_ladder and options.advisor:
        raise BadInput("The advisor is a rung of the ladder, so --advisor cannot go with --no-ladder.")
    if options.no_journal and options.memory:
        raise BadInput("A memory is read through the journal, so --memory cannot go with --no-journal.")
    guide = Guide(notes, options.guide) if knowledge is Knowledge.GUIDE else None
    briefing, factory = Briefing.of(game, knowledge, options.seed, guide), PlannerFactory(options)
    if options.planner == "walkthrough":
        from .scripted.walkthrough import WalkthroughPlanner

        planner: Planner = WalkthroughPlanner(briefing, game.story.route)
        fallback = Scout(briefing)  # lessons and stock are the walkthrough's own business
    else:
        planner, fallback = factory.create(options.planner, briefing), Explorer(briefing)
    advisor = factory.create(options.advisor, briefing, advising=True) if options.advisor else None
    models = factory.models
    falls_back = models.may_fall_back or not isinstance(planner, LLMMenuPlanner)
    timing = (
        _one_of(Clock, options.clock),
        _frames(options.latency),
        interrupted,
        lambda: models.outage.seconds,
    )
    battle_planner = (
        factory.battle_planner(briefing, Mailbox(*timing), record) if options.battle == "model" else None
    )
    return PlannerRunner(
        game,
        surveyor,
        record,
        briefing=briefing,
        planners=Planners(planner, fallback, advisor, options.advisor_calls, battle_planner, falls_back),
        mailbox=Mailbox(*timing),
        models=models,
        features=PlannerFeatures(
            feedback=_one_of(Feedback, options.feedback),
            journal=not options.no_journal,
            intentions=not options.no_intentions,
            ladder=not options.no_ladder,
            screen=screen if options.screenshots else None,
            tamper=tamper,
        ),
        memory=options.memory,
    )


def check_planner(spec: str, options: ModelOptions | None = None) -> str:
    """Says in words that the planner can be used, or raises BadInput. A served model is called once."""
    if spec in BUILT_IN:
        return f"{spec} needs no model"
    models = ModelPool(options or ModelOptions())
    if client := models.client(spec):
        return next(iter(models.check()), f"the {client.label} is ready")
    _planner_class(spec)
    return f"{spec} can be loaded"


def _planner_class(spec: str) -> Any:
    if ":" not in spec:
        raise BadInput(
            f"There is no planner {spec!r}. Use {', '.join(BUILT_IN)}, "
            "ollama:MODEL, openai:MODEL, anthropic:MODEL, model:FILE.toml, replay:RUN or MODULE:CLASS."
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
