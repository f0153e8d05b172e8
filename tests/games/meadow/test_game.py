"""The adapter and the engine together, on PyBoy."""

import json
from ctypes import sizeof
from itertools import product

import numpy as np
from tallgrass.bridge.controls import Direction
from tallgrass.bridge.creatures import ItemRole
from tallgrass.bridge.facts import Ability, beaten, holds
from tallgrass.bridge.geography import Position, ThingKind, Tile, ledge
from tallgrass.bridge.snapshot import Fight, Flee, Mode, Switch, UseItem
from tallgrass.games.meadow import layout
from tallgrass.games.meadow.layout import CreatureRecord, State


def poke(player, offset, *values):
    """Sets up a situation that would take long to play into."""
    for at, value in enumerate(values):
        player.emulator.memory[layout.STATE_ADDRESS + offset + at] = value


def item_for(player, role):
    return next(item for item in player.game.rulebook.items.values() if item.role is role)


def stock_up(player, role, count):
    name = item_for(player, role).name
    poke(player, State.bag.offset + player.game.rulebook.item_names.index(name), count)
    return name


def set_hp(player, member, hp):
    poke(player, State.party.offset + member * sizeof(CreatureRecord) + CreatureRecord.hp.offset, hp)


def catch_one(player):
    net, owned = stock_up(player, ItemRole.CAPTURE, 30), len(player.now.party + player.now.stored)
    player.meet_wild_creature()
    assert player.now.battle.catchable
    while player.game.in_battle():
        set_hp(player, 0, player.now.party[0].max_hp)
        player.run(player.game.act(UseItem(net)))
        player.carry_on(until=(Mode.FREE, Mode.COMMAND))
    assert len(player.now.party + player.now.stored) == owned + 1


def test_the_route_wins_the_game_and_what_people_say_leads_the_way(power_on):
    player = power_on(1)
    game, heard, modes = player.game, [], set()
    take_speech = game.take_speech

    def overhear():
        heard.append(speech := take_speech())
        return speech

    game.take_speech = overhear
    player.after_press = lambda: modes.add(player.now.mode)
    player.carry_on()
    deeds = {deed.subgoal: deed for deed in game.story.backbone.deeds}
    for step in game.story.route:
        deed = deeds[step.subgoal]
        if deed.id.startswith("fetch:"):
            holder = game.atlas.things[step.subgoal.thing]
            said = " ".join(speech.text for speech in heard if speech)
            if holder.name not in said:
                gossips = [one.id for one in game.atlas.things.values() if f"Ask {one.name} " in said]
                said = " ".join(player.talk(gossip).text for gossip in gossips[::-1])
            assert holder.name in said
            assert game.atlas.areas[holder.position.area].name in said
        player.take(step)
        assert holds(deed.gives, player.now.facts), deed.id
    assert player.now.milestones == ("starter", "badge-1", "badge-2", "badge-3", "champion")
    assert {Mode.QUESTION, Mode.COMMAND, Mode.FORGET} <= modes
    assert holds([term for step in game.story.route for term in step.subgoal.until], player.now.facts)


def test_a_holder_only_chatters_until_the_seeker_has_asked(power_on):
    player = power_on(1)
    player.carry_on()
    route = player.game.story.route
    deeds = {deed.subgoal: deed for deed in player.game.story.backbone.deeds}
    at = next(at for at, step in enumerate(route) if deeds[step.subgoal].id.startswith("fetch:"))
    for step in route[: at - 1]:
        player.take(step)
    chatter = player.talk(route[at].subgoal.thing)
    assert not holds(route[at].subgoal.until, player.now.facts)
    player.take(route[at - 1])
    assert player.talk(route[at].subgoal.thing) != chatter
    assert holds(route[at].subgoal.until, player.now.facts)


