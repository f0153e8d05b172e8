"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from ..experiments.settings import Clock, Feedback, Knowledge, Rules, Settings

DEFAULT = Settings()

CartridgeArgument = Annotated[
    Path | None,
    Argument(metavar="CARTRIDGE", help="Your cartridge image, or a zip of it. Without it, the bundled game."),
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
        help="Who chooses subgoals: explorer, walkthrough, random, ollama:MODEL (at OLLAMA_HOST) "
        "or MODULE:CLASS.",
    ),
]
Executor = Annotated[str, Option(metavar="SPEC", help="Who walks: learned, astar, random or a policy file.")]
State = Annotated[Path | None, Option(metavar="FILE", help="Start from a PyBoy state or a battery save.")]


def with_settings(act: Callable[[Settings, Path | None, bool], None]) -> Callable[..., None]:
    """A command that takes every option of a playthrough and hands them to `act`."""

    def command(
        context: Context,
        cartridge: CartridgeArgument = None,
        planner: Planner = DEFAULT.planner,
        planner_timeout: Annotated[
            float, Option(metavar="SECONDS", help="The limit for one model call.")
        ] = DEFAULT.planner_timeout,
        knowledge: Annotated[
            Knowledge, Option(help="What the planner is told: the story's backbone, or only what it sees.")
        ] = DEFAULT.knowledge,
        executor: Executor = DEFAULT.executor,
        no_fallback: Annotated[
            bool, Option("--no-fallback", help="A* never takes over from the policy.")
        ] = DEFAULT.no_fallback,
        battle: Annotated[
            str, Option(metavar="SPEC", help="Who fights: rules, learned, random or a policy file.")
        ] = DEFAULT.battle,
        feedback: Annotated[
            Feedback, Option(help="What the planner learns of an outcome; status is success or failure.")
        ] = DEFAULT.feedback,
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
        out: Annotated[Path | None, Option(metavar="DIR", help="A new or empty folder for the run.")] = None,
        as_json: Json = False,
    ) -> None:
        act(Settings.parse(**{name: context.params[name] for name in Settings.model_fields}), out, as_json)

    command.__name__, command.__doc__ = act.__name__, act.__doc__
    return command
