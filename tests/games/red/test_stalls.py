"""Moments at which other agents have stalled, on the real game."""

from itertools import pairwise

from support.red_stage import RedRig
from tallgrass.bridge.controls import wait
from tallgrass.bridge.geography import Position
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.snapshot import Mode
from tallgrass.bridge.subgoals import Deposit, GoTo, Heal, Lead, TalkTo, Train, Use, Withdraw
from tallgrass.executor.pathfinding.graph import STANDABLE
from tallgrass.games.red.addresses import RED as at


def test_a_level_up_box_and_a_new_move_in_mid_battle(rig):
    moves = "TACKLE", "GROWL", "QUICK ATTACK", "TAIL WHIP"
    rig.party(rig.member("RATTATA", 13, *moves, experience=14**3 - 1))
    rig.warp("viridian-forest", 2)
    rig.succeed(
        TalkTo(thing="viridian-forest/bug-catcher-1", until=("beaten:viridian-forest/bug-catcher-1",))
    )
    (rat,) = rig.now.party
    assert rat.level == 14 and [move.name for move in rat.moves].count("HYPER FANG") == 1
    assert len(rig.logged("battle")[-1].foes) == 2


def test_a_repel_wears_off_in_mid_route(rig):
    rig.hero()
    rig.bag({"REPEL": 1})
    rig.calm("mt-moon-1f")
    rig.warp("mt-moon-1f")
    rig.write(at.wRepelRemainingSteps, [5])
    outcome = rig.succeed(GoTo(area="mt-moon-1f", cell=(5, 8)))
    assert outcome.conversations and "REPEL" not in rig.now.bag and not rig.logged("battle")


def test_two_members_with_one_name_of_whom_one_has_fainted(rig):
    rig.party(rig.member("PIDGEY", 20, hp=0), rig.member("PIDGEY", 20, hp=5))
    rig.bag({"POTION": 1, "REVIVE": 1})
    rig.succeed(Use(item="POTION", member=1))
    assert [one.hp for one in rig.now.party] == [0, 25]
    rig.succeed(Lead(member=1))
    rig.succeed(Use(item="REVIVE", member=1))
    assert rig.now.party[0].hp == 25 and rig.now.party[1].hp > 0


def test_no_position_is_read_during_a_map_change(rig):
    seen = []
    rig.hero()
    rig.after_press = lambda: seen.append(rig.now.position)
    rig.succeed(GoTo(area="viridian-mart"))
    areas = rig.game.atlas.areas
    assert {place.area for place in seen} == {
        "oaks-lab",
        "pallet-town",
        "route-1",
        "viridian-city",
        "viridian-mart",
    }
    assert all(STANDABLE[areas[place.area].tiles[place.y, place.x]] for place in seen)
    assert all(abs(a.x - b.x) + abs(a.y - b.y) <= 2 for a, b in pairwise(seen) if a.area == b.area)


def test_a_nurse_who_is_not_loaded_from_the_doorway(rig):
    rig.party(rig.member("PIDGEY", 20, hp=3))
    rig.warp("indigo-plateau-lobby", outside="indigo-plateau")
    nurse_picture = 0xC112
    assert rig.memory[nurse_picture] == 0xFF
    rig.succeed(Heal())
    assert rig.now.party[0].hp == rig.now.party[0].max_hp


def test_a_person_in_a_one_tile_gap(rig):
    """Until the ticket is won, a guard stands on the only way out of the town."""
    rig.warp("cerulean-city", 2)
    assert rig.do(GoTo(area="cerulean-trashed-house")).cause is Cause.NO_ROUTE
    rig.facts("gone:cerulean-city/guard-2")
    rig.succeed(GoTo(area="cerulean-trashed-house"))


def test_a_party_that_shrinks_and_grows_at_the_computer(rig):
    rig.party(*(rig.member(name, 10) for name in ("PIDGEY", "RATTATA", "SPEAROW")))
    rig.warp("viridian-center", outside="viridian-city")
    rig.succeed(Deposit(member=1))
    assert [one.species for one in (*rig.now.party, *rig.now.stored)] == ["PIDGEY", "SPEAROW", "RATTATA"]
    rig.succeed(Withdraw(index=0))
    assert [one.species for one in rig.now.party] == ["PIDGEY", "SPEAROW", "RATTATA"]


