"""How a trainer's habits score its moves. It picks at random among those with the lowest score."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import product, repeat
from math import prod
from typing import NamedTuple, TypeAlias

from ..creatures import Effect, Move, RareEffect, Status, Volatile
from ..opponents import Habit
from .effects import INFLICTS
from .stats import GUARDS, HELPFUL, WEATHERS, Attack, BattleStats

Nudge: TypeAlias = tuple[int, float]  # what is added to a score, and the chance that it is
FULL, OVER_HALF, OVER_QUARTER, LOW = range(4)  # bands of HP
USELESS: Nudge = 10, 1.0
_RECKLESS = (Effect.SACRIFICE, Effect.RAMPAGE)


def band(hp: int, max_hp: int) -> int:
    return (hp < max_hp) + (2 * hp <= max_hp) + (4 * hp <= max_hp)


class FoeSituation(NamedTuple):
    """What habits look at beside the two creatures' `BattleStats`. The default is an ordinary turn."""

    turns: int = 2  # that the foe has had, up to 2
    target_turns: int = 1  # up to 1
    hp: int = OVER_HALF
    target_hp: int = OVER_HALF
    knockouts: tuple[bool, ...] = ()  # for each move, whether its best roll would
    ready: tuple[bool, ...] = ()  # for each move, whether it has PP; empty if all have


class _View(NamedTuple):
    foe: BattleStats
    target: BattleStats
    now: FoeSituation

    def factors(self, move: Move) -> list[float]:
        """The type chart's entries for the move against the target, in the chart's order."""
        chart = self.foe.pool.mechanics.type_chart
        pairs = [pair for kind in self.target.creature.types if (pair := (move.type, kind)) in chart]
        return [chart[pair] for pair in (sorted(pairs, key=list(chart).index) if len(pairs) > 1 else pairs)]

    def lists(self, habit: Habit, move: Move, by_role: bool) -> bool:
        listed = self.foe.pool.mechanics.habit_moves.get(habit)
        return by_role if listed is None else move.name in listed

    def has_other_attack(self, move: Move) -> bool:
        return any(other.power and other.type != move.type for other in self.foe.moves)


def _no_second_ailment(view: _View, move: Move) -> Iterator[Nudge]:
    if view.target.status is not Status.NONE and move.effect in INFLICTS:
        yield 5, 1.0


def _second_turn_setup(view: _View, move: Move) -> Iterator[Nudge]:
    if view.now.turns == 1 and view.lists(Habit.SECOND_TURN_SETUP, move, move.effect is Effect.OTHER):
        yield -1, 1.0


def _move_types(view: _View, move: Move) -> Iterator[Nudge]:
    first = next(iter(view.factors(move)), 1.0)
    if first > 1:
        yield -1, 1.0
    elif first < 1 and (
        view.has_other_attack(move) or any(view.lists(Habit.MOVE_TYPES, one, False) for one in view.foe.moves)
    ):
        yield 1, 1.0


def _nothing_useless(view: _View, move: Move) -> Iterator[Nudge]:
    if move.power and not (move.rare or view.lists(Habit.NOTHING_USELESS, move, False)):
        return
    foe, target, volatile = view.foe, view.target, move.volatile
    guarded = Volatile.SAFEGUARD in target.volatiles
    if move.effect in INFLICTS:
        useless = guarded or target.status is not Status.NONE
    elif move.effect in (Effect.RESTORE, Effect.REST):
        useless = view.now.hp == FULL
    elif move.rare in (RareEffect.SNORE, RareEffect.SLEEP_TALK):
        useless = foe.status is not Status.ASLEEP
    elif move.power:  # one that needs a sleeping target
        useless = view.lists(Habit.NOTHING_USELESS, move, False) and target.status is not Status.ASLEEP
    else:
        holder = foe if volatile in HELPFUL or volatile in WEATHERS else target
        useless = volatile in holder.volatiles and volatile is not Volatile.CURLED
        useless = useless or move.rare is RareEffect.ESCAPE or (guarded and volatile is Volatile.CONFUSED)
        useless = useless or (volatile is Volatile.NIGHTMARE and target.status is Status.NONE)
    if useless:
        yield USELESS


def _first_turn_setup(view: _View, move: Move) -> Iterator[Nudge]:
    if len(move.shifts) == 1 and not (move.power or move.volatile or move.rare):
        later = view.now.turns if move.shifts[0].own else view.now.target_turns
        yield (2, 0.88) if later else (-2, 0.5)


def _matchups(view: _View, move: Move) -> Iterator[Nudge]:
    factor = prod(view.factors(move))
    if not factor:
        yield USELESS
    elif factor > 1 and move.power:
        yield -1, 1.0
    elif factor < 1 and view.has_other_attack(move):
        yield 1, 1.0


