"""What a battle is fought with, against and for, and how one is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Annotated, Literal, NamedTuple, Protocol, TypeAlias, get_args

from numpy.random import Generator
from pydantic import BaseModel, ConfigDict, Field

from ...bridge.creatures import MOST_MOVES, Creature, ItemRole, KnownMove, Rulebook, Status
from ...bridge.game import Game
from ...bridge.geography import Specimen, ThingKind
from ...bridge.io.errors import BadInput
from ...bridge.snapshot import Aim
from ..ranges import ORDERED
from ..start_state_cache import Split, in_split

Goal: TypeAlias = Literal["win", "catch", "flee", "survive"]
Hazard: TypeAlias = Literal["wounds", "ailments", "low pp"]
Result: TypeAlias = Literal["won", "lost", "fled", "caught"]
GOALS: tuple[Goal, ...] = get_args(Goal)

MOST_MEMBERS = 6
_Level = Annotated[float, Field(ge=0.1, le=3)]
_Size = Annotated[int, Field(ge=1, le=MOST_MEMBERS)]
_MEDICINES = (ItemRole.HEAL, ItemRole.CURE, ItemRole.REVIVE, ItemRole.RESTORE_PP, ItemRole.BOOST)
_STOCKED = dict(zip(_MEDICINES, (0.9, 0.4, 0.3, 0.2, 0.3), strict=True))  # how often a bag has some


class BattleSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    goals: tuple[Goal, ...] = Field(default=GOALS, min_length=1)  # name one twice to draw it twice as often
    levels: Annotated[tuple[_Level, _Level], ORDERED] = (0.6, 1.2)  # the party's, over the foes'
    party: Annotated[tuple[_Size, _Size], ORDERED] = (1, MOST_MEMBERS)
    supplies: float = Field(default=0.5, ge=0, le=1)  # the share of battles with medicine in the bag
    wild: float = Field(default=0.1, ge=0, le=1)  # the share of `win` and `survive` without a trainer
    hazards: tuple[Hazard, ...] = ()  # each befalls some members beforehand


@dataclass(frozen=True)
class Scenario:
    rules: Rulebook
    party: tuple[Creature, ...]
    bag: Mapping[str, int]
    foes: tuple[Creature, ...]
    trainer: str | None  # None for a wild creature
    goal: Goal

    @property
    def aim(self) -> Aim:
        """The goal, as the behaviour tree would put it to a battler."""
        catch = (self.foes[0].species,) if self.goal == "catch" else ()
        return Aim(fight=self.goal in ("win", "survive"), catch=catch)


class Opponent(NamedTuple):
    trainer: str | None
    party: tuple[Specimen, ...]


class OpponentPool(Protocol):
    """Whom a game has to fight."""

    def pick(self, luck: Random, wild: bool) -> tuple[Rulebook, Opponent]: ...

    @property
    def top_level(self) -> int: ...


class GameRoster:
    """A cartridge's trainers, split by trainer, and its wild creatures, split by area."""

    def __init__(self, game: Game, split: Split) -> None:
        self._rules = game.rulebook
        trainers = [one for one in game.atlas.things.values() if one.kind is ThingKind.TRAINER and one.party]
        self.top_level = max(foe.level for one in trainers for foe in one.party)
        self.trainers = [Opponent(one.id, one.party) for one in trainers if in_split(one.id, split)]
        self.wild = [
            Opponent(None, (Specimen(one.species, one.level),))
            for area in game.atlas.areas.values()
            if in_split(area.id, split) and not area.preserve
            for one in area.wild
        ]

    def pick(self, luck: Random, wild: bool) -> tuple[Rulebook, Opponent]:
        if not (opponents := self.wild if wild else self.trainers):
            raise BadInput(f"This split has no {'wild creature' if wild else 'trainer'}. Give the split all.")
        return self._rules, luck.choice(opponents)


@dataclass(frozen=True)
class Scenarios:
    """Call it to draw one."""

    roster: OpponentPool
    settings: BattleSettings

    def __call__(self, rng: Generator) -> Scenario:
        luck, settings = Random(int(rng.integers(1 << 62))), self.settings
        goal = luck.choice(settings.goals)
        wild = goal in ("catch", "flee") or luck.random() < settings.wild
        rules, opponent = self.roster.pick(luck, wild)
        level = (
            luck.uniform(*settings.levels) * sum(foe.level for foe in opponent.party) / len(opponent.party)
        )
        species, party = list(rules.species), []
        for _ in range(luck.randint(*settings.party)):
            grown = min(self.roster.top_level, max(2, round(level * luck.uniform(0.85, 1.15))))
            member = _tutored(luck, rules, rules.typical(luck.choice(species), grown))
            party.append(_worn(luck, rules, member, settings.hazards))
        bag = _medicines(luck, rules, party) if luck.random() < settings.supplies else {}
        if goal == "catch":
            bag[luck.choice(_for_sale(rules, ItemRole.CAPTURE))] = luck.randint(2, 8)
        foes = tuple(rules.typical(*foe) for foe in opponent.party)
        return Scenario(rules, tuple(party), bag, foes, opponent.trainer, goal)


def _tutored(luck: Random, rules: Rulebook, member: Creature) -> Creature:
    """Half of a party has been taught an attack that suits its level."""
    known = [move.name for move in member.moves]
    teachable = sorted(rules.species[member.species].teachable.difference(known))
    lessons = [move for move in teachable if 0 < rules.moves[move].power <= 40 + 2 * member.level]
    if not lessons or luck.random() < 0.5:
        return member
    lesson, moves = rules.moves[luck.choice(lessons)], list(member.moves)
    if len(moves) == MOST_MOVES:
        moves.remove(min(moves, key=lambda move: rules.moves[move.name].power))
    return replace(member, moves=(*moves, KnownMove(lesson.name, lesson.pp, lesson.pp)))


def _worn(luck: Random, rules: Rulebook, member: Creature, hazards: Sequence[Hazard]) -> Creature:
    if "wounds" in hazards and luck.random() < 0.2:
        member = replace(member, hp=luck.randint(1, member.max_hp))
    if "low pp" in hazards and luck.random() < 0.1:
        moves = tuple(move._replace(pp=luck.randint(0, min(5, move.pp))) for move in member.moves)
        member = replace(member, moves=moves)
    if "ailments" in hazards and luck.random() < 0.08 and (ailments := known_ailments(rules)):
        member = replace(member, status=luck.choice(ailments))
    return member


def known_ailments(rules: Rulebook) -> list[Status]:
    """A game that has an ailment has a cure for it."""
    return sorted({status for item in rules.items.values() for status in item.cures})


def _for_sale(rules: Rulebook, role: ItemRole) -> list[str]:
    return [item.name for item in rules.items.values() if item.role is role and item.price]


def _medicines(luck: Random, rules: Rulebook, party: Sequence[Creature]) -> dict[str, int]:
    bag, most_hp = {}, max(member.max_hp for member in party)
    for role, chance in _STOCKED.items():
        names = [item.name for item in rules.items.values() if item.role is role]
        if role is ItemRole.HEAL:  # nobody carries the dearest potions at the start of a game
            names = [name for name in names if min(200, rules.items[name].amount) <= 25 + 2 * most_hp]
        if names and luck.random() < chance:
            for name in luck.sample(names, min(len(names), 3 if role is ItemRole.BOOST else 1)):
                bag[name] = luck.randint(1, 4 if role is ItemRole.HEAL else 2)
    return bag
