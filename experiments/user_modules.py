"""The user's own modules that a run's settings name: what `--extend` adds, and which source files play."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from py_trees.behaviour import Behaviour

from ..behavior_trees.blackboard import Blackboard
from ..behavior_trees.extensions import Build, Extension, nearest_kind
from ..bridge.io.errors import BadInput
from ..bridge.io.user_code import in_brief, load_class, load_module, names_class, source_files
from ..bridge.subgoals import CustomSubgoal
from ..planner.options import OptionSource, option_sources_of
from ..planner.registry import is_planner_class
from .settings import FLAT, Settings

_ROLES = {"planner": "planner", "advisor": "planner", "executor": "walker", "battle": "battler"}


@dataclass(frozen=True)
class Additions:
    """What the modules of `--extend` add to the tree and to the planner's options."""

    tree: Extension
    option_sources: tuple[OptionSource, ...]


def load_additions(modules: Sequence[str]) -> Additions:
    """Imports the modules. What one imports from another counts once. Raises BadInput for a faulty one."""
    found, sources, classes = Extension(), list[OptionSource](), list[type[CustomSubgoal]]()
    for name in modules:
        module = load_module(name, f"extension {name}")
        marked, offered = Extension.of(module), option_sources_of(module)
        if not (marked.branches or marked.kinds or offered or _has_extractor(module)):
            raise BadInput(
                f"The extension {name} adds nothing. "
                "Mark a function in it with @branch(...), @subgoal_kind(...) or @option_source."
            )
        found += marked
        sources += offered
        classes += _subgoal_classes(module, with_imported=bool(offered))
    branches, kinds = dict.fromkeys(found.branches), dict.fromkeys(found.kinds)
    names = [kind.subgoal.kind_name() for kind in kinds]
    for name, kind in zip(names, kinds, strict=True):
        if names.count(name) > 1:
            raise BadInput(f"--extend gives two subtrees for the kind of subgoal {name!r}.")
        if kind.subgoal.carried_out is CustomSubgoal.carried_out:
            raise BadInput(
                f"The subgoal {kind.subgoal.__name__} needs its test, carried_out(self, evidence)."
            )
    if bare := next((one for one in classes if nearest_kind(one, kinds) is None), None):
        raise BadInput(
            f"The subgoal {bare.__module__}.{bare.__name__} has no subtree. Mark the function that builds it "
            f"with @subgoal_kind({bare.__name__}), in a module that --extend names."
        )
    tree = Extension(
        tuple(one._replace(build=_checked(one.build)) for one in branches),
        tuple(one._replace(build=_checked(one.build)) for one in kinds),
    )
    return Additions(tree, tuple(dict.fromkeys(sources)))


def _has_extractor(module: ModuleType) -> bool:
    """Whether it has an SB3 feature extractor, for a policy file. Asking by name spares importing torch."""
    classes = filter(inspect.isclass, vars(module).values())
    return any(base.__name__ == "BaseFeaturesExtractor" for one in classes for base in one.__mro__[1:])


def _subgoal_classes(module: ModuleType, with_imported: bool) -> Iterator[type[CustomSubgoal]]:
    """The module's classes of subgoal, less those that are abstract or only the base of others.

    Imported ones count where the module may offer them. Elsewhere it may only be testing for them.
    """
    for one in vars(module).values():
        if inspect.isclass(one) and issubclass(one, CustomSubgoal) and one is not CustomSubgoal:
            is_base = inspect.isabstract(one) or one.__subclasses__()
            if not is_base and (with_imported or one.__module__ == module.__name__):
                yield one


def _checked(build: Build) -> Build:
    """The same function, but its mistakes are BadInput, so that no run starts."""
    name = f"{build.__module__}.{getattr(build, '__name__', build)}"

    def checked(blackboard: Blackboard) -> Behaviour:
        try:
            node = build(blackboard)
        except Exception as error:
            raise BadInput(f"{name} cannot build its subtree ({in_brief(error)}).") from error
        if not isinstance(node, Behaviour):
            raise BadInput(f"{name} must return a node of the tree, and returned {node!r:.80}.")
        return node

    return checked


def class_specs(settings: Settings) -> Iterator[tuple[str, str]]:
    """Each option whose value is a `MODULE:CLASS`, with that value."""
    for option, role in _ROLES.items():
        spec = getattr(settings, option) or ""
        is_class = is_planner_class if role == "planner" else names_class
        if is_class(spec) and not (role == "planner" and spec.startswith(FLAT)):
            yield option, spec


def class_sources(option: str, spec: str) -> dict[str, Path]:
    """By module name, the source files of the spec's module and of the one that defines its class."""
    role = _ROLES[option]
    defining = inspect.getmodule(load_class(spec, role))
    named = source_files(load_module(spec.partition(":")[0], role))
    return named | (source_files(defining) if defining else {})


def extension_sources(modules: Sequence[str]) -> dict[str, Path]:
    """By module name, the source files of these modules of `--extend`."""
    loaded = [load_module(name, f"extension {name}") for name in modules]
    return {name: path for module in loaded for name, path in source_files(module).items()}


def user_sources(settings: Settings) -> dict[str, Path]:
    """By module name, all of the user's source files that play in a run."""
    found = extension_sources(settings.extend)
    for option, spec in class_specs(settings):
        found |= class_sources(option, spec)
    return dict(sorted(found.items()))