def _offensive(view: _View, move: Move) -> Iterator[Nudge]:
    if not move.power:
        yield 2, 1.0


def _situational(view: _View, move: Move) -> Iterator[Nudge]:
    """Each rule is a condition, and what follows from it."""
    if move.power and move.effect is Effect.NONE and not (move.rare or move.volatile):
        return iter(())
    foe, target, (_, target_turns, hp, target_hp, *_) = view
    effect, volatile, slower = move.effect, move.volatile, foe.speed <= target.speed
    rules: list[tuple[object, int, float]] = []
    if effect is Effect.SLEEP:
        dreams = any(view.lists(Habit.NOTHING_USELESS, one, False) for one in foe.moves)
        rules = [(dreams or Volatile.NIGHTMARE in [one.volatile for one in foe.moves], -2, 0.5)]
    elif effect is Effect.DRAIN and view.lists(Habit.NOTHING_USELESS, move, False):
        rules = [(True, -3, 0.9)]
    elif effect is Effect.DRAIN:
        factor = prod(view.factors(move))
        rules = [(factor < 1, 1, 0.61), (factor > 1 and hp > FULL, -1, 0.8)]
    elif effect is Effect.SACRIFICE:
        rules = [(hp <= OVER_HALF, 3, 1.0), (hp == OVER_QUARTER, 3, 0.92)]
    elif effect in (Effect.RESTORE, Effect.REST):
        rules = [(hp == LOW, -2, 0.9), (hp <= OVER_HALF, 1, 1.0)]
    elif effect is Effect.PARALYSE:
        rules = [(target_hp == LOW, 1, 0.5), (target_hp < LOW and hp < LOW and slower, -2, 0.8)]
    elif effect is Effect.RECHARGE:
        rules = [(hp == LOW, -1, 0.5), (hp <= OVER_HALF, 1, 0.84), (hp <= OVER_HALF, 1, 0.42)]
    elif effect is Effect.FIRST:
        rules = [(slower and _would_knock_out(view, move), -3, 1.0)]
    elif effect is Effect.ESCALATE or move.rare is RareEffect.GROWING:
        shaky = foe.hindered or hp == LOW or foe.creature.aim < target.creature.evasion
        rules = [(shaky, 1, 0.8), (not shaky, -2, 0.78)]
    elif move.rare is RareEffect.PURSUIT:
        rules = [(target_hp == LOW, -2, 0.5), (target_hp < LOW, 1, 0.8)]
    elif volatile in (Volatile.BADLY_POISONED, Volatile.SEEDED):
        rules = [(target_hp > OVER_HALF, 1, 1.0)]
    elif volatile in (Volatile.PHYSICAL_SCREEN, Volatile.SPECIAL_SCREEN) or move.rare is RareEffect.BIDE:
        rules = [(hp > FULL, 1, 0.92)]
    elif volatile is Volatile.BOUND:
        keen = not target_turns and Volatile.BOUND not in target.volatiles
        rules = [(keen and hp < LOW, -2, 0.5), (not keen, 1, 0.5)]
    elif volatile is Volatile.RAGING:
        raging = Volatile.RAGING in foe.volatiles
        rules = [
            (raging or hp <= OVER_HALF, -1, 0.5 if raging else 0.2),
            (not raging and hp > OVER_HALF, 1, 1.0),
        ]
    elif move.power:
        rules = []
    elif volatile is Volatile.INFATUATED or (volatile is Volatile.CONFUSED and move.shifts):
        rules = [(target_turns, 1, 0.8), (not target_turns, -1, 0.78)]
    elif volatile is Volatile.CONFUSED:
        rules = [(target_hp > OVER_HALF, 1, 0.9), (target_hp == LOW, 1, 1.0)]
    elif volatile in GUARDS:
        rules = [(True, 2, 0.92)]
    elif move.shifts and move.shifts[0].stat in ("aim", "evasion"):
        watched = hp if move.shifts[0].own else target_hp
        rules = [(True, 1, 1.0), (watched == FULL, -3, 0.7), (watched == OVER_HALF, -3, 0.23)]
        rules += [(watched > OVER_HALF, 2, 1.0 if watched == LOW else 0.5)]
    elif effect is Effect.OTHER and not move.shifts:  # most such moves wait for a rare occasion
        rules = [(view.lists(Habit.SITUATIONAL, move, False), 1, 0.9)]
    return ((amount, chance) for holds, amount, chance in rules if holds)


def _no_stalling(view: _View, move: Move) -> Iterator[Nudge]:
    if view.now.hp > OVER_HALF and view.lists(Habit.NO_STALLING, move, move.effect is Effect.OTHER):
        yield 1, 1.0 if view.now.hp == LOW else 0.5


