"""Options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from ..experiments.settings import Clock, Fallback, Feedback, Knowledge, Rules, Settings
from ..planner.llm.config import ThinkingLevel

DEFAULT = Settings()
CLAUSES_HELP = "none, or any of first-ball, duplicates, level-cap and no-items, with commas."

CartridgeArgument = Annotated[
    Path | None,
    Argument(metavar="CARTRIDGE", help="Your cartridge image, or a zip of it. Without it, the bundled game."),
]
Symbols = Annotated[
    Path | None, Option(metavar="FILE", help="A hack's symbol file. By default, the .sym beside its image.")
]
RunArgument = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
MovedCartridge = Annotated[
    Path | None, Option(metavar="FILE", help="The run's cartridge image, if it has moved.")
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object, alone on stdout.")]
Planner = Annotated[
    str,
    Option(
        metavar="SPEC",
        help="Who chooses subgoals: explorer, walkthrough, random, hints, ollama:MODEL (at OLLAMA_HOST), "
        "openai:MODEL (at OPENAI_BASE_URL), anthropic:MODEL, model:FILE.toml, replay:RUN or MODULE:CLASS.",
    ),
]
PlannerTimeout = Annotated[float, Option(metavar="SECONDS", help="The limit for one model call.")]
FALLBACK_HELP = "Who decides when a model gives no usable reply. With none, the run stops."
Temperature = Annotated[
    float | None, Option(metavar="T", help="The sampling temperature. By default, what suits the model.")
]
Thinking = Annotated[ThinkingLevel | None, Option(help="How much the model thinks before it answers.")]
ReplyTokens = Annotated[
    int | None, Option(metavar="N", help="The limit for one reply, thinking included. By default, ample.")
]
Advisor = Annotated[
    str | None, Option(metavar="SPEC", help="A second planner, asked when the first gets nowhere.")
]
Screenshots = Annotated[bool, Option("--screenshots", help="Show the screen to a model with vision.")]
Prompts = Annotated[Path | None, Option(metavar="DIR", help="Your own prompt files.")]
PromptTokens = Annotated[
    int, Option(metavar="N", help="The prompt's budget: 600 suits small models, 2000 large ones.")
]
Executor = Annotated[str, Option(metavar="SPEC", help="Who walks: learned, astar, random or a policy file.")]
State = Annotated[Path | None, Option(metavar="FILE", help="Start from a PyBoy state or a battery save.")]
Watched = Annotated[bool, Option("--watch", help="Serve the console for this run, and print its links.")]
Port = Annotated[int, Option(metavar="N", help="The console's port on loopback; 0 takes a free one.")]
PublicUrl = Annotated[
    str | None, Option(metavar="URL", help="Admit your tunnel to the console at this address, read-only.")
]
Speed = Annotated[
    str, Option(metavar="TIMES|max", help="The speed at which a watched run starts; 1 is a real console's.")
]


def with_settings(act: Callable[..., None]) -> Callable[..., None]:
    """A command that takes every option of a playthrough and hands them to `act`.

    `act` takes the settings, the folder and --json, and then any options of its own, by keyword only.
    """

    def command(
        context: Context,
        cartridge: CartridgeArgument = None,
        symbols: Symbols = None,
        planner: Planner = DEFAULT.planner,
        planner_timeout: PlannerTimeout = DEFAULT.planner_timeout,
        planner_fallback: Annotated[Fallback, Option(help=FALLBACK_HELP)] = DEFAULT.planner_fallback,
        temperature: Temperature = None,
        thinking: Thinking = None,
        reply_tokens: ReplyTokens = None,
        knowledge: Annotated[
            Knowledge,
            Option(help="What the planner is told: the backbone, only what it sees, or also a guide."),
        ] = DEFAULT.knowledge,
        guide: Annotated[
            Path | None, Option(metavar="DIR", help="Your own .txt and .md notes, for --knowledge guide.")
        ] = None,
        memory: Annotated[
            Path | None, Option(metavar="FILE", help="A knowledge graph that is kept across runs.")
        ] = None,
        advisor: Advisor = None,
        advisor_calls: Annotated[
            int, Option(metavar="N", help="How often the advisor may be asked.")
        ] = DEFAULT.advisor_calls,
        prompts: Prompts = None,
        prompt_tokens: PromptTokens = DEFAULT.prompt_tokens,
        screenshots: Screenshots = DEFAULT.screenshots,
        max_calls: Annotated[int | None, Option(metavar="N", help="End the run after N model calls.")] = None,
        max_tokens: Annotated[int | None, Option(metavar="N", help="End the run after N tokens.")] = None,
        executor: Executor = DEFAULT.executor,
        no_fallback: Annotated[
            bool, Option("--no-fallback", help="A* never takes over from the policy.")
        ] = DEFAULT.no_fallback,
        battle: Annotated[
            str, Option(metavar="SPEC", help="Who fights: rules, learned, model, random or a policy file.")
        ] = DEFAULT.battle,
        no_reflexes: Annotated[
            bool, Option("--no-reflexes", help="Text, battles, questions and menus get blind presses.")
        ] = DEFAULT.no_reflexes,
        feedback: Annotated[
            Feedback, Option(help="What the planner learns of an outcome; status is success or failure.")
        ] = DEFAULT.feedback,
        no_journal: Annotated[
            bool, Option("--no-journal", help="The planner remembers nothing that it tried, saw or heard.")
        ] = DEFAULT.no_journal,
        no_intentions: Annotated[
            bool, Option("--no-intentions", help="The planner commits to nothing.")
        ] = DEFAULT.no_intentions,
        no_ladder: Annotated[
            bool, Option("--no-ladder", help="A planner that gets nowhere gets no help.")
        ] = DEFAULT.no_ladder,
        clock: Annotated[
            Clock,
            Option(
                help="fast is unpaced and charges the planner's latency in frames; realtime runs "
                "59.73 frames a second; under pause the game waits for the planner."
            ),
        ] = DEFAULT.clock,
        latency: Annotated[
            str, Option(metavar="measured|FRAMES", help="How late a plan lands. A number makes runs repeat.")
        ] = str(DEFAULT.latency),
        rules: Annotated[Rules, Option(help="The rules to play by.")] = DEFAULT.rules,
        clauses: Annotated[
            str, Option(metavar="LIST", help=f"For --rules nuzlocke. {CLAUSES_HELP}")
        ] = DEFAULT.clauses,
        until: Annotated[
            str, Option(metavar="GOAL", help="champion, starter, or badge-1 to badge-8.")
        ] = DEFAULT.until,
        seed: Annotated[
            int, Option(metavar="N", help="Picks the bundled game's world, the starter and the luck.")
        ] = DEFAULT.seed,
        max_frames: Annotated[
            int, Option(metavar="N", help="The budget. An hour of game time is about 215000 frames.")
        ] = DEFAULT.max_frames,
        state: State = None,
        wrong_plans: Annotated[
            float, Option(metavar="RATE", help="A fault: this share of plans is swapped for another option.")
        ] = DEFAULT.wrong_plans,
        hopeless_plans: Annotated[
            float,
            Option(metavar="RATE", help="A fault: this share of plans is swapped for a hopeless fight."),
        ] = DEFAULT.hopeless_plans,
        lose_plans: Annotated[
            float, Option(metavar="RATE", help="A fault: the tree gets its last plan again, not the new one.")
        ] = DEFAULT.lose_plans,
        fail_subgoals: Annotated[
            float, Option(metavar="RATE", help="A fault: for this share of subgoals the player cannot move.")
        ] = DEFAULT.fail_subgoals,
        drop_presses: Annotated[
            float, Option(metavar="RATE", help="A fault: this share of presses never reaches the console.")
        ] = DEFAULT.drop_presses,
        out: Annotated[Path | None, Option(metavar="DIR", help="A new or empty folder for the run.")] = None,
        as_json: Json = False,
        **own: Any,
    ) -> None:
        settings = Settings.parse(**{name: context.params[name] for name in Settings.model_fields})
        act(settings, out, as_json, **own)

    *shared, _ = inspect.signature(command).parameters.values()
    own = [one for one in inspect.signature(act).parameters.values() if one.kind is one.KEYWORD_ONLY]
    command.__dict__["__signature__"] = inspect.Signature([*shared, *own])
    command.__annotations__ = {one.name: one.annotation for one in (*shared, *own)}
    command.__name__, command.__doc__ = act.__name__, act.__doc__
    return command
