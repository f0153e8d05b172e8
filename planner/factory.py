"""From the options of a run to a director with its planners."""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from ..bridge.errors import BadInput
from ..bridge.events import Recorder
from ..bridge.game import Game
from ..bridge.layers import Surveyor
from ..bridge.mailbox import Clock, Mailbox
from .aids import Aids, Tamper
from .base import Briefing, Knowledge, Planner
from .chat import ChatBackend
from .consultant import ATTEMPTS, Consultant
from .director import Director, Staff
from .explorer import Explorer
from .feedback import Feedback
from .guide import Guide
from .meter import Meter
from .model_planner import PONDER_TOKENS, ModelPlanner
from .prompt import DEFAULT_TOKENS, PONDER_TIMES, Prompter
from .random_planner import RandomPlanner
from .replay_backend import ReplayBackend
from .scout import Scout
from .tactician import Tactician
from .templates import Templates

BUILT_IN = ("explorer", "walkthrough", "random")
LEAST_CONTEXT = 4096  # tokens
_METHODS = ("decide", "observe", "state", "restore")

Choice = TypeVar("Choice", bound=StrEnum)


@dataclass(frozen=True)
class PlannerOptions:
    """Named as the options of `tallgrass play`."""

    planner: str = "explorer"
    planner_timeout: float = 120.0  # seconds: the first call also loads the model
    knowledge: str = Knowledge.BACKBONE
    guide: Path | None = None
    memory: Path | None = None
    advisor: str | None = None
    advisor_calls: int = 20
    prompts: Path | None = None
    prompt_tokens: int = DEFAULT_TOKENS
    screenshots: bool = False
    max_calls: int | None = None
    max_tokens: int | None = None
    battle: str = "rules"
    feedback: str = Feedback.FULL
    no_journal: bool = False
    no_intentions: bool = False
    no_ladder: bool = False
    clock: str = Clock.FAST
    latency: int | str | None = None  # frames, or "measured" or None
    seed: int = 0


class Recruiter:
    """Makes any planner but `walkthrough`, the only one that is given the route."""

    def __init__(self, options: PlannerOptions) -> None:
        self.meter, self._options = Meter(options.max_calls, options.max_tokens), options
        self._prompter = Prompter(options.prompt_tokens, Templates(options.prompts))
        self._backends: dict[str, ChatBackend | None] = {}

    def hire(self, spec: str, briefing: Briefing, advising: bool = False) -> Planner:
        if spec == "explorer":
            return Explorer(briefing)
        if spec == "random":
            return RandomPlanner(briefing)
        if spec == "walkthrough":
            raise BadInput("walkthrough knows the route, so it can only be the --planner of a playthrough.")
        if consultant := self._consultant(spec, 1 if advising else ATTEMPTS):
            return ModelPlanner(briefing, consultant, self._prompter, advising)
        return _planner_class(spec)(briefing)

    def tactician(self, briefing: Briefing, mailbox: Mailbox[Any], record: Recorder) -> Tactician:
        """With the planner's model, or else the advisor's."""
        for spec in (self._options.planner, self._options.advisor):
            if spec and (consultant := self._consultant(spec, ATTEMPTS)):
                return Tactician(briefing, consultant, self._prompter.templates, mailbox, record)
        raise BadInput("--battle model needs a model as the --planner or the --advisor.")

    def check_vision(self) -> None:
        """Call it once all are hired. A user's own class may look at the screen too."""
        for backend in filter(None, self._backends.values()):
            if not backend.sees:
                raise BadInput(f"--screenshots needs a model with vision, and {backend.model} has none.")

    def _consultant(self, spec: str, attempts: int) -> Consultant | None:
        if spec not in self._backends:
            # Twice the longest prompt, since tokens are only estimated.
            context = 2 * PONDER_TIMES * self._options.prompt_tokens + PONDER_TOKENS
            self._backends[spec] = make_backend(spec, max(LEAST_CONTEXT, context))
        backend = self._backends[spec]
        return Consultant(backend, self.meter, self._options.planner_timeout, attempts) if backend else None


def make_director(
    game: Game,
    surveyor: Surveyor,
    record: Recorder,
    *,
    notes: str = "",
    interrupted: Callable[[], bool] = lambda: False,
    screen: Callable[[], bytes] | None = None,
    tamper: Tamper | None = None,
    **given: Any,
) -> Director:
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
    briefing, recruiter = Briefing.of(game, knowledge, options.seed, guide), Recruiter(options)
    if options.planner == "walkthrough":
        from .walkthrough import WalkthroughPlanner

        planner: Planner = WalkthroughPlanner(briefing, game.story.route)
        fallback = Scout(briefing)  # lessons and stock are the walkthrough's own business
    else:
        planner, fallback = recruiter.hire(options.planner, briefing), Explorer(briefing)
    advisor = recruiter.hire(options.advisor, briefing, advising=True) if options.advisor else None
    if options.screenshots:
        recruiter.check_vision()
    timing = _one_of(Clock, options.clock), _frames(options.latency), interrupted
    tactician = recruiter.tactician(briefing, Mailbox(*timing), record) if options.battle == "model" else None
    return Director(
        game,
        surveyor,
        record,
        briefing=briefing,
        staff=Staff(planner, fallback, advisor, options.advisor_calls, tactician),
        mailbox=Mailbox(*timing),
        meter=recruiter.meter,
        aids=Aids(
            feedback=_one_of(Feedback, options.feedback),
            journal=not options.no_journal,
            intentions=not options.no_intentions,
            ladder=not options.no_ladder,
            screen=screen if options.screenshots else None,
            tamper=tamper,
        ),
        memory=options.memory,
    )


def check_planner(spec: str) -> str:
    """Says in words that the planner can be used, or raises BadInput with the remedy."""
    if spec in BUILT_IN:
        return f"{spec} needs no model"
    if backend := make_backend(spec, LEAST_CONTEXT):
        return f"{spec.partition(':')[0]} is ready, with {backend.model}"
    _planner_class(spec)
    return f"{spec} can be loaded"


def make_backend(spec: str, context_tokens: int) -> ChatBackend | None:
    """The clients are slow to import, and few runs need them."""
    match spec.partition(":"):
        case "ollama" | "openai" as service, _, "":
            raise BadInput(f"Name a model that the server has, as in {service}:smollm2.")
        case "ollama", _, model:
            from .ollama_backend import OllamaBackend

            return OllamaBackend(model, context_tokens)
        case "openai", _, model:
            from .openai_backend import OpenAIBackend

            return OpenAIBackend(model)
        case "replay", _, run:
            return ReplayBackend(Path(run).expanduser())
        case _:
            return None


def _planner_class(spec: str) -> Any:
    if ":" not in spec:
        raise BadInput(
            f"There is no planner {spec!r}. Use {', '.join(BUILT_IN)}, "
            "ollama:MODEL, openai:MODEL, replay:RUN or MODULE:CLASS."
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
