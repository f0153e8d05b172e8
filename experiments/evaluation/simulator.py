"""`tallgrass evaluate simulator`: the battle simulator against the emulator, turn by turn."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean, median
from typing import Any, cast

from pydantic import BaseModel

from ...bridge.creatures import Badges, Effect, Rulebook, Stats, Status, mechanics_of
from ...bridge.simulation.battle import BattleStart, SimulatedBattle
from ...bridge.simulation.foe import move_chances, situation
from ...bridge.simulation.luck import Luck
from ...bridge.simulation.stats import StatsPool
from ...bridge.snapshot import Mode, Switch
from ..environments import OPENING, load_world
from ..start_states import start_states
from .intervals import Rate, rate
from .turn_outcomes import allowed, observed, simulated
from .turn_recording import RecordedTurn, WatchedSession, record_turns

SAMPLES = 200  # simulations of each turn, for the widths and the means
ITEM_SAMPLES = 50


class Agreement(BaseModel):
    """How many of one kind of observation there were, and the share that the simulator allows."""

    count: int
    allowed: Rate | None  # None if there were none


class Totals(BaseModel):
    """A sum over all turns."""

    emulator: float
    simulator: float


class Choices(BaseModel):
    """How well a model of the foe foretells the moves that trainers picked."""

    mean_chance: float  # that it gave to the move that was picked
    impossible: float  # the share of picks to which it gave none
    distance: float  # the total variation distance between its counts of each move and the game's


class SimulatorEvaluation(BaseModel):
    """The report. An observation is one side's loss or gain of HP in one turn."""

    format_version: int = 1
    game: str
    seed: int
    turns: int
    changes: Agreement
    unchanged: Agreement
    wrong_rules: dict[str, Agreement]  # the same changes, under rules that are altered on purpose
    median_width: float  # how many different changes came up in SAMPLES simulations of a change's turn
    median_width_share: float  # that over the creature's full HP
    player_hp_lost: Totals
    foe_hp_lost: Totals
    foe_items: Totals
    picks: int  # of a trainer with more than one move to pick from
    foe_model: Choices | None
    uniform: Choices | None


def evaluate_simulator(
    cartridge: Path | None, turns: int, seed: int, on_step: Callable[[], None] = lambda: None
) -> SimulatorEvaluation:
    """Plays random turns on the emulator, and simulates each. `on_step` is called twice for each turn."""
    loaded = load_world(cartridge, seed, "all", None, None)
    session, recorded = WatchedSession(loaded), list[RecordedTurn]()
    with closing(session.emulator):
        areas, left = session.game.atlas.areas, turns
        state = [one for one in start_states(loaded, OPENING) if areas[one.area].encounter_rate][-1]
        for turn in record_turns(session, state, seed):
            recorded.append(turn)
            if _is_turn(turn):
                on_step()
                if not (left := left - 1):
                    break
    return compare(recorded, session.game.rulebook, session.game.name, seed, on_step)


def compare(
    turns: Sequence[RecordedTurn],
    rules: Rulebook,
    game: str,
    seed: int,
    on_step: Callable[[], None] = lambda: None,
) -> SimulatorEvaluation:
    """The report on recorded turns."""
    changes, unchanged, widths = list[bool](), list[bool](), list[tuple[int, float]]()
    lost = [Totals(emulator=0, simulator=0) for _ in range(2)]
    controls = _wrong_rules(rules)
    wrong: dict[str, list[bool]] = {name: [] for name in controls}
    for turn in turns:
        start, seen = BattleStart.of_turn(turn.before, StatsPool(rules)), observed(turn)
        samples = [one for one in islice(simulated(turn, start), SAMPLES) if one]
        for side, (loss, fits) in enumerate(zip(seen, allowed(turn, start), strict=True)):
            if loss is None:
                continue
            (changes if loss else unchanged).append(fits)
            values = [one[side] or 0 for one in samples]
            if values:
                lost[side].emulator += loss
                lost[side].simulator += fmean(values)
            if values and loss:
                full = (start.party[start.member], start.foes[0])[side].max_hp
                widths.append((len(set(values)), len(set(values)) / full))
        for name, altered in controls.items() if any(seen) else ():
            wrong[name] += [
                fits for loss, fits in zip(seen, allowed(turn, altered(turn)), strict=True) if loss
            ]
        if _is_turn(turn):
            on_step()
    picks = _picks(turns, rules)
    return SimulatorEvaluation(
        game=game,
        seed=seed,
        turns=sum(map(_is_turn, turns)),
        changes=_agreement(changes),
        unchanged=_agreement(unchanged),
        wrong_rules={name: _agreement(fits) for name, fits in wrong.items()},
        median_width=median([width for width, _ in widths] or [0]),
        median_width_share=median([share for _, share in widths] or [0]),
        player_hp_lost=lost[0],
        foe_hp_lost=lost[1],
        foe_items=_items(turns, rules),
        picks=len(picks),
        foe_model=_choices(picks),
        uniform=_choices([(picked, dict.fromkeys(chances, 1 / len(chances))) for picked, chances in picks]),
    )


