"""Upkeep on a drawn road, with real route search and forecasts. Damage is in proportion to the level."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from drawn_world import area, atlas, thing
from tallgrass.bridge.controls import Direction
from tallgrass.bridge.creatures import (
    Creature,
    Damage,
    Item,
    ItemRole,
    KnownMove,
    Move,
    Species,
    Stats,
    Status,
)
from tallgrass.bridge.facts import Ability, beaten
from tallgrass.bridge.geography import Encounter, Link, Position, Sight, Specimen, ThingKind
from tallgrass.bridge.mechanics.battle_log import BattleLog, Duel
from tallgrass.bridge.outcomes import Cause, Outcome
from tallgrass.bridge.snapshot import Limits, Mode, Snapshot
from tallgrass.bridge.story import Ambush, Backbone, Deed
from tallgrass.bridge.subgoals import (
    Buy,
    Catch,
    Deposit,
    GoTo,
    Heal,
    Lead,
    PickUp,
    Sell,
    TalkTo,
    Train,
    Use,
    Withdraw,
)
from tallgrass.executor.pathfinding.router import Router
from tallgrass.planner.base import Briefing, Situation
from tallgrass.planner.commands.targets import Targets
from tallgrass.planner.memory.journal import Journal
from tallgrass.planner.scripted.upkeep import trip
from tallgrass.planner.scripted.upkeep.loops import kinds_in_a_loop
from tallgrass.planner.scripted.upkeep.preparation import Upkeep
from tallgrass.planner.scripted.upkeep.profiles import EXPLORER, Requirements
from tallgrass.planner.tools.lookup import look_up

STATS = Stats(50, 50, 50, 50, 50)
SNIP = Move("Snip", "plain", 10, 1.0, 40, ability=Ability.CUT)
MOVES = {
    one.name: one for one in (Move("Bite", "plain", 50, 1.0, 40), Move("Maul", "plain", 150, 1.0, 40), SNIP)
}
ITEMS = (
    Item("Tonic", ItemRole.HEAL, 300, 100),
    Item("Salve", ItemRole.CURE, 100, cures=frozenset({Status.POISONED})),
    Item("Gem", ItemRole.OTHER, 6000),
    Item("Candy", ItemRole.GROW, amount=1),
    Item("Snare", ItemRole.CAPTURE, amount=100),
    Item("Manual", ItemRole.TEACH, teaches="Maul"),
    Item("Shears", ItemRole.TEACH, teaches="Snip", permanent=True),
)


def creature(species="Pup", level=20, **fields):
    made = Creature(species, level, 100, 100, STATS, ("plain",), (KnownMove("Bite", 40, 40),))
    return replace(made, **fields)


def damage(attacker, defender, move):
    high = attacker.level * MOVES[move].power // 50 * (3 if attacker.species == "Wolf" else 1)
    return Damage(high * 9 // 10, high, 1.0)


RULES = SimpleNamespace(
    species={
        name: Species(name, ("plain",), 50, STATS, 50, frozenset(MOVES)) for name in ("Pup", "Moth", "Wolf")
    },
    moves=MOVES,
    items={one.name: one for one in ITEMS},
    party_size=3,
    bag_size=12,
    typical=creature,
    damage=damage,
    catch_chance=lambda target, ball: 1.0,
)
BOSS = TalkTo(thing="hall/boss", until=(beaten("hall/boss"),))


def trainer(name, x, *levels):
    return thing(name, x, 1, ThingKind.TRAINER, party=tuple(Specimen("Moth", level) for level in levels))


class Road:
    """A field with grass, a town with a healer and a shop, and a hall with the boss. Doors lead both ways."""

    def __init__(self, *levels, things=(), start="town", knows=True, story=None, wild=("Moth", 5), **now):
        services = (
            thing("town/nurse", 2, 1, ThingKind.HEALER),
            thing("town/clerk", 4, 1, ThingKind.SHOP, stock=("Tonic",)),
        )
        everything, names = (*services, trainer("hall/boss", 6, *levels), *things), ("field", "town", "hall")

        def room(at, name):
            doors = [((0, 0), at - 1, 8), ((9, 0), at + 1, 1)]
            links = tuple(Link(cell, Position(names[to], x, 0)) for cell, to, x in doors if 0 <= to < 3)
            grass = {"wild": (Encounter(*wild, 1.0),), "encounter_rate": 0.2} if name == "field" else {}
            own = tuple(one for one in everything if one.position.area == name)
            return area(
                name, ".......... .........." + " ,,,,,,,,,," * bool(grass), things=own, links=links, **grass
            )

        world = atlas(*(room(at, name) for at, name in enumerate(names)))
        backbone = (
            Backbone(deeds=(Deed(id="boss", about="", subgoal=BOSS),), **(story or {}))
            if knows
            else Backbone()
        )
        self.briefing, self.router = Briefing(world, RULES, "", backbone), Router(world)
        self.now = Snapshot(Mode.FREE, Position(start, 1, 0), **{"party": (creature(),), **now})
        self.journal = Journal(areas_seen=frozenset(names))

    @property
    def situation(self):
        return Situation(0, self.now, self.router.survey(self.now), self.journal)

    def upkeep(self, goal=BOSS, **needs):
        decision = Upkeep(self.briefing, EXPLORER).before(
            goal, self.situation, Requirements(**needs), lambda _: True
        )
        return decision and decision.subgoal

    def lose(self, level):
        duel = Duel(
            member=0,
            mine="Pup",
            my_level=20,
            my_max_hp=100,
            foe="Moth",
            foe_level=level,
            foe_left=1,
            foes_waiting=1,
            outsped=False,
        )
        outcome = Outcome(subgoal=BOSS, cause=Cause.LOST_BATTLE, defeat=BattleLog(wild=False, duels=[duel]))
        self.journal = self.journal.after(BOSS, outcome, self.now)

    def do(self, *subgoals):
        for subgoal in subgoals:
            self.journal = self.journal.after(subgoal, Outcome(subgoal=subgoal, cause=Cause.DONE), self.now)

    def look_up(self, query):
        return look_up(query, Targets(self.briefing, self.situation))


def test_a_likely_win_needs_nothing_and_a_likely_loss_is_trained_for_first():
    assert Road(8).upkeep() is None
    assert Road(18, 18).upkeep() == Train(level=21, area="field")


def test_potions_come_before_training_where_they_are_enough():
    assert Road(18, 18, bag={"Tonic": 4}).upkeep() is None
    assert Road(18, 18, money=3000).upkeep().item == "Tonic"


def test_what_is_good_only_for_its_price_pays_for_them():
    assert Road(18, 18, bag={"Gem": 1}).upkeep() == Sell(item="Gem", thing="town/clerk")


def test_an_easy_trainer_comes_before_wild_creatures():
    road = Road(18, 18, things=[trainer("field/hiker", 5, 8)])
    assert road.upkeep() == TalkTo(thing="field/hiker", until=(beaten("field/hiker"),))


def test_the_experience_of_a_likely_win_on_the_way_comes_before_other_training():
    guard = replace(trainer("hall/guard", 3, 15), sight=Sight(1, (Direction.UP,)))
    road = Road(18, 18, things=[guard])
    assert road.upkeep() == TalkTo(thing=guard.id, until=(beaten(guard.id),))


def test_a_candy_is_kept_for_the_last_battles():
    assert Road(8, bag={"Candy": 20}).upkeep() is None
    assert Road(18, 18, bag={"Candy": 20}, story={"gauntlet": ("hall/boss",)}).upkeep() == Use(
        item="Candy", member=0
    )


def test_a_standing_creature_is_caught_and_put_first_only_where_that_saves_training():
    wolf = [thing("field/wolf", 5, 1, ThingKind.CREATURE, party=(Specimen("Wolf", 20),))]
    assert Road(8, things=wolf, bag={"Snare": 1}).upkeep() is None
    assert Road(18, 18, things=wolf, bag={"Snare": 1}).upkeep() == Catch(
        species=("Wolf",), thing="field/wolf"
    )
    assert Road(18, 18, party=(creature(), creature("Wolf"))).upkeep() == Lead(member=1)


@pytest.mark.parametrize(("level", "recruits"), [(20, True), (13, False)])
def test_a_wild_creature_is_recruited_only_once_the_first_has_grown(level, recruits):
    road = Road(18, 18, wild=("Wolf", level), party=(creature(level=level),), bag={"Snare": 1})
    assert isinstance(road.upkeep(), Catch) is recruits


def test_a_standing_creature_is_left_alone_where_the_first_encounter_has_been():
    wolf = [thing("field/wolf", 5, 1, ThingKind.CREATURE, party=(Specimen("Wolf", 40),))]

    def upkeep(*spent):
        limits, party = Limits(True, spent=frozenset(spent)), (creature(level=29),)
        return Road(18, 18, things=wolf, party=party, bag={"Snare": 1}, limits=limits).upkeep()

    assert upkeep() == Catch(species=("Wolf",), thing="field/wolf")
    assert isinstance(upkeep("field"), Train)


def test_a_weak_creature_is_caught_and_raised_where_that_saves_training():
    def upkeep(*party, foes=(24,) * 5, wild=("Moth", 9)):
        return Road(*foes, wild=wild, party=party, bag={"Snare": 1}).upkeep()

    first, pupil = creature(), creature("Wolf", 13)
    assert upkeep(first, wild=("Wolf", 13)) == Catch(species=("Wolf",), area="field")
    assert upkeep(first, pupil) == Lead(member=1)
    assert upkeep(pupil, first) == Train(level=14, area="field")
    assert upkeep(first, replace(pupil, hp=20)) == Heal()
    assert upkeep(first, pupil, foes=(8,)) is None


def test_errands_in_passing_come_before_a_pupil_takes_the_lead():
    road = Road(*(24,) * 5, wild=("Moth", 9), party=(creature(), creature("Wolf", 13)), money=1000)
    assert isinstance(road.upkeep(), Buy)


def test_a_weak_creature_is_not_raised_if_it_would_be_no_better():
    road = Road(18, 18, 18, party=(creature(), creature("Moth", 12)))
    assert road.upkeep() == Train(level=21, area="field")


@pytest.mark.parametrize(
    ("done", "barred"),
    [
        ([Deposit(member=1), Withdraw(index=0)] * 2, {"deposit", "withdraw"}),
        ([Buy(item="Tonic"), Heal(), Sell(item="Tonic")] * 2, {"buy", "sell"}),
        ([Lead(member=1)] * 3, {"lead"}),
        ([Deposit(member=1), Withdraw(index=0), BOSS] * 2, set()),
        ([Deposit(member=1), Deposit(member=1), Withdraw(index=0), Withdraw(index=0)], set()),
        ([Sell(item="Gem"), Buy(item="Tonic"), Sell(item="Salve"), Buy(item="Tonic", count=2)], set()),
    ],
)
def test_errands_that_undo_each_other_are_found(done, barred):
    road = Road(8)
    road.do(*done)
    assert kinds_in_a_loop(road.journal) == barred


def test_such_errands_wait_until_something_else_has_been_done():
    road = Road(8, money=3000)
    road.do(*[Buy(item="Tonic"), Sell(item="Tonic")] * 2)
    assert road.upkeep() is None
    road.do(GoTo(area="town"))
    assert road.upkeep().item == "Tonic"


def test_nothing_is_bought_from_a_shop_that_has_yet_to_open():
    story = {"shops_open": {"town/clerk": ("delivered",)}}
    assert Road(8, money=3000, story=story).upkeep() is None
    assert Road(8, money=3000, story=story, facts=frozenset({"delivered"})).upkeep().item == "Tonic"


def test_a_trainer_whom_the_way_goes_round_is_not_prepared_for():
    guard = replace(trainer("field/guard", 3, 18, 18), sight=Sight(1, (Direction.UP,)))
    road, goal = Road(8, things=[guard], start="field"), GoTo(area="field", cell=(5, 0))
    assert road.upkeep(goal, avoid_trainers=True) is None
    assert road.upkeep(goal) is not None


def test_medicine_that_the_story_needs_is_not_used():
    road = Road(8, start="hall", party=(creature(hp=60),), bag={"Tonic": 1})
    road.router.obstructions.add(Position("hall", 0, 0))
    assert road.upkeep(keep=frozenset({"Tonic"})) is None


def test_a_healer_is_passed_by_while_an_escape_to_the_last_one_is_to_come():
    def upkeep(**now):
        return Road(8, party=(creature(hp=45),), bag={"Tonic": 4}, **now).upkeep(keep_healer=True)

    assert (upkeep(knows_escape=True), upkeep()) == (Use(item="Tonic", member=0), Heal())


@pytest.mark.parametrize("levels", [(20, 18), (20, 19, 18)])
def test_a_weak_field_move_goes_to_the_least_of_several_fighters_and_no_other_is_sought(levels):
    party = tuple(creature(level=level) for level in levels)
    storage = [thing("town/desk", 6, 1, ThingKind.STORAGE)]
    road = Road(8, things=storage, party=party, stored=(creature(level=18),), bag={"Shears": 1})
    assert road.upkeep(abilities=frozenset({Ability.CUT})) == Use(item="Shears", member=len(party) - 1)


def test_a_better_move_is_fetched_and_taught():
    manual = [thing("town/manual", 6, 1, ThingKind.ITEM, item="Manual")]
    assert Road(8, things=manual).upkeep() == PickUp(thing="town/manual")
    assert Road(8, things=manual, knows=False).upkeep() is None
    assert Road(8, bag={"Manual": 1}).upkeep() == Use(item="Manual", member=0)


def test_a_gauntlet_is_forecast_as_a_whole():
    rivals = [trainer(f"hall/rival{x}", x, 14) for x in (7, 8)]
    story = {"gauntlet": ("hall/boss", "hall/rival7", "hall/rival8")}
    assert Road(14, things=rivals).upkeep() is None
    assert isinstance(Road(14, things=rivals, story=story).upkeep(), Train)


def test_a_gauntlet_is_prepared_for_from_afar_if_there_is_no_stop_before_it(monkeypatch):
    monkeypatch.setattr(trip, "AT_THE_DOOR", 0)
    rivals = [trainer(f"hall/rival{x}", x, 14) for x in (7, 8)]
    story = {"gauntlet": ("hall/boss", "hall/rival7", "hall/rival8")}
    assert isinstance(Road(14, things=rivals, story=story, start="field").upkeep(), Train)


@pytest.mark.parametrize("has_been", [True, False])
def test_a_party_that_has_been_at_the_gauntlets_door_prepares_without_a_stop(monkeypatch, has_been):
    monkeypatch.setattr(trip, "AT_THE_DOOR", 0)
    monkeypatch.setattr(trip, "DOORWAY", 3)
    hiker, story = trainer("field/hiker", 5, 3), {"gauntlet": ("hall/boss",)}
    road = Road(18, 18, things=[hiker], story=story, start="field")
    road.journal = Journal(areas_seen=frozenset({"field", "town", *["hall"] * has_been}))
    assert (road.upkeep() == GoTo(area="town")) is not has_been


def test_a_battle_that_a_scene_starts_is_prepared_for():
    rival = replace(trainer("field/rival", 5, 18, 18), kind=ThingKind.PERSON)
    story = {"ambushes": (Ambush(thing=rival.id, area="hall", needs=("!met",)),)}
    assert isinstance(Road(8, things=[rival], story=story).upkeep(), Train)
    assert Road(8, things=[rival], story=story, facts=frozenset({"met"})).upkeep() is None


def test_a_long_way_is_broken_where_there_is_a_healer():
    assert Road(18, 18, things=[trainer("field/hiker", 5, 3)], start="field").upkeep() == GoTo(area="town")


def test_medicine_is_used_between_battles_where_there_is_no_way_back():
    road = Road(8, start="hall", party=(creature(hp=60),), bag={"Tonic": 3})
    road.router.obstructions.add(Position("hall", 0, 0))
    assert road.upkeep() == Use(item="Tonic", member=0)


def test_poison_is_cured_before_a_walk_that_it_would_not_survive():
    def upkeep(hp):
        return Road(
            8, start="hall", party=(creature(hp=hp, status=Status.POISONED),), bag={"Salve": 1}
        ).upkeep()

    assert (upkeep(2), upkeep(20)) == (Use(item="Salve", member=0), Heal())


def test_nuzlocke_rules_train_for_a_risk_that_is_otherwise_taken():
    assert Road(19, bag={"Tonic": 1}).upkeep() is None
    assert isinstance(Road(19, bag={"Tonic": 1}, limits=Limits(True)).upkeep(), Train)


def test_without_the_backbone_only_a_team_that_was_met_is_prepared_for():
    road = Road(18, 18, knows=False, money=3000, bag={"Tonic": 3})
    assert road.upkeep() is None
    road.lose(30)
    assert road.journal.last(BOSS).team == (Specimen("Moth", 30),) * 2
    assert isinstance(road.upkeep(), Buy | Train)


def test_without_the_backbone_it_trains_only_where_it_has_been():
    road = Road(8, knows=False)
    assert road.upkeep(level=21) == Train(level=21, area="field")
    road.journal = Journal(areas_seen=frozenset({"town", "hall"}))
    assert road.upkeep(level=21) is None


def test_a_stock_that_the_planner_names_is_bought_as_far_as_the_money_goes():
    assert Road(8, money=400).upkeep(stock={"Tonic": 3}) == Buy(item="Tonic", count=1)
    assert Road(8, money=100).upkeep(stock={"Tonic": 3}) is None


@pytest.mark.parametrize(
    ("levels", "words"), [((8,), "As the party is: wins 100%"), ((30, 30), "at level 23: wins 0%")]
)
def test_a_model_gets_the_forecast(levels, words):
    assert words in Road(*levels).look_up("forecast boss")


def test_without_the_backbone_a_model_gets_it_only_for_the_team_that_it_met():
    road = Road(8, knows=False)
    assert "no trainer whose team you know" in road.look_up("forecast boss")
    road.lose(30)
    assert "(Moth 30, Moth 30, as you met it" in road.look_up("forecast boss")
