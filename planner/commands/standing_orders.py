"""The `orders` command, which changes how later subgoals are carried out."""

import re

from ...bridge.orders import Orders
from .grammar import CommandError
from .names import best_matches, name_words
from .targets import Targets

_LISTS = ("spend", "keep", "catch")
_SWITCHES: dict[str, dict[str, bool]] = {
    "fight": {"fight_wild": True},
    "fight wild": {"fight_wild": True},
    "flee": {"fight_wild": False},
    "flee wild": {"fight_wild": False},
    "avoid trainer": {"avoid_trainers": True},
    "meet trainer": {"avoid_trainers": False},
    "never switch": {"switch": False},
    "switch never": {"switch": False},
    "switch": {"switch": True},
    "switch freely": {"switch": True},
    "press on": {"press_on": True},
    "stop when weak": {"press_on": False},
}
FORMS = (
    "spend ITEMS|nothing|anything, keep ITEMS_OR_MOVES|nothing, catch SPECIES|nothing, fight wild, "
    "flee wild, avoid trainers, meet trainers, never switch, switch freely, press on, stop when weak, clear"
)


def changed_orders(orders: Orders, text: str, targets: Targets | None) -> Orders:
    """The orders after one `orders` command, which may give several. Names are checked only with `targets`.

    A list replaces an earlier command's list of its kind. Lists of one kind in one command add up.
    """
    starts = "|".join(dict.fromkeys(["orders", *_LISTS, "clear", "reset", *_SWITCHES]))
    given: set[str] = set()
    for part in re.split(rf" ?(?:;|(?:,| and) ?(?=(?:{starts})s?\b)) ?", text):
        order = part.removeprefix("orders ")
        orders = _with_order(orders, order, targets, given)
        given.add(order.partition(" ")[0])
    return orders


def _with_order(orders: Orders, text: str, targets: Targets | None, given: set[str]) -> Orders:
    """The orders after one more. `given` has the kinds that the same command gave before it."""
    words = " ".join(word for word in name_words(text) if word not in ("creature", "from"))
    words = re.sub(r"(?<=wild) \w+$", "", words)  # whatever the game calls its creatures
    if words in ("clear", "reset"):
        return Orders()
    if words in _SWITCHES:
        return orders.model_copy(update=_SWITCHES[words])
    kind, _, rest = text.partition(" ")
    typed = [
        name.strip() for name in re.split(r",|\band\b|\bor\b", rest.removeprefix("only ")) if name.strip()
    ]
    if kind not in _LISTS or not typed:
        raise CommandError(f"There is no such order. The orders are: {FORMS}.")
    if kind == "spend" and typed in (["anything"], ["everything"], ["all"]):
        return orders.model_copy(update={"spend": None})
    if typed in (["nothing"], ["none"]):
        return orders.model_copy(update={kind: ()})
    earlier = (getattr(orders, kind) or ()) if kind in given else ()
    names = (*earlier, *(_named(kind, name, targets) if targets else name for name in typed))
    return orders.model_copy(update={kind: tuple(dict.fromkeys(names))})


def _named(kind: str, typed: str, targets: Targets) -> str:
    rulebook = targets.rulebook
    if kind == "catch":
        return targets.one_of(typed, rulebook.species, "species called")
    moves = best_matches(typed, rulebook.moves, lambda name: (name,)) if kind == "keep" else []
    if (
        len(moves) == 1
        and name_words(moves[0])
        and "".join(name_words(moves[0])) == "".join(name_words(typed))
    ):
        return moves[0]
    return targets.item(typed).name


def orders_in_words(orders: Orders) -> str:
    """Those that differ from the defaults, as they would be typed."""
    parts = [] if orders.spend is None else [f"spend {', '.join(orders.spend) or 'nothing'}"]
    parts += [
        f"{kind} {', '.join(names)}"
        for kind, names in (("keep", orders.keep), ("catch", orders.catch))
        if names
    ]
    switches = (
        ("fight wild", orders.fight_wild),
        ("avoid trainers", orders.avoid_trainers),
        ("never switch", not orders.switch),
        ("press on", orders.press_on),
    )
    return "; ".join([*parts, *(words for words, is_on in switches if is_on)])
