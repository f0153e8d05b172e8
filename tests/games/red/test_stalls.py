"""Moments at which other agents have stalled, on the real game."""

from itertools import pairwise

from support.red_stage import Stage
from tallgrass.bridge.geography import Position
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.snapshot import Mode
from tallgrass.bridge.subgoals import Deposit, GoTo, Heal, Lead, TalkTo, Train, Use, Withdraw
from tallgrass.executor.pathfinding.graph import STANDABLE
from tallgrass.games.red.addresses import RED as at


def test_a_level_up_box_and_a_new_move_in_mid_battle(stage):
    moves = "TACKLE", "GROWL", "QUICK ATTACK", "TAIL WHIP"
    stage.party(stage.member("RATTATA", 13, *moves, experience=14**3 - 1))
    stage.warp("viridian-forest", 2)
    stage.succeed(
        TalkTo(thing="viridian-forest/bug-catcher-1", until=("beaten:viridian-forest/bug-catcher-1",))
    )
    (rat,) = stage.now.party
    assert rat.level == 14 and [move.name for move in rat.moves].count("HYPER FANG") == 1
    assert len(stage.logged("battle")[-1].foes) == 2


def test_a_repel_wears_off_in_mid_route(stage):
    stage.hero()
    stage.bag({"REPEL": 1})
    stage.calm("mt-moon-1f")
    stage.warp("mt-moon-1f")
    stage.write(at.wRepelRemainingSteps, [5])
    outcome = stage.succeed(GoTo(area="mt-moon-1f", cell=(5, 8)))
    assert outcome.conversations and "REPEL" not in stage.now.bag and not stage.logged("battle")


def test_two_members_with_one_name_of_whom_one_has_fainted(stage):
    stage.party(stage.member("PIDGEY", 20, hp=0), stage.member("PIDGEY", 20, hp=5))
    stage.bag({"POTION": 1, "REVIVE": 1})
    stage.succeed(Use(item="POTION", member=1))
    assert [one.hp for one in stage.now.party] == [0, 25]
    stage.succeed(Lead(member=1))
    stage.succeed(Use(item="REVIVE", member=1))
    assert stage.now.party[0].hp == 25 and stage.now.party[1].hp > 0


def test_no_position_is_read_during_a_map_change(stage):
    seen = []
    stage.hero()
    stage.after_press = lambda: seen.append(stage.now.position)
    stage.succeed(GoTo(area="viridian-mart"))
    areas = stage.game.atlas.areas
    assert {place.area for place in seen} == {
        "oaks-lab",
        "pallet-town",
        "route-1",
        "viridian-city",
        "viridian-mart",
    }
    assert all(STANDABLE[areas[place.area].tiles[place.y, place.x]] for place in seen)
    assert all(abs(a.x - b.x) + abs(a.y - b.y) <= 2 for a, b in pairwise(seen) if a.area == b.area)


def test_a_nurse_who_is_not_loaded_from_the_doorway(stage):
    stage.party(stage.member("PIDGEY", 20, hp=3))
    stage.warp("indigo-plateau-lobby", outside="indigo-plateau")
    nurse_picture = 0xC112
    assert stage.memory[nurse_picture] == 0xFF
    stage.succeed(Heal())
    assert stage.now.party[0].hp == stage.now.party[0].max_hp


def test_a_person_in_a_one_tile_gap(stage):
    """Until the ticket is won, a guard stands on the only way out of the town."""
    stage.warp("cerulean-city", 2)
    assert stage.do(GoTo(area="cerulean-trashed-house")).cause is Cause.NO_ROUTE
    stage.facts("gone:cerulean-city/guard-2")
    stage.succeed(GoTo(area="cerulean-trashed-house"))


def test_a_party_that_shrinks_and_grows_at_the_computer(stage):
    stage.party(*(stage.member(name, 10) for name in ("PIDGEY", "RATTATA", "SPEAROW")))
    stage.warp("viridian-center", outside="viridian-city")
    stage.succeed(Deposit(member=1))
    assert [one.species for one in (*stage.now.party, *stage.now.stored)] == ["PIDGEY", "SPEAROW", "RATTATA"]
    stage.succeed(Withdraw(index=0))
    assert [one.species for one in stage.now.party] == ["PIDGEY", "SPEAROW", "RATTATA"]


def test_a_blackout_is_a_lost_battle_and_play_goes_on(stage):
    stage.party(stage.member("MAGIKARP", 5, hp=1))
    stage.warp("pewter-gym", outside="pewter-city")
    outcome = stage.do(TalkTo(thing="pewter-gym/brock", until=("boulder-badge",)))
    assert outcome.cause is Cause.LOST_BATTLE and outcome.foe_level in (11, 12)
    assert stage.now.position == Position("pallet-town", 5, 6)
    stage.succeed(GoTo(area="oaks-lab"))


def test_with_no_pp_it_struggles(stage):
    stage.party(stage.member("SNORLAX", 60, "TACKLE", pp=0))
    stage.warp("viridian-forest", 2)
    stage.succeed(TalkTo(thing="viridian-forest/bug-catcher-1"))
    assert set(stage.logged("battle")[-1].actions) == {"struggle"}


def test_an_evolution_is_let_through(stage):
    stage.party(stage.member("RATTATA", 19, experience=20**3 - 1))
    stage.succeed(Train(level=20, area="route-1"))
    assert stage.now.party[0].species == "RATICATE"


def test_an_unknown_guard_is_learned_with_his_words(red_image):
    stage = Stage(red_image, knows_gates=False)
    stage.warp("route-5-gate", 2, outside="route-5")
    outcome = stage.do(GoTo(area="route-5-gate", cell=(3, 4)))
    assert outcome.cause is Cause.TURNED_BACK and "thirsty" in outcome.detail


def test_slow_options_are_made_quick(stage):
    stage.write(at.wOptions, [0x05])
    stage.succeed(GoTo(area="pallet-town"))
    assert stage.memory[at.wOptions] == 0xC1 and stage.game.mode() is Mode.FREE


def test_training_that_flees_every_battle_is_handed_back(stage):
    stage.party(stage.member("ELECTRODE", 12, "TACKLE", hp=1))
    outcome = stage.do(Train(level=13, area="route-1"))
    assert outcome.cause is Cause.WORN_OUT and len(stage.logged("battle")) < 15


def test_a_question_is_read_whole_and_an_offer_for_money_is_declined(stage):
    stage.hero()
    stage.money(900)
    stage.warp("mt-moon-center")
    things = stage.game.atlas.areas["mt-moon-center"].things
    pedlar = next(one.id for one in things if one.position.cell == (10, 6))
    (heard,) = stage.succeed(TalkTo(thing=pedlar)).conversations
    assert (heard.answer, stage.now.money) == ("NO", 900)
    assert len(stage.logged("answer")[0].question) > 2 * len(heard.question)
    stage.succeed(TalkTo(thing=pedlar, answers=heard.other_answers))
    assert stage.now.money == 400


def test_the_player_walks_on_after_the_game_has_overwritten_its_copy_of_the_map(stage):
    stage.warp("viridian-center")
    stage.write(at.wTileMap, [0xA0] * 360)
    start = stage.now.position
    stage.succeed(GoTo(area=start.area, cell=(start.x, start.y - 3)))
