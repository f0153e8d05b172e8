"""Completing what an operator has typed to commands of the command language.

It runs in the server's process, so it reads only the game's tables and a scene, and never the live game.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..bridge.game import Game
from ..bridge.geography import Area, ThingKind
from ..planner.commands.grammar import MAX_COUNT, MAX_LEVEL, CommandError, parse
from ..planner.commands.items import FOR_A_MEMBER
from ..planner.commands.names import best_matches, name_words
from ..planner.commands.targets import member_label
from ..planner.wording import VERBS

MOST_COMPLETIONS = 12
_VERBS = VERBS | {ThingKind.ITEM: "Take"}


def complete_command(typed: str, game: Game, scene: dict[str, Any]) -> list[str]:
    """The commands that the typed words match, and then those whose words they begin.

    `scene` is from `describe_scene`. A typed number is also tried as a level and as a count.
    """
    words = name_words(typed)
    number = next((int(word) for word in words if word.isdecimal() and len(word) < 4), None)
    at_hand = dict.fromkeys(_commands_at_hand(game, scene, number))
    others = (area for area in game.atlas.areas.values() if area.id != scene["last_area"])
    elsewhere = {line for area in others for line in _approaches(area, f" in {area.name}")}
    lines = sorted({*at_hand, *elsewhere}, key=lambda line: (line not in at_hand, len(line), line))
    matched = best_matches(typed, lines, lambda line: (line,))
    begun = [line for line in lines if _begins(words, name_words(line))]
    return list(islice(filter(_parses, dict.fromkeys(matched + begun)), MOST_COMPLETIONS))


def _begins(starts: tuple[str, ...], words: tuple[str, ...]) -> bool:
    return all(any(word.startswith(start) for word in words) for start in starts)


def _parses(line: str) -> bool:
    """A game's name may hold a word that the grammar reads otherwise."""
    try:
        parse(line)
    except CommandError:
        return False
    return True


def _commands_at_hand(game: Game, scene: dict[str, Any], number: int | None) -> Iterator[str]:
    """All commands but those for people and things in other areas."""
    areas = game.atlas.areas
    party, stored = (_labels(game, scene[place]) for place in ("party", "stored_creatures"))
    yield "Heal"
    yield from (f"Go to {area.name}" for area in areas.values())
    yield from _approaches(areas[scene["last_area"]], "")
    count = f"{number} " if number and number <= MAX_COUNT else ""
    yield from (f"Buy {count}{item}" for thing in game.atlas.things.values() for item in thing.stock)
    for name in scene["bag"]:
        if (item := game.rulebook.items[name]).teaches:
            yield from (f"Teach {name} to {member}" for member in party)
        elif item.role in FOR_A_MEMBER:
            yield from (f"Use {name} on {member}" for member in party)
        else:
            yield f"Use {name}"
        yield from (f"{verb} {count}{name}" for verb in ("Sell", "Toss", "Store"))
    yield from (f"Fetch {count}{item}" for item in scene["stored_items"])
    for member, shown in zip(party, scene["party"], strict=True):
        level = number if number and 1 < number <= MAX_LEVEL else min(MAX_LEVEL, shown["level"] + 1)
        yield f"Train {member} to {level}"
        yield from (f"Train {member} to {level} in {area.name}" for area in areas.values() if area.wild)
        yield f"Deposit {member}"
    wild = (one for area in areas.values() for table in area.tables for one in table.encounters)
    yield from (f"Catch {one.species}" for one in wild if party)
    yield from (f"Lead {member}" for member in party[1:])
    yield from (f"Withdraw {member}" for member in stored)


def _approaches(area: Area, place: str) -> Iterator[str]:
    """A command for each thing in sight. Namesakes are numbered as the resolver numbers them."""
    titles = [thing.title for thing in area.things]
    for at, thing in enumerate(area.things):
        if thing.kind is not ThingKind.HIDDEN_ITEM:
            number = f" #{titles[: at + 1].count(thing.title)}" if titles.count(thing.title) > 1 else ""
            yield f"{_VERBS.get(thing.kind, 'Talk to')} {thing.title}{number}{place}"


def _labels(game: Game, shown: list[dict[str, Any]]) -> list[str]:
    creatures = [game.rulebook.typical(one["species"], one["level"]) for one in shown]
    return [member_label(place, creatures) for place in range(len(creatures))]
