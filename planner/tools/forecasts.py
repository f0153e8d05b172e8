"""The answer to `lookup forecast NAME`: the estimate that upkeep prepares by."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...bridge.mechanics.grinding import fully_healed
from ...bridge.mechanics.party_health import strongest
from ...bridge.simulation.forecast import forecast
from ..commands.grammar import MAX_LEVEL
from ..commands.targets import Targets
from ..forecasts import ExpectedBattle, Forecaster

ROLLOUTS = 24
LIKELY = 0.9  # below this chance to win, the forecast is also given for more levels
MORE_LEVELS = 3


def forecast_lines(typed: str, targets: Targets) -> Iterator[str]:
    """How the party would fare against a trainer, and against the gauntlet from there on if it is in one."""
    if not targets.now.party:
        yield "You have no creature to fight with."
        return
    things = targets.matching_things(typed, targets.atlas.areas.values()) if typed else []
    battle, gauntlet = next(filter(None, map(targets.known.battle, things)), None), targets.known.gauntlet()
    if battle is None:
        unknown = f"{typed!r} is no trainer whose team you know. " if typed else ""
        yield f'{unknown}Ask for "forecast" and a trainer\'s name.'
        return
    team = ", ".join(f"{one.species} {one.level}" for one in battle.team)
    known = "" if targets.briefing.knows_trainer_parties else ", as you met it, with guessed moves"
    yield f"Against {targets.label(targets.atlas.things[battle.thing])} ({team}{known}):"
    yield from _cases([battle], targets)
    if battle in gauntlet and len(row := gauntlet[gauntlet.index(battle) :]) > 1:
        yield f"Against all {len(row)} in a row, with no healer between them:"
        yield from _cases(row, targets)
    yield f"Each figure is from {ROLLOUTS} simulated tries with the items in your bag."


def _cases(battles: Sequence[ExpectedBattle], targets: Targets) -> Iterator[str]:
    now, rules = targets.now, targets.rulebook
    rested, place = tuple(map(fully_healed, now.party)), strongest(now)
    levels = min(MORE_LEVELS, MAX_LEVEL - rested[place].level)
    grown = Forecaster(rules).grown(rested[place], levels)
    cases = {now.party: "As the party is"}
    cases.setdefault(rested, "Rested")
    cases.setdefault(
        (*rested[:place], grown, *rested[place + 1 :]), f"Rested, with {grown.species} at level {grown.level}"
    )
    for party, case in cases.items():
        found = forecast(replace(now, party=party), [one.opponent for one in battles], rules, ROLLOUTS)
        used = ", ".join(f"{count:.1f} {name}" for name, count in sorted(found.items_used.items()))
        yield (
            f"{case}: wins {found.win_chance:.0%}, a member faints in {found.faint_chance:.0%}, "
            f"{found.turns:.0f} turns, uses {used or 'no items'}."
            + f" The attacks run out of PP in {found.out_of_pp:.0%}."
            * bool(found.out_of_pp)
        )
        if found.win_chance >= LIKELY:
            return
