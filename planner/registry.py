"""Makes planners from their specs, and the `PlannerRunner` of a run from its options."""

import inspect
import re
from collections.abc import Awaitable, Callable
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..bridge.events import Recorder
from ..bridge.game import Game
from ..bridge.io.errors import BadInput
from ..bridge.io.user_code import CLASS_SPEC, load_class
from ..bridge.layers import Surveyor
from ..bridge.mailbox import Clock, Mailbox
from ..bridge.outcomes import Feedback
from ..bridge.subgoals import BuiltInSubgoal, CustomSubgoal
from .base import Briefing, Decision, Knowledge, Plan, Planner, Situation
from .config import ModelOptions, PlannerOptions
from .knowledge import load_guide
from .llm.battle_planner import LLMBattlePlanner
from .llm.config import COMMANDS, PROVIDERS, REPLAY, command_file, is_served
from .llm.context import LEAST_ROOM, ContextWindow
from .llm.menu_planner import LLMMenuPlanner
from .llm.model_planner import LLMPlanner
from .llm.pool import ModelPool
from .llm.prompting.prompt import Prompter
from .llm.prompting.templates import Templates
from .llm.tool_planner import LLMToolPlanner
from .local.prompt import LocalPrompter
from .local.spec import LOCAL, is_local
from .options import OptionSource
from .runtime.features import PlanFault, PlannerFeatures
from .runtime.runner import PlannerRunner, Planners
from .scripted.command_file import CommandFilePlanner, read_commands
from .scripted.explorer import Explorer
from .scripted.hints import HintsPlanner
from .scripted.random_planner import RandomPlanner
from .scripted.recorded import RecordedPlanner, recorded_planner, was_local
from .tools.client_planner import MCP, ClientPlanner

BUILT_IN = ("explorer", "walkthrough", "random", "hints")
_PREFIXES = (*PROVIDERS, LOCAL)
_METHODS = ("decide", "observe", "state", "restore")
_SUBGOALS = BuiltInSubgoal | CustomSubgoal


class UserPlanner:
    """A user's `MODULE:CLASS` as a planner, with each of its decisions checked."""

    def __init__(self, spec: str, briefing: Briefing) -> None:
        self._spec, self._planner = spec, _planner_class(spec)(briefing)
        self.observe = self._planner.observe
        self.state, self.restore = self._planner.state, self._planner.restore

    @property
    def plans_ahead(self) -> bool:
        return getattr(self._planner, "plans_ahead", False)

    def decide(self, situation: Situation) -> Decision | Plan | Awaitable[Decision | Plan | None] | None:
        answer = self._planner.decide(situation)
        return self._checked_later(answer) if inspect.isawaitable(answer) else self._checked(answer)

    async def _checked_later(self, answer: Awaitable[object]) -> Decision | Plan | None:
        return self._checked(await answer)

    def _checked(self, answer: object) -> Decision | Plan | None:
        if answer is None or isinstance(answer, Plan):
            return answer
        if isinstance(answer, Decision) and isinstance(answer.subgoal, _SUBGOALS):
            return answer
        raise TypeError(
            f"The planner {self._spec} returned {answer!r:.80}. "
            "It must return Decision(subgoal, reason), Plan(commands=...) or None."
        )


class PlannerFactory:
    """Makes planners from their specs. It is never given the route, so it cannot make `walkthrough`."""

    def __init__(self, options: PlannerOptions) -> None:
        self.models, self._options = ModelPool(options), options
        self._prompter = Prompter(options.prompt_tokens, Templates(options.prompts))

    def create(self, spec: str, briefing: Briefing, advising: bool = False) -> Planner:
        """A model that is `advising` gets the menu, and any other gets what `--interface` says."""
        if spec == "explorer":
            return Explorer(briefing)
        if spec == "random":
            return RandomPlanner(briefing)
        if spec == "hints":
            return HintsPlanner(briefing)
        if spec == "walkthrough":
            raise BadInput("walkthrough knows the route, so it can only be the --planner of a playthrough.")
        if spec == MCP or spec.startswith(COMMANDS):
            if advising:
                raise BadInput(f"{spec} can only be the --planner.")
            return ClientPlanner() if spec == MCP else CommandFilePlanner(briefing, command_file(spec))
        has_local_prompts = is_local(spec)
        if has_local_prompts and briefing.guide and not advising:
            raise BadInput(f"The planner {spec} is shown no guide. Give another --knowledge.")
        if spec.startswith(REPLAY):
            run = Path(spec.removeprefix(REPLAY)).expanduser()
            if recorded := recorded_planner(run, briefing, self.models.may_fall_back):
                return recorded
            has_local_prompts = was_local(run, "advisor" if advising else "planner")
        client = self.models.client(spec) if advising else self.models.planner_client(spec)
        if client is None:
            return UserPlanner(spec, briefing)
        prompter = LocalPrompter(self._prompter.templates) if has_local_prompts else self._prompter
        with_menu = LLMMenuPlanner(briefing, self.models, client, prompter, advising)
        if advising or has_local_prompts:
            return with_menu
        system = self._prompter.templates.fill("tools.txt", {"goal": briefing.goal})
        window = ContextWindow(system, self._options.context_tokens)
        if window.room < LEAST_ROOM and self.models.interface != "menu":
            raise BadInput(
                "tools.txt leaves too little of the context. Shorten it, or raise --context-tokens."
            )
        with_tools = LLMToolPlanner(briefing, self.models, client, window, not self._options.no_journal)
        return LLMPlanner(self.models, with_tools, with_menu)

    def battle_planner(self, briefing: Briefing, mailbox: Mailbox[Any], record: Recorder) -> LLMBattlePlanner:
        """The chooser of attacks for `--battle model`. It uses the planner's model, or else the advisor's."""
        for spec in (self._options.planner, self._options.advisor):
            if spec and not is_local(spec) and (client := self.models.client(spec)):
                return LLMBattlePlanner(
                    briefing, self.models, client, self._prompter.templates, mailbox, record
                )
        raise BadInput("--battle model needs a served model as the --planner or the --advisor.")