def _strongest(view: _View, move: Move) -> Iterator[Nudge]:
    best: Attack = max(reversed(view.foe.against(view.target).attacks), key=lambda attack: attack.high)
    exempt = view.lists(Habit.STRONGEST, move, move.effect in _RECKLESS or max(move.hits) > 1)
    if move.power > 1 and move is not best.move and not exempt:
        yield 1, 1.0


def _early_ailments(view: _View, move: Move) -> Iterator[Nudge]:
    if view.now.turns and view.lists(Habit.EARLY_AILMENTS, move, move.effect in INFLICTS):
        yield 1, 0.9


def _nothing_immune(view: _View, move: Move) -> Iterator[Nudge]:
    spared = move.effect is Effect.POISON and not move.spares.isdisjoint(view.target.creature.types)
    if spared or ((move.power or move.effect in INFLICTS) and 0 in view.factors(move)):
        yield USELESS


def _would_knock_out(view: _View, move: Move) -> bool:
    return bool(view.now.knockouts) and view.now.knockouts[view.foe.moves.index(move)]


def _knockout(view: _View, move: Move) -> Iterator[Nudge]:
    if _would_knock_out(view, move):
        risky = move.effect is Effect.SACRIFICE or move.accuracy < 0.5
        yield -5, 0.22 * (view.now.hp > FULL) if risky else 1.0


_SCORERS: dict[Habit, Callable[[_View, Move], Iterator[Nudge]]] = {
    Habit.NO_SECOND_AILMENT: _no_second_ailment,
    Habit.SECOND_TURN_SETUP: _second_turn_setup,
    Habit.MOVE_TYPES: _move_types,
    Habit.NOTHING_USELESS: _nothing_useless,
    Habit.FIRST_TURN_SETUP: _first_turn_setup,
    Habit.MATCHUPS: _matchups,
    Habit.OFFENSIVE: _offensive,
    Habit.SITUATIONAL: _situational,
    Habit.NO_STALLING: _no_stalling,
    Habit.STRONGEST: _strongest,
    Habit.EARLY_AILMENTS: _early_ailments,
    Habit.NOTHING_IMMUNE: _nothing_immune,
    Habit.KNOCKOUT: _knockout,
}
# Those that do not look at the `FoeSituation`, and so are worked out once for each pair of creatures.
_FIXED = {
    *(Habit.NO_SECOND_AILMENT, Habit.MOVE_TYPES, Habit.MATCHUPS),
    *(Habit.OFFENSIVE, Habit.STRONGEST, Habit.NOTHING_IMMUNE),
}
# Those that look at no more of a `FoeSituation` than the foe's turns and its PP.
BLIND_TO_HP = frozenset({Habit.NO_SECOND_AILMENT, Habit.SECOND_TURN_SETUP, Habit.MOVE_TYPES})


def choice_chances(
    habits: tuple[Habit, ...], foe: BattleStats, target: BattleStats, now: FoeSituation
) -> tuple[float, ...]:
    """The chance that the foe picks each of its moves."""
    view, known = _View(foe, target, now), foe.against(target).foe_policy
    if (cached := known.get(habits)) is None:
        fixed = [_SCORERS[habit] for habit in habits if habit in _FIXED]
        cached = known[habits] = (
            [[nudge for scorer in fixed for nudge in scorer(view, move)] for move in foe.moves],
            [_SCORERS[habit] for habit in habits if habit not in _FIXED],
        )
    return _lowest(
        tuple(
            tuple(always + [nudge for scorer in cached[1] for nudge in scorer(view, move)]) if ready else None
            for move, always, ready in zip(foe.moves, cached[0], now.ready or repeat(True), strict=False)
        )
    )


@lru_cache(maxsize=4096)
def _lowest(nudges: tuple[tuple[Nudge, ...] | None, ...]) -> tuple[float, ...]:
    """The chance that each move is picked, from its nudges, which are taken to be independent."""
    places = [place for place, own in enumerate(nudges) if own is not None]
    chances = [0.0] * len(nudges)
    for outcome in product(*(_scores(nudges[place] or ()).items() for place in places)) if places else ():
        least = min(outcome)[0]
        best = [place for place, (score, _) in zip(places, outcome, strict=True) if score == least]
        for place in best:
            chances[place] += prod([chance for _, chance in outcome]) / len(best)
    return tuple(chances)


def _scores(nudges: tuple[Nudge, ...]) -> dict[int, float]:
    scores = {0: 1.0}
    for amount, chance in nudges:
        before, scores = scores, defaultdict[int, float](float)
        for score, share in before.items():
            for added, part in ((amount, chance), (0, 1 - chance)):
                if part:
                    scores[score + added] += share * part
    return scores
