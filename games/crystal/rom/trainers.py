"""Trainers' teams and tactics. Tables give most of it; what is in the cartridge's code is here."""

from dataclasses import replace
from functools import lru_cache

from ....bridge.creatures import Creature, Item, ItemRole, Status
from ....bridge.opponents import Habit, Opponent, Tactics, Trigger
from ...pokemon.creatures import decode_genes
from ...pokemon.text import END
from .. import addresses as at
from ..story.flags import STARTERS
from .rulebook import CrystalRulebook
from .text import decode

_LISTS_MOVES, _LISTS_ITEM = 1, 2  # bits of a party's form
_ATTRIBUTES = 7  # bytes for each class: two items, the reward, the habits and how items are used
# In the order of their bits.
_HABITS = (
    *(Habit.NOTHING_USELESS, Habit.FIRST_TURN_SETUP, Habit.MATCHUPS, Habit.OFFENSIVE, Habit.SITUATIONAL),
    *(Habit.NO_STALLING, Habit.STRONGEST, Habit.EARLY_AILMENTS, Habit.NOTHING_IMMUNE, Habit.KNOCKOUT),
)
_HELPLESS = frozenset((Status.ASLEEP, Status.FROZEN))

# Fights that a scene starts, by id: the class and the number.
RIVAL = 9  # his number is the first of three, which go by the starter
SCENES = {
    "cherrygrove-city/rival": (RIVAL, 1),
    "azalea-town/stranger-2": (RIVAL, 4),
    "burned-tower-1f/rival": (RIVAL, 7),
    "switch-room/rival": (RIVAL, 10),
    "victory-road/rival": (RIVAL, 13),
    "hideout-b3f/rocket-1": (51, 4),
    "hideout-b2f/rocket-2": (55, 2),
    "radio-tower-5f/gentleman": (51, 3),
    "radio-tower-5f/rocket": (51, 1),
}


def read_team(rules: CrystalRulebook, group: int, number: int) -> tuple[str, tuple[Creature, ...]]:
    """The name and the team of the trainer with this class and number."""
    rom, team = rules.rom, []
    offset = rom.follow(at.TrainerGroups + 2 * (group - 1))
    for _ in range(number - 1):
        # A name may end in a digit that looks like the end of a party.
        offset += len(rom.until(offset, END)) + 1
        offset += len(rom.until(offset)) + 1
    name, genes = rom.until(offset, END), decode_genes(rom.read(at.TrainerClassDVs + 2 * (group - 1), 2))
    form = rom.image[offset + len(name) + 1]
    lists_item, lists_moves = bool(form & _LISTS_ITEM), bool(form & _LISTS_MOVES)
    for level, listed, *rest in rom.rows(offset + len(name) + 2, 2 + lists_item + 4 * lists_moves):
        species = rules.species_names[listed]
        moves = [rules.move_names[move] for move in rest[lists_item:] if move]
        member = rules.untrained(species, level, genes, moves or rules.natural_moves(species, level))
        team.append(replace(member, held=rules.item_names.get(rest[0])) if lists_item else member)
    return decode(name), tuple(team)


def _triggers(item: Item) -> list[Trigger]:
    """Every class uses its items in the same way."""
    cure = [Trigger(item.name, ailments=_HELPLESS)] if item.cures else []
    if item.role is ItemRole.HEAL:
        return [Trigger(item.name, hp_share=1 / 4), Trigger(item.name, 50 / 256, hp_share=1 / 2), *cure]
    return cure or [Trigger(item.name, 1 / 2, first_turn=True)]


@lru_cache(maxsize=256)
def read_tactics(rules: CrystalRulebook, group: int, top_level: int, left: bytes | None = None) -> Tactics:
    """How a class plays. `left` has the numbers of the items that it has not used, if it has used any."""
    row = rules.rom.read(at.TrainerClassAttributes + _ATTRIBUTES * (group - 1), _ATTRIBUTES)
    bits = int.from_bytes(row[3:5], "little")
    carried = {rules.items[rules.item_names[number]] for number in row[:2] if number}
    tried = sorted(carried, key=lambda item: (-item.amount, item.name))  # potions first
    return Tactics(
        tuple(habit for bit, habit in enumerate(_HABITS) if bits >> bit & 1),
        tuple(trigger for item in tried for trigger in _triggers(item)),
        tuple(rules.item_names[number] for number in (row[:2] if left is None else left) if number),
        min_level=top_level,
        decides_first=True,
        counters=True,
    )


def _opponent(rules: CrystalRulebook, group: int, number: int) -> Opponent:
    _, team = read_team(rules, group, number)
    return Opponent(team, read_tactics(rules, group, max(one.level for one in team)))


def read_opponents(
    rules: CrystalRulebook, thing: str, trainer: tuple[int, int] | None
) -> tuple[Opponent, ...]:
    """`Thing.opponents` for this id. `trainer` is the class and number that its script loads, if any."""
    if thing not in SCENES:
        return (_opponent(rules, *trainer),) if trainer else ()
    group, first = SCENES[thing]
    conditions = [(fact,) for fact in STARTERS] if group == RIVAL else [()]
    return tuple(
        replace(_opponent(rules, group, number), when=when) for number, when in enumerate(conditions, first)
    )
