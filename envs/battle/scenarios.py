"""Episodes for the battle environments: a party, a bag, an opponent and a goal, and their sampler."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Annotated, Literal, NamedTuple, Protocol, TypeAlias, get_args

from numpy.random import Generator
from pydantic import BaseModel, ConfigDict, Field

from ...bridge.creatures import MOST_MOVES, Creature, ItemRole, KnownMove, Rulebook, Status
from ...bridge.game import Game
from ...bridge.geography import Thing, ThingKind
from ...bridge.io.errors import BadInput
from ...bridge.opponents import Opponent, Tactics
from ...bridge.simulation.rollout import Goal
from ...bridge.snapshot import Aim
from ..ranges import ORDERED
from ..start_state_cache import Split, in_split

Hazard: TypeAlias = Literal["wounds", "ailments", "low pp", "weak reserves"]
GOALS: tuple[Goal, ...] = get_args(Goal)

MAX_MEMBERS = 6
_Level = Annotated[float, Field(ge=0.1, le=3)]
_Size = Annotated[int, Field(ge=1, le=MAX_MEMBERS)]
_MEDICINES = (ItemRole.HEAL, ItemRole.CURE, ItemRole.REVIVE, ItemRole.RESTORE_PP, ItemRole.BOOST)
_STOCKED = dict(zip(_MEDICINES, (0.9, 0.4, 0.3, 0.2, 0.3), strict=True))  # how often a bag has some


class BattleSettings(BaseModel):
    """The distribution of battle scenarios. `gymnasium.make` and a curriculum stage set these fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    goals: tuple[Goal, ...] = Field(default=GOALS, min_length=1)  # repeat one to sample it more often
    levels: Annotated[tuple[_Level, _Level], ORDERED] = (0.6, 1.2)  # the party's level over the foes'
    party: Annotated[tuple[_Size, _Size], ORDERED] = (1, MAX_MEMBERS)
    supplies: float = Field(default=0.5, ge=0, le=1)  # the share of battles with medicine in the bag
    wild: float = Field(default=0.1, ge=0, le=1)  # the share of `win` and `survive` without a trainer
    hazards: tuple[Hazard, ...] = ()  # what some members may start the battle with


@dataclass(frozen=True)
class Scenario:
    """One battle's starting conditions and goal."""

    rules: Rulebook
    party: tuple[Creature, ...]
    bag: Mapping[str, int]
    foes: tuple[Creature, ...]
    trainer: str | None  # None for a wild creature
    goal: Goal
    tactics: Tactics = Tactics()  # noqa: RUF009

    @property
    def aim(self) -> Aim:
        """The goal, as the behaviour tree would put it to a battler."""
        catch = (self.foes[0].species,) if self.goal == "catch" else ()
        return Aim(fight=self.goal in ("win", "survive"), catch=catch)


class Challenger(NamedTuple):
    """A trainer's id, or None for a wild creature, and the other side of the fight."""

    trainer: str | None
    opponent: Opponent


class OpponentPool(Protocol):
    """A source of opponents, each with the rulebook of its game."""

    def pick(self, random: Random, wild: bool) -> tuple[Rulebook, Challenger]: ...

    @property
    def top_level(self) -> int:
        """The highest level that a sampled party may have."""
        ...


class GameOpponents:
    """The `OpponentPool` of one cartridge. Trainers are split by id, and wild creatures by area."""

    def __init__(self, game: Game, split: Split) -> None:
        self._rules = game.rulebook
        trainers = [one for one in game.atlas.things.values() if one.kind is ThingKind.TRAINER and one.party]
        self.top_level = max(foe.level for one in trainers for foe in one.party)
        self.trainers = [
            Challenger(one.id, _team(one, self._rules)) for one in trainers if in_split(one.id, split)
        ]
        self.wild = [
            Challenger(None, Opponent((self._rules.typical(one.species, one.level),), wild=True))
            for area in game.atlas.areas.values()
            if in_split(area.id, split) and not area.preserve
            for one in area.wild
        ]

    def pick(self, random: Random, wild: bool) -> tuple[Rulebook, Challenger]:
        if not (opponents := self.wild if wild else self.trainers):
            raise BadInput(f"This split has no {'wild creature' if wild else 'trainer'}. Give the split all.")
        return self._rules, random.choice(opponents)


def _team(trainer: Thing, rules: Rulebook) -> Opponent:
    return (
        trainer.opponents[0]
        if trainer.opponents
        else Opponent(tuple(rules.typical(*one) for one in trainer.party))
    )


