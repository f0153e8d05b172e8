"""`Settings`: all the options of a run. The command line and study files derive theirs from its fields.

The planner's options are inherited from `planner/config.py`. To add an option, add a field there or here.
A path also goes in `_absolute`, and an option that only models read in `_MODEL_OPTIONS` of `study/jobs.py`.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from ..bridge.io.user_code import MODULE_NAME, names_class
from ..bridge.nuzlocke.clauses import USUAL_CLAUSES, parse_clauses, spell_clauses
from ..bridge.snapshot import MILESTONES
from ..planner.config import Help, HelpGroup, PlannerOptions
from ..planner.llm.config import COMMANDS, REPLAY, command_file, model_file
from ..planner.local.spec import LOCAL, is_local, local_folder

DEFAULT_MAX_FRAMES = 21_600_000  # about 100 hours of game time
FLAT = "flat:"  # before the spec of a baseline that presses each button itself
WALKERS = ("learned", "pixels", "astar", "random")
BATTLERS = ("learned", "search", "rules", "model", "random")
CLAUSES_HELP = "none, or any of first-ball, duplicates, level-cap and no-items, with commas."

FaultRate = Annotated[float, Field(ge=0, le=1)]
RulesName = Literal["normal", "nuzlocke"]


class Settings(PlannerOptions):
    """Everything that decides a run. The fields are the options of `tallgrass play`, with underscores."""

    cartridge: Annotated[
        Path | None,
        Help(
            HelpGroup.GAME, "Your cartridge image, or a zip of it. Without it, the bundled game.", "CARTRIDGE"
        ),
    ] = None
    symbols: Annotated[
        Path | None,
        Help(HelpGroup.GAME, "A ROM hack's symbol file. By default, the .sym beside its image.", "FILE"),
    ] = None
    state: Annotated[
        Path | None,
        Help(
            HelpGroup.GAME,
            "Start from a PyBoy state, a battery save, or another run: RUN for its end, or RUN@MILESTONE.",
            "FILE",
        ),
    ] = None
    until: Annotated[
        str, Help(HelpGroup.GAME, "Where the run ends: starter, badge-1 to badge-8, or champion.", "GOAL")
    ] = "champion"
    max_frames: Annotated[
        int,
        Field(gt=0),
        Help(HelpGroup.GAME, "End the run after N frames in all. An hour of game time is about 215000.", "N"),
    ] = DEFAULT_MAX_FRAMES
    rules: Annotated[
        RulesName,
        Help(HelpGroup.GAME, "Under nuzlocke, one catch is allowed in each area, and who faints is dead."),
    ] = "normal"
    clauses: Annotated[
        str, Help(HelpGroup.GAME, f"Further rules for --rules nuzlocke: {CLAUSES_HELP}", "LIST")
    ] = USUAL_CLAUSES
    window: Annotated[
        bool,
        Field(exclude=True),  # it decides nothing, so no run or study stores it
        Help(HelpGroup.GAME, "Show the game in a window, at a Game Boy's speed. Hold Space to hurry it."),
    ] = False
    extend: Annotated[
        tuple[str, ...],
        Help(
            HelpGroup.TREE,
            "A module with your own tree nodes or kinds of subgoal. May be repeated.",
            "MODULE",
        ),
    ] = ()
    no_reflexes: Annotated[
        bool, Help(HelpGroup.TREE, "Answer text, battles, questions and menus with random presses.")
    ] = False
    executor: Annotated[
        str,
        Help(
            HelpGroup.EXECUTOR,
            "Who chooses each step: learned (the shipped walker), astar or random. pixels (the shipped "
            "screen-only policy) presses the buttons of most skills. Or a policy file, or your MODULE:CLASS.",
            "SPEC",
        ),
    ] = "learned"
    no_fallback: Annotated[
        bool, Help(HelpGroup.EXECUTOR, "A* and the routines do not take over when the --executor fails.")
    ] = False
    wrong_plans: Annotated[
        FaultRate, Help(HelpGroup.FAULTS, "The planner's choice is swapped for another on its menu.", "RATE")
    ] = 0.0
    hopeless_plans: Annotated[
        FaultRate, Help(HelpGroup.FAULTS, "The planner's choice is swapped for a hopeless fight.", "RATE")
    ] = 0.0
    lose_plans: Annotated[
        FaultRate, Help(HelpGroup.FAULTS, "The tree gets its last subgoal again, not the new one.", "RATE")
    ] = 0.0
    fail_subgoals: Annotated[
        FaultRate, Help(HelpGroup.FAULTS, "The player cannot move for the whole of a subgoal.", "RATE")
    ] = 0.0
    drop_presses: Annotated[
        FaultRate, Help(HelpGroup.FAULTS, "A button press never reaches the game.", "RATE")
    ] = 0.0

    @model_validator(mode="before")
    @classmethod
    def _default_battler(cls, options: Any) -> Any:
        """Where a faint is a death, search's caution is worth its time."""
        careful = isinstance(options, dict) and options.get("rules") == "nuzlocke"
        return {"battle": "search"} | options if careful else options

    @field_validator("cartridge", "symbols", "state", "guide", "memory", "prompts")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        """A run may be resumed from any folder."""
        return path and path.expanduser().absolute()

    @field_validator("planner", "advisor")
    @classmethod
    def _absolute_in_spec(cls, spec: str | None) -> str | None:
        if spec and spec.startswith(REPLAY):
            return f"{REPLAY}{Path(spec.removeprefix(REPLAY)).expanduser().absolute()}"
        if spec and spec.startswith(COMMANDS):
            return f"{COMMANDS}{command_file(spec).absolute()}"
        if spec and spec != LOCAL and is_local(spec) and (folder := local_folder(spec)):
            return f"{LOCAL}:{folder.absolute()}"
        if spec and (path := model_file(spec.removeprefix(FLAT))):
            return f"{FLAT * spec.startswith(FLAT)}model:{path.absolute()}"
        if spec and ":~/" in spec:  # some servers name a model by its path
            return spec.replace(":~/", f":{Path.home()}/", 1)
        return spec

    @field_validator("executor")
    @classmethod
    def _absolute_policy(cls, spec: str) -> str:
        return spec if spec in WALKERS or names_class(spec) else str(Path(spec).expanduser().absolute())

    @field_validator("battle")
    @classmethod
    def _absolute_battle_policy(cls, spec: str) -> str:
        return spec if spec in BATTLERS or names_class(spec) else str(Path(spec).expanduser().absolute())

    @field_validator("extend", mode="before")
    @classmethod
    def _module_names(cls, given: object) -> tuple[str, ...]:
        """A study's `--set` can only give text, so `a,b` and `none` stand for lists."""
        entries = given if isinstance(given, list | tuple) else [given]
        if not all(isinstance(entry, str) for entry in entries):
            raise ValueError("it should be a list of module names")
        names = [name.strip() for entry in entries for name in str(entry).split(",")]
        names = [name for name in names if name not in ("", "none")]
        if not all(MODULE_NAME.fullmatch(name) and not name.endswith(".py") for name in names):
            raise ValueError("it should be a module's name, such as my_nodes for my_nodes.py on PYTHONPATH")
        return tuple(dict.fromkeys(names))

    @field_validator("clauses")
    @classmethod
    def _known_clauses(cls, clauses: str) -> str:
        return spell_clauses(parse_clauses(clauses))

    @field_validator("until")
    @classmethod
    def _milestone(cls, until: str) -> str:
        if until not in MILESTONES:
            raise ValueError(f"it should be one of {', '.join(MILESTONES)}")
        return until
