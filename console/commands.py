"""Completing what an operator has typed to a subgoal, with the names that the game has."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..bridge.creatures import ItemRole
from ..bridge.game import Game
from ..bridge.geography import ThingKind
from ..bridge.subgoals import (
    Buy,
    Catch,
    Deposit,
    Discard,
    GoTo,
    Heal,
    Lead,
    PickUp,
    Sell,
    Subgoal,
    TalkTo,
    Train,
    Use,
    Withdraw,
)
from ..planner.wording import describe

MOST_COMPLETIONS = 12
MAX_LEVEL, MAX_COUNT = 100, 99
_FOR_A_MEMBER = {
    ItemRole.HEAL,
    ItemRole.CURE,
    ItemRole.REVIVE,
    ItemRole.RESTORE_PP,
    ItemRole.TEACH,
    ItemRole.GROW,
    ItemRole.EVOLVE,
}


@dataclass(frozen=True)
class Suggestion:
    """A subgoal that the operator may have meant, with its label."""

    label: str
    subgoal: Subgoal


def complete_command(typed: str, game: Game, scene: dict[str, Any]) -> list[Suggestion]:
    """The subgoals whose label has a word that starts with each typed one. What is at hand comes first.

    `scene` is from `describe_scene`. A typed number is also tried as a level and as a count.
    """
    words = _words(typed)
    number = next((int(word) for word in words if word.isdecimal() and len(word) < 4), None)
    party = [game.rulebook.typical(member["species"], member["level"]) for member in scene["party"]]
    ranked: list[tuple[tuple[int, bool, int], Suggestion]] = []
    for subgoal in _subgoals(game, scene, number):
        label = describe(subgoal, game.atlas, party)
        known = _words(label)
        if all(any(word.startswith(start) for word in known) for start in words):
            thing = game.atlas.things.get(getattr(subgoal, "thing", None) or "")
            elsewhere = thing is not None and thing.position.area != scene["area"]
            partial = sum(word not in known for word in words)
            ranked.append(((partial, elsewhere, len(label)), Suggestion(label, subgoal)))
    return [completion for _, completion in sorted(ranked, key=lambda entry: entry[0])[:MOST_COMPLETIONS]]


def _words(text: str) -> list[str]:
    return re.findall(
        "[a-z0-9]+", unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    )


def _subgoals(game: Game, scene: dict[str, Any], number: int | None) -> Iterator[Subgoal]:
    areas, things, members = game.atlas.areas, game.atlas.things.values(), range(len(scene["party"]))
    yield Heal()
    yield from (GoTo(area=area) for area in areas)
    for thing in things:
        lying = thing.kind in (ThingKind.ITEM, ThingKind.HIDDEN_ITEM) and thing.item is not None
        yield PickUp(thing=thing.id) if lying else TalkTo(thing=thing.id)
    count = number if number and number <= MAX_COUNT else 1
    yield from (Buy(item=item, count=count) for item in sorted({i for thing in things for i in thing.stock}))
    for item in scene["bag"]:
        role = game.rulebook.items[item].role
        yield from (Use(item=item, member=place) for place in (members if role in _FOR_A_MEMBER else [None]))
        yield from (Sell(item=item), Discard(item=item))
    if not members:
        return
    level = number if number and 1 < number <= MAX_LEVEL else min(MAX_LEVEL, scene["party"][0]["level"] + 1)
    yield Train(level=level)
    yield from (Train(level=level, area=area.id) for area in areas.values() if area.wild)
    wild = {encounter.species for area in areas.values() for encounter in area.wild}
    yield from (Catch(species=(species,)) for species in sorted(wild))
    yield from (Lead(member=place) for place in members[1:])
    yield from (Deposit(member=place) for place in members)
    yield from (Withdraw(index=index) for index in range(scene["stored"]))
