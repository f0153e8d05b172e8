"""A user's own options, which `--extend MODULE` adds to the list.

The decorator only marks a function, and `option_sources_of` collects them from a module. So importing a
module changes no run that did not name it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from types import ModuleType

from ...bridge.io.errors import BadInput
from ..base import Briefing, Situation
from .option import Option


@dataclass(frozen=True)
class OptionSource:
    """A function that `option_source` has marked. It can be called like the function."""

    function: Callable[[Briefing, Situation], Iterable[Option]]

    def __call__(self, briefing: Briefing, situation: Situation) -> Iterator[Option]:
        found = self.function(briefing, situation)
        for option in found if isinstance(found, Iterable) else [found]:
            if not isinstance(option, Option) or option is found:
                name = getattr(self.function, "__name__", self.function)
                raise BadInput(f"The option source {name} must yield Options, and gave {option!r}.")
            if option.steps is not None:  # `Reach` gives None where there is no way
                yield option


def option_source(function: Callable[[Briefing, Situation], Iterable[Option]]) -> OptionSource:
    """Marks a function that yields more options, usually of `OptionKind.CUSTOM`, for a situation.

    It may be called several times for one decision, and about a predicted situation, so it should keep
    no state. An option whose `steps` is None is left out.
    """
    return OptionSource(function)


def option_sources_of(module: ModuleType) -> tuple[OptionSource, ...]:
    """All that are marked in the module or imported into it, in the order of definition."""
    return tuple(dict.fromkeys(one for one in vars(module).values() if isinstance(one, OptionSource)))