def test_a_guard_turns_back_a_player_without_a_creature(power_on):
    player = power_on(0)
    player.carry_on()
    gate = next(gate for gate in player.gates if gate.needs == ("starter",))
    post, player.gates = Position(gate.area, *gate.cells[0]), ()
    player.game.take_speech()
    while player.game.mode() is Mode.FREE:
        player.head_for(lambda at: at == post)
    player.carry_on()
    speech = player.game.take_speech()
    assert player.atlas.things[speech.thing].name in gate.about
    assert speech.text.count("Not without a creature") == 1
    assert player.now.position in [post.ahead(direction) for direction in Direction]
    assert player.game.take_speech() is None


def test_saying_no_takes_nothing(power_on):
    player = power_on(0)
    player.carry_on()
    direction = player.approach(player.game.story.route[0].subgoal.thing)
    player.run(player.game.interact(direction))
    assert player.now.question.choices == ("YES", "NO")
    assert player.now.question.text.startswith("Take ")
    player.carry_on(answer=1)
    assert player.now.party == ()


def test_a_ledge_is_hopped_one_way_only(player):
    route = min(
        (area for area in player.atlas.areas.values() if area.wild), key=lambda area: area.wild[0].level
    )
    solid = {thing.position for thing in route.things}
    hops = [
        (middle.ahead(direction.opposite), direction, middle.ahead(direction))
        for direction in Direction
        for middle in (
            Position(route.id, x, y) for y, x in np.argwhere(route.tiles == ledge(direction)).tolist()
        )
    ]
    start, direction, end = next(
        hop
        for hop in hops
        if all(route.tiles[at.y, at.x] == Tile.FLOOR and at not in solid for at in hop[::2])
    )
    player.walk(lambda at: at == start)
    for way in (direction, direction.opposite):
        player.run(player.game.step(way))
        player.carry_on()
        assert player.now.position == end


def test_wanderers_move_and_stay_near_home(player):
    player.walk(lambda at: player.atlas.areas[at.area].outdoors)
    wanderer = next(thing for thing in player.atlas.areas[player.now.position.area].things if thing.wanders)
    cells = set()
    for _ in range(100):
        player.run(player.game.idle(30))
        cells.add(player.now.actors[wanderer.id])
    x, y = wanderer.position.cell
    assert len(cells) > 2
    assert cells <= set(product(range(x - 1, x + 2), range(y - 1, y + 2)))


def test_the_rulebook_predicts_the_engine(player):
    rulebook, hits = player.game.rulebook, []
    for _ in range(8):
        player.meet_wild_creature()
        before = player.now.battle
        assert before.foe == rulebook.typical(before.foe.species, before.foe.level)
        slot = len(hits) % 2
        damage = rulebook.damage(before.mine, before.foe, before.mine.moves[slot].name)
        player.run(player.game.act(Fight(slot)))
        player.carry_on(until=(Mode.FREE, Mode.COMMAND))
        if after := player.now.battle:
            hits.append(before.foe.hp - after.foe.hp)
            assert damage.low <= hits[-1] <= damage.critical_high
            assert after.mine.moves[slot].pp == before.mine.moves[slot].pp - 1
        player.carry_on()
        set_hp(player, 0, player.now.party[0].max_hp)
    assert len(hits) > 3


def test_catching_switching_replacing_and_fleeing(player):
    game = player.game
    catch_one(player)
    first, second = player.now.party
    player.meet_wild_creature()
    set_hp(player, 1, 1)
    player.run(game.act(Switch(1)))
    player.carry_on(until=(Mode.REPLACE, Mode.COMMAND))
    assert game.mode() is Mode.REPLACE
    assert (player.now.battle.member, player.now.battle.mine.hp) == (1, 0)
    player.run(game.act(Switch(0)))
    player.carry_on(until=(Mode.COMMAND,))
    player.run(game.act(Flee()))
    player.carry_on(until=(Mode.FREE, Mode.COMMAND))
    assert not game.in_battle()

    assert not player.run(game.use_item(stock_up(player, ItemRole.HEAL, 1), 1))
    assert player.run(game.use_item(stock_up(player, ItemRole.REVIVE, 1), 1))
    assert player.run(game.swap(0, 1))
    assert [member.species for member in player.now.party] == [second.species, first.species]
    assert player.now.party[0].hp == second.max_hp // 2