def _is_turn(turn: RecordedTurn) -> bool:
    """Replacing a creature that fainted is none, though HP can change then too."""
    return turn.before.mode is Mode.COMMAND


def _agreement(fits: list[bool]) -> Agreement:
    return Agreement(count=len(fits), allowed=rate(fits) if fits else None)


class _Altered:
    """A rulebook with some attributes replaced."""

    def __init__(self, rules: Rulebook, **replaced: Any) -> None:
        self._rules = rules
        vars(self).update(replaced)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._rules, name)


def _wrong_rules(rules: Rulebook) -> dict[str, Callable[[RecordedTurn], BattleStart]]:
    """By name: how to start a turn's simulation with a mistake in it."""

    def under(**replaced: Any) -> Callable[[RecordedTurn], BattleStart]:
        altered = cast(Rulebook, _Altered(rules, **replaced))
        return lambda turn: BattleStart.of_turn(turn.before, StatsPool(altered))

    def without_badges(turn: RecordedTurn) -> BattleStart:
        now, battle = turn.before, turn.before.battle
        assert battle is not None
        stats = battle.mine.stats._asdict().items()
        plain = Stats(*(stat - stat // 9 * (name in now.badges.stats) for name, stat in stats))
        battle = replace(battle, mine=replace(battle.mine, stats=plain, badges=Badges()))
        return BattleStart.of_turn(replace(now, battle=battle, badges=Badges()), StatsPool(rules))

    mechanics = mechanics_of(rules)
    divisor = 16 if mechanics.ailment_share > 1 / 16 else 8
    only_damage = {
        name: replace(move, effect=Effect.NONE, inflicts=Status.NONE, volatile=None, shifts=(), rare=None)
        for name, move in rules.moves.items()
    }
    return {
        f"poison costs 1/{divisor}": under(mechanics=replace(mechanics, ailment_share=1 / divisor)),
        "no badge boosts": without_badges,
        "moves only do damage": under(moves=only_damage),
    }


def _picks(turns: Iterable[RecordedTurn], rules: Rulebook) -> list[tuple[str, dict[str, float]]]:
    """Each move that a trainer was seen to pick, with the simulator's chance for each that it could have."""
    found = []
    for turn in turns:
        start = BattleStart.of_turn(turn.before, StatsPool(rules))
        foe, mine = start.foes[0], start.party[start.member]
        if start.wild or len(turn.seen) != 1 or foe.seen.ongoing:
            continue
        if isinstance(turn.action, Switch) and not start.tactics.decides_first:
            mine = start.party[turn.action.member]
        chances = move_chances(start.tactics, foe.stats, mine.stats, situation(foe, mine))
        ready: dict[str, float] = {}
        for move, chance, pp in zip(foe.stats.moves, chances, foe.pp, strict=True):
            if pp:
                ready[move.name] = ready.get(move.name, 0.0) + chance
        if len(ready) > 1 and turn.seen[0] in ready:
            found.append((turn.seen[0], ready))
    return found


def _choices(picks: list[tuple[str, dict[str, float]]]) -> Choices | None:
    if not picks:
        return None
    excess: dict[str, float] = dict(Counter(picked for picked, _ in picks))
    for _, chances in picks:
        for name, chance in chances.items():
            excess[name] = excess.get(name, 0.0) - chance
    given = [chances[picked] for picked, chances in picks]
    distance = sum(map(abs, excess.values())) / 2 / len(picks)
    return Choices(mean_chance=fmean(given), impossible=given.count(0) / len(picks), distance=distance)


def _items(turns: Iterable[RecordedTurn], rules: Rulebook) -> Totals:
    """The items that trainers used, and those that the simulator's do when they are left to choose."""
    totals = Totals(emulator=0, simulator=0)
    for turn in turns:
        start = BattleStart.of_turn(turn.before, StatsPool(rules))
        if start.tactics.items:
            totals.emulator += sum(name in start.tactics.items for name in turn.seen)
            for seed in range(ITEM_SAMPLES):
                battle = SimulatedBattle(start, Luck(seed))
                battle.act(turn.action)
                totals.simulator += battle.foe_policy.spent / ITEM_SAMPLES
    return totals