def test_a_blackout_is_a_lost_battle_and_play_goes_on(rig):
    rig.party(rig.member("MAGIKARP", 5, hp=1))
    rig.warp("pewter-gym", outside="pewter-city")
    outcome = rig.do(TalkTo(thing="pewter-gym/brock", until=("boulder-badge",)))
    assert outcome.cause is Cause.LOST_BATTLE and outcome.foe_level in (11, 12)
    assert rig.now.position == Position("pallet-town", 5, 6)
    rig.succeed(GoTo(area="oaks-lab"))


def test_with_no_pp_it_struggles(rig):
    rig.party(rig.member("SNORLAX", 60, "TACKLE", pp=0))
    rig.warp("viridian-forest", 2)
    rig.succeed(TalkTo(thing="viridian-forest/bug-catcher-1"))
    assert set(rig.logged("battle")[-1].actions) == {"struggle"}


def test_an_evolution_is_let_through(rig):
    rig.party(rig.member("RATTATA", 19, experience=20**3 - 1))
    rig.succeed(Train(level=20, area="route-1"))
    assert rig.now.party[0].species == "RATICATE"


def test_an_unknown_guard_is_learned_with_his_words(red_image):
    rig = RedRig(red_image, knows_gates=False)
    rig.warp("route-5-gate", 2, outside="route-5")
    outcome = rig.do(GoTo(area="route-5-gate", cell=(3, 4)))
    assert outcome.cause is Cause.TURNED_BACK and "thirsty" in outcome.detail


def test_slow_options_are_made_quick(rig):
    rig.write(at.wOptions, [0x05])
    rig.succeed(GoTo(area="pallet-town"))
    assert rig.memory[at.wOptions] == 0xC1 and rig.game.mode() is Mode.FREE


def test_training_that_flees_every_battle_is_handed_back(rig):
    rig.party(rig.member("ELECTRODE", 12, "TACKLE", hp=1))
    outcome = rig.do(Train(level=13, area="route-1"))
    assert outcome.cause is Cause.WORN_OUT and len(rig.logged("battle")) < 15


def test_a_question_is_read_whole_and_an_offer_for_money_is_declined(rig):
    rig.hero()
    rig.money(900)
    rig.warp("mt-moon-center")
    things = rig.game.atlas.areas["mt-moon-center"].things
    pedlar = next(one.id for one in things if one.position.cell == (10, 6))
    (heard,) = rig.succeed(TalkTo(thing=pedlar)).conversations
    assert (heard.answer, rig.now.money) == ("NO", 900)
    assert len(rig.logged("answer")[0].question) > 2 * len(heard.question)
    rig.succeed(TalkTo(thing=pedlar, answers=heard.other_answers))
    assert rig.now.money == 400


def test_the_player_walks_on_after_the_game_has_overwritten_its_copy_of_the_map(rig):
    rig.warp("viridian-center")
    rig.write(at.wTileMap, [0xA0] * 360)
    start = rig.now.position
    rig.succeed(GoTo(area=start.area, cell=(start.x, start.y - 3)))


def test_the_menu_opens_where_a_crowd_slows_the_game(rig):
    rig.hero()
    rig.bag({"POTION": 3})
    rig.calm("route-19")
    rig.warp("fuchsia-city")
    rig.succeed(GoTo(area="route-19", cell=(9, 9)))
    machine = rig.machine
    machine.run(wait(10))
    state, start = machine.save_state(), machine.frame
    while rig.game.mode() is Mode.FREE:  # until a frame ends inside the game's loop
        assert machine.frame < start + 1000
        machine.run(wait(1))
    just_before = machine.frame - start - 2
    machine.load_state(state, start)
    machine.run(wait(just_before))
    for press in rig.game.discard("POTION", 1):
        rig.machine.run(press)
    assert rig.now.bag == {"POTION": 2}