@dataclass(frozen=True)
class ScenarioSampler:
    """Samples scenarios: call it with a NumPy generator. It is an environment's `draw`."""

    opponents: OpponentPool
    settings: BattleSettings

    def __call__(self, rng: Generator) -> Scenario:
        random, settings = Random(int(rng.integers(1 << 62))), self.settings
        goal = random.choice(settings.goals)
        wild = goal in ("catch", "flee") or random.random() < settings.wild
        rules, (trainer, opponent) = self.opponents.pick(random, wild)
        level = (
            random.uniform(*settings.levels) * sum(foe.level for foe in opponent.team) / len(opponent.team)
        )
        species, party = list(rules.species), []
        for _ in range(random.randint(*settings.party)):
            grown = min(self.opponents.top_level, max(2, round(level * random.uniform(0.85, 1.15))))
            member = _with_taught_move(random, rules, rules.typical(random.choice(species), grown))
            party.append(_with_hazards(random, rules, member, settings.hazards))
        bag = _medicines(random, rules, party) if random.random() < settings.supplies else {}
        if goal == "catch":
            bag[random.choice(_for_sale(rules, ItemRole.CAPTURE))] = random.randint(2, 8)
        if "weak reserves" in settings.hazards and random.random() < 0.6:
            party, bag = (
                _with_one_fighter(random, rules, party),
                {n: c * random.randint(1, 3) for n, c in bag.items()},
            )
        return Scenario(rules, tuple(party), bag, opponent.team, trainer, goal, opponent.tactics)


def _with_one_fighter(random: Random, rules: Rulebook, party: Sequence[Creature]) -> list[Creature]:
    """A party as most players have it: one or two well-taught fighters, and others far below their level."""
    fighters = [
        _with_taught_move(random, rules, _with_taught_move(random, rules, one))
        for one in party[: random.choice((1, 1, 2))]
    ]
    others = party[len(fighters) :]
    return fighters + [
        rules.typical(one.species, max(2, int(one.level * random.uniform(0.15, 0.7)))) for one in others
    ]


def _with_taught_move(random: Random, rules: Rulebook, member: Creature) -> Creature:
    """Half of the time, teaches the member an attack that suits its level."""
    known = [move.name for move in member.moves]
    teachable = sorted(rules.species[member.species].teachable.difference(known))
    candidates = [move for move in teachable if 0 < rules.moves[move].power <= 40 + 2 * member.level]
    if not candidates or random.random() < 0.5:
        return member
    taught, moves = rules.moves[random.choice(candidates)], list(member.moves)
    if len(moves) == MOST_MOVES:
        moves.remove(min(moves, key=lambda move: rules.moves[move.name].power))
    return replace(member, moves=(*moves, KnownMove(taught.name, taught.pp, taught.pp)))


def _with_hazards(random: Random, rules: Rulebook, member: Creature, hazards: Sequence[Hazard]) -> Creature:
    if "wounds" in hazards and random.random() < 0.2:
        member = replace(member, hp=random.randint(1, member.max_hp))
    if "low pp" in hazards and random.random() < 0.1:
        moves = tuple(move._replace(pp=random.randint(0, min(5, move.pp))) for move in member.moves)
        member = replace(member, moves=moves)
    if "ailments" in hazards and random.random() < 0.08 and (ailments := known_ailments(rules)):
        member = replace(member, status=random.choice(ailments))
    return member


def known_ailments(rules: Rulebook) -> list[Status]:
    """The status conditions that a game has, found from the items that cure them."""
    return sorted({status for item in rules.items.values() for status in item.cures})


def _for_sale(rules: Rulebook, role: ItemRole) -> list[str]:
    return [item.name for item in rules.items.values() if item.role is role and item.price]


def _medicines(random: Random, rules: Rulebook, party: Sequence[Creature]) -> dict[str, int]:
    bag, most_hp = {}, max(member.max_hp for member in party)
    for role, chance in _STOCKED.items():
        names = [item.name for item in rules.items.values() if item.role is role]
        if role is ItemRole.HEAL:  # nobody carries the dearest potions at the start of a game
            names = [name for name in names if min(200, rules.items[name].amount) <= 25 + 2 * most_hp]
        if names and random.random() < chance:
            for name in random.sample(names, min(len(names), 3 if role is ItemRole.BOOST else 1)):
                bag[name] = random.randint(1, 4 if role is ItemRole.HEAL else 2)
    return bag
