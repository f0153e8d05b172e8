"""Options that several commands share. Those of a run are made from the fields of `Settings`."""

import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from typer import Argument, Option
from typer.core import TyperCommand

from ..experiments.settings import Settings
from ..planner.config import Help, HelpGroup

Command = Callable[..., None]
DEFAULT = Settings()
CONSOLE = "Web console"


def _parameter_info(name: str, grouped: bool = False) -> Any:
    """Typer's description of a field of `Settings`."""
    field = Settings.model_fields[name]
    shown = next(one for one in field.metadata if isinstance(one, Help))
    if name == "cartridge":
        return Argument(metavar=shown.metavar, help=shown.text)
    flag = f"--{name.replace('_', '-')}"
    return Option(
        flag, metavar=shown.metavar, help=shown.text, rich_help_panel=shown.group if grouped else None
    )


CartridgeArgument = Annotated[Path | None, _parameter_info("cartridge")]
Symbols = Annotated[Path | None, _parameter_info("symbols")]
State = Annotated[Path | None, _parameter_info("state")]
RunArgument = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="A new or empty folder for the run.")]
MovedCartridge = Annotated[
    Path | None, Option(metavar="FILE", help="The run's cartridge image, if it has moved.")
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object, alone on stdout.")]
ShowChoices = Annotated[
    bool, Option("--show-choices", help="Print each subgoal as it is chosen, with the reason.")
]
Watched = Annotated[
    bool,
    Option("--watch", help="Serve the console for this run, and print its links.", rich_help_panel=CONSOLE),
]
Port = Annotated[
    int,
    Option(metavar="N", help="The console's port on loopback; 0 takes a free one.", rich_help_panel=CONSOLE),
]
PublicUrl = Annotated[
    str | None,
    Option(
        metavar="URL",
        help="The address of your own tunnel, through which others may watch read-only.",
        rich_help_panel=CONSOLE,
    ),
]
Speed = Annotated[
    str,
    Option(
        metavar="TIMES|max",
        help="The speed at which a watched run starts; 1 is a real Game Boy's.",
        rich_help_panel=CONSOLE,
    ),
]


class GroupedCommand(TyperCommand):
    """A command whose `--help` lists the options under the headings of their layers."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[Any]] = {
            name: [] for name in ("Arguments", *HelpGroup, CONSOLE, "Other options")
        }
        for parameter in self.get_params(ctx):
            usual = "Arguments" if parameter.param_type_name == "argument" else "Other options"
            if row := parameter.get_help_record(ctx):
                groups[getattr(parameter, "rich_help_panel", None) or usual].append(row)
        for heading, rows in groups.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Gives a command these options of a run, or all of them. Its first parameter gets them as `Settings`."""
    return _with_options(names or Settings.model_fields, lambda given: Settings.parse(**given), True)


def with_changes(*names: str) -> Callable[[Command], Command]:
    """Gives a command these options without defaults. Its first parameter gets a dict of those given."""
    return _with_options(names, lambda given: given, False)


def _with_options(
    names: Iterable[str], collect: Callable[[dict[str, Any]], object], with_defaults: bool
) -> Callable[[Command], Command]:
    derived = [_parameter(name, with_defaults) for name in names]

    def decorate(act: Command) -> Command:
        def command(**values: Any) -> None:
            given = {one.name: value for one in derived if (value := values.pop(one.name)) is not None}
            act(collect(given), **values)

        _, *own = inspect.signature(act).parameters.values()
        parameters = [*derived, *(one.replace(kind=one.KEYWORD_ONLY) for one in own)]
        command.__dict__["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {one.name: one.annotation for one in parameters}
        command.__name__, command.__doc__ = act.__name__, act.__doc__
        return command

    return decorate


def _parameter(name: str, with_default: bool) -> inspect.Parameter:
    field = Settings.model_fields[name]
    # The default battler depends on --rules.
    default = field.default if with_default and field.default != () and name != "battle" else None
    annotation = Annotated[_command_line_type(field.annotation), _parameter_info(name, grouped=True)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _command_line_type(annotation: Any) -> Any:
    """The nearest type that Typer can parse. `Settings` checks the rest."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _command_line_type(arguments[0])
    if origin in (Union, UnionType):
        first, *others = (one for one in arguments if one is not NoneType)
        return str if others else _command_line_type(first)
    return list[str] if origin is tuple else annotation
