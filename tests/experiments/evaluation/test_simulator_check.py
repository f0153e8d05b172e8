from dataclasses import replace

import pytest
from tallgrass.bridge.creatures import Effect, mechanics_of
from tallgrass.bridge.simulation.battle import BattleStart
from tallgrass.bridge.simulation.stats import StatsPool
from tallgrass.experiments.environments import OPENING
from tallgrass.experiments.evaluation.turn_outcomes import allowed, observed
from tallgrass.experiments.evaluation.turn_recording import WatchedSession, record_turns
from tallgrass.experiments.start_states import start_states
from tallgrass.games.cartridge import load_cartridge
from tallgrass.games.crystal.rom.world import read_world
from tallgrass.games.pokemon.text import announced
from tallgrass.games.staging import SWITCH


@pytest.mark.cartridge
@pytest.mark.parametrize("game", ["red", "crystal"])
def test_the_simulator_allows_the_game_s_turns_and_not_altered_ones(game, request, tmp_path):
    (path := tmp_path / "game.gb").write_bytes(request.getfixturevalue(f"{game}_image"))
    session = WatchedSession(cartridge := load_cartridge(path))
    areas, pool = session.game.atlas.areas, StatsPool(session.game.rulebook)
    state = [one for one in start_states(cartridge, OPENING) if areas[one.area].encounter_rate][-1]
    turns = [turn for turn, _ in zip(record_turns(session, state, 0), range(30), strict=False)]
    session.emulator.close()
    starts = [BattleStart.of_turn(turn.before, pool) for turn in turns]
    assert sum(all(allowed(*pair)) for pair in zip(turns, starts, strict=True)) >= len(turns) - 1

    def healed(turn):
        first, *others = turn.after.party
        party = (replace(first, hp=first.hp + observed(turn).mine + 1), *others)
        return turn._replace(after=replace(turn.after, party=party))

    hits = [pair for pair in zip(turns, starts, strict=True) if pair[0].seen and observed(pair[0]).mine > 0]
    assert len(hits) > 5
    assert not any(allowed(healed(turn), start)[0] for turn, start in hits[:3])


def test_crystal_s_rules_are_its_own(crystal_image):
    rules = read_world(crystal_image).rules
    assert mechanics_of(rules).ailment_share == 1 / 8
    assert rules.moves["ROLLOUT"].effect is Effect.ESCALATE
    assert rules.moves["BODY SLAM"].chance == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("ONE 12 TWO 9 Enemy ONE used BIG HIT!", "BIG HIT"),
        ("ONE 12 TWO 9 Enemy ONE used BIG H", None),
        ("ONE 12 TWO 9 TWO used BIG HIT!", None),
        ("ONE 12 TWO 9 SOMEONE used GOOD DRINK on ONE!", "GOOD DRINK"),
        ("ONE 12 TWO 9 SOMEONE with- drew ONE!", SWITCH),
    ],
)
def test_only_the_foe_s_whole_announcements_count(text, action):
    assert announced(text) == action