def test_the_bunk_stores_creatures_but_never_the_last(player):
    catch_one(player)
    direction = player.approach(*player.all_of(ThingKind.STORAGE))
    party = player.now.party
    assert player.run(player.game.deposit(direction, 0))
    assert not player.run(player.game.deposit(direction, 0))
    assert (player.now.stored, player.now.party) == (party[:1], party[1:])
    assert player.run(player.game.withdraw(direction, 0))
    assert player.now.party == party[::-1]


def test_a_blackout_shows_and_costs_half_the_money(player):
    player.heal()
    inn = player.now.position
    player.meet_wild_creature()
    money = player.now.money
    set_hp(player, 0, 1)
    poke(player, State.party.offset + CreatureRecord.attack.offset, 1)
    wiped = []
    player.after_press = lambda: wiped.append(player.game.in_battle() and not player.now.party[0].hp)
    player.carry_on()
    assert any(wiped)
    assert (player.now.position, player.now.money) == (inn, money // 2)
    assert player.now.party[0].hp == player.now.party[0].max_hp


def test_a_creature_without_pp_still_fights(player):
    player.meet_wild_creature()
    poke(player, State.party.offset + CreatureRecord.pp.offset, 0, 0, 0, 0)
    foe = player.now.battle.foe
    player.run(player.game.act(Fight(0)))
    player.carry_on(until=(Mode.COMMAND,))
    assert player.now.battle.foe.hp < foe.hp


def test_shopping(player):
    game, tonic = player.game, item_for(player, ItemRole.HEAL)
    player.talk(*player.all_of(ThingKind.SHOP))
    assert any(beaten(trainer) in player.now.facts for trainer in player.all_of(ThingKind.TRAINER))
    money = player.now.money
    assert not player.run(game.buy(tonic.name, 50))
    assert not player.run(game.buy(item_for(player, ItemRole.KEY).name, 1))
    assert player.run(game.buy(tonic.name, 2))
    assert not player.run(game.sell(tonic.name, 3))
    assert player.run(game.sell(tonic.name, 1))
    assert (player.now.bag, player.now.money) == ({tonic.name: 1}, money - 2 * tonic.price + tonic.price // 2)
    player.run(game.dismiss())
    assert game.mode() is Mode.FREE
    assert player.run(game.discard(tonic.name))
    assert not player.now.bag


def test_what_the_game_refuses_leaves_the_player_free(player):
    game = player.game
    for routine in (
        game.use_item("No Such Thing"),
        game.discard(stock_up(player, ItemRole.KEY, 1)),
        game.swap(0, 3),
        game.use_ability(Ability.CUT, Direction.DOWN),
        game.use_ability(Ability.FLY, area=player.now.position.area),
        game.withdraw(Direction.DOWN, 0),
    ):
        frame = player.emulator.frame
        assert not player.run(routine)
        assert game.mode() is Mode.FREE
        assert player.emulator.frame > frame


def test_a_restored_adapter_keeps_untaken_speech_and_does_not_hear_it_twice(power_on):
    first, second = power_on(0), power_on(0)
    first.carry_on(until=(Mode.TEXT,))
    first.run(first.game.advance())
    second.emulator.load_state(first.emulator.save_state(), first.emulator.frame)
    second.game.restore(json.loads(json.dumps(first.game.state())))
    for player in (first, second):
        player.carry_on()
    speech = second.game.take_speech()
    assert speech == first.game.take_speech()
    assert speech.text.count("Champion") == 1


def test_the_seed_picks_the_luck(power_on):
    def stroll(luck):
        player = power_on(0, luck)
        player.carry_on()
        player.run(player.game.idle(3000))
        return player.now.actors

    assert stroll(0) == stroll(0) != stroll(1)