def make_planner_runner(
    game: Game,
    surveyor: Surveyor,
    record: Recorder,
    options: PlannerOptions,
    *,
    notes: str = "",
    interrupted: Callable[[], bool] = lambda: False,
    screen: Callable[[], bytes] | None = None,
    tamper: PlanFault | None = None,
    option_sources: tuple[OptionSource, ...] = (),
    make_planner: Callable[[Briefing], Planner] | None = None,
) -> PlannerRunner:
    """The planner's layer for one run. Raises BadInput for options that cannot go together.

    `notes` is the guide that comes with the game. Once `interrupted` is true, no model is waited for.
    `make_planner` takes the place of `options.planner`.
    """
    knowledge = Knowledge(options.knowledge)
    if options.no_ladder and options.advisor:
        raise BadInput("The advisor is a rung of the ladder, so --advisor cannot go with --no-ladder.")
    if options.no_journal and options.memory:
        raise BadInput("A memory is read through the journal, so --memory cannot go with --no-journal.")
    guide = load_guide(knowledge, notes, options.guide)
    briefing = Briefing.of(game, knowledge, options.seed, guide, option_sources=option_sources)
    factory = PlannerFactory(options)
    if make_planner:
        planner = make_planner(briefing)
    elif options.planner == "walkthrough":
        from .scripted.walkthrough import WalkthroughPlanner

        planner = WalkthroughPlanner(briefing, game.story.route)
    else:
        planner = factory.create(options.planner, briefing)
    fallback = Explorer(briefing)
    advisor = factory.create(options.advisor, briefing, advising=True) if options.advisor else None
    models = factory.models
    falls_back = models.may_fall_back or not isinstance(
        planner, LLMPlanner | LLMMenuPlanner | RecordedPlanner
    )
    timing = (
        Clock(options.clock),
        None if options.latency == "measured" else options.latency,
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
            feedback=Feedback(options.feedback),
            journal=not options.no_journal,
            intentions=not options.no_intentions,
            ladder=not options.no_ladder,
            prefetch=not options.no_prefetch,
            screen=screen if options.screenshots else None,
            tamper=tamper,
        ),
        memory=options.memory,
    )


def check_planner(spec: str, options: ModelOptions | None = None) -> str:
    """Says in words that the planner can be used, or raises BadInput. A served model is called."""
    if spec in BUILT_IN:
        return f"{spec} needs no model"
    if spec.startswith(COMMANDS):
        return f"{len(read_commands(command_file(spec))):,} commands can be read"
    if spec == MCP:
        raise BadInput("The planner of `tallgrass mcp` is its client, which cannot be checked.")
    models = ModelPool(options or ModelOptions())
    if client := models.planner_client(spec):
        return next(
            iter(models.check()),
            f"{spec} scores a menu" if is_local(spec) else f"the {client.label} is ready",
        )
    _planner_class(spec)
    return f"{spec} can be loaded"


def is_planner_class(spec: str) -> bool:
    """Whether the spec is a user's `MODULE:CLASS`. A model's spec, misspelt or not, looks alike."""
    is_model = is_served(spec) or is_local(spec)
    if is_model or spec.startswith((REPLAY, COMMANDS)) or not CLASS_SPEC.fullmatch(spec):
        return False
    package = re.split("[.:]", spec)[0]
    is_misspelt = get_close_matches(package.lower(), _PREFIXES, cutoff=0.8) and not find_spec(package)
    return not (is_misspelt or spec.endswith((".txt", ".toml")))


def _planner_class(spec: str) -> Any:
    if not is_planner_class(spec):
        raise BadInput(
            f"There is no planner {spec!r}. Use {', '.join(BUILT_IN)}, local, local:NAME_OR_FOLDER, "
            "ollama:MODEL, openai:MODEL, anthropic:MODEL, model:FILE.toml, commands:FILE, replay:RUN "
            "or MODULE:CLASS."
        )
    found = load_class(spec, "planner", _METHODS)
    try:
        inspect.signature(found).bind("briefing")
    except TypeError:
        raise BadInput(f"The planner {spec} must take one argument, the briefing.") from None
    return found
