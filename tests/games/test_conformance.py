"""What every adapter must do, whatever its game. A new one adds its image to GAMES."""

import json
import random
import re
from contextlib import closing
from dataclasses import replace
from itertools import groupby

import pytest
from support.rig import Rig
from tallgrass.bridge.controls import Direction, hold, wait
from tallgrass.bridge.creatures import ItemRole
from tallgrass.bridge.facts import holds
from tallgrass.bridge.geography import Specimen, ThingKind, Tile
from tallgrass.bridge.mechanics.trainers import opponent
from tallgrass.bridge.orders import Orders
from tallgrass.bridge.outcomes import Cause
from tallgrass.bridge.snapshot import MILESTONES, Aim, Fight, Mode
from tallgrass.bridge.subgoals import Catch, Choose, Discard, Heal, Lead, PressButtons, Train, Use
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.envs.session import EmulatorSession
from tallgrass.executor.battle.rule_battler import RuleBattler
from tallgrass.executor.pathfinding.graph import STANDABLE
from tallgrass.executor.pathfinding.interaction_tiles import tile_at
from tallgrass.experiments.api import Settings, play, replay, resume
from tallgrass.experiments.start_states import start_states
from tallgrass.games.cartridge import load_cartridge
from tallgrass.games.notes import notes_on

GAMES = [
    "bundled",
    *(pytest.param(name, marks=pytest.mark.cartridge) for name in ("red", "blue", "crystal", "crystal_11")),
]


@pytest.fixture(scope="module", params=GAMES)
def path(request, tmp_path_factory):
    if request.param == "bundled":
        return None
    (file := tmp_path_factory.mktemp("image") / "game.gb").write_bytes(
        request.getfixturevalue(f"{request.param}_image")
    )
    return file


@pytest.fixture(scope="module")
def cartridge(path):
    return load_cartridge(path)


@pytest.fixture
def session(cartridge):
    """Just after the starter, where wild creatures live."""
    session = EmulatorSession(cartridge)
    with closing(session.emulator):
        areas = session.game.atlas.areas
        session.load(
            [state for state in start_states(cartridge, "starter") if areas[state.area].encounter_rate][-1]
        )
        assert session.advance_until(lambda mode: mode is Mode.FREE)
        yield session


class ReadOnly:
    """A machine whose memory cannot be written."""

    def __init__(self, emulator):
        self._emulator, self.registers, self.memory = emulator, emulator.registers, self

    def __getitem__(self, address):
        return self._emulator.memory[address]

    frame = property(lambda self: self._emulator.frame)


def test_the_atlas_holds_together(session):
    atlas, rules = session.game.atlas, session.game.rulebook
    assert len(atlas.things) == sum(len(area.things) for area in atlas.areas.values())
    for area in atlas.areas.values():
        assert area.tiles.shape == area.fences.shape and set(area.tiles.ravel()) <= set(Tile)
        assert all(link.target.area in atlas.areas for link in area.links)
        assert not area.wild or sum(one.chance for one in area.wild) == pytest.approx(1, abs=0.01)
        assert {one.species for one in area.wild} <= rules.species.keys()
        for thing in area.things:
            assert thing.id.startswith(f"{area.id}/") and thing.position.area == area.id and thing.name
            assert {thing.item, *thing.stock} - {None} <= rules.items.keys()
            assert {one.species for one in thing.party} <= rules.species.keys()
        operations = [door.opener for door in area.doors] + [link.prepare for link in area.links]
        assert {one.thing for one in operations if one} <= atlas.things.keys()
    assert {lever.thing for lever in atlas.levers} <= atlas.things.keys()
    kinds = {thing.kind for thing in atlas.things.values()}
    assert kinds >= {ThingKind.HEALER, ThingKind.SHOP, ThingKind.TRAINER}


def test_the_rulebook_answers_for_every_species_move_and_ball(session):
    rules, luck = session.game.rulebook, random.Random(0)
    creatures = [rules.typical(species, luck.randint(2, 100)) for species in rules.species]
    assert all(one.hp == one.max_hp > 0 and one.moves for one in creatures)
    for move in rules.moves:
        blow = rules.damage(luck.choice(creatures), luck.choice(creatures), move)
        assert 0 <= blow.low <= blow.high and 0 <= blow.hit_chance <= 1 and 0 <= blow.critical_chance <= 1
    balls = [item.name for item in rules.items.values() if item.role is ItemRole.CAPTURE]
    assert balls and {item.teaches for item in rules.items.values()} - {None} <= rules.moves.keys()
    for one in creatures:
        ball = luck.choice(balls)
        assert 0 < rules.catch_chance(one, ball) <= rules.catch_chance(replace(one, hp=1), ball) <= 1


def test_the_story_names_only_what_exists_and_the_backbone_has_no_order(session, cartridge):
    game, story = session.game, session.game.story
    subgoals = [one.subgoal for one in (*story.backbone.deeds, *story.route)]
    assert all(one.until for one in subgoals) and story.goal and notes_on(game)
    for field, known in (
        ("thing", game.atlas.things),
        ("area", game.atlas.areas),
        ("item", game.rulebook.items),
    ):
        assert {vars(one).get(field) for one in subgoals} - {None} <= known.keys()
    assert {name for step in story.route for name in (*step.stock, *step.keep)} <= game.rulebook.items.keys()
    assert all(game.atlas.things[leader].party for leader in story.leaders) and story.leaders
    assert {gate.area for gate in story.backbone.gates} <= game.atlas.areas.keys()
    ids = [deed.id for deed in story.backbone.deeds]
    assert ids == sorted(set(ids))
    milestones = cartridge.adapter.milestones
    assert (
        milestones == tuple(name for name in MILESTONES if name in milestones)
        and milestones[-1] == "champion"
    )


def test_the_opening_is_played_without_writing_memory_and_every_snapshot_can_be_trusted(cartridge):
    with closing(Emulator(cartridge.image)) as emulator:
        game = cartridge.adapter.make_game(cartridge.image, ReadOnly(emulator), 1)
        rig, modes = Rig(game, emulator, game.story.backbone.gates), set()

        def look():
            now = game.snapshot()
            modes.add(now.mode)
            assert now.mode is game.mode() and (now.question is not None) == (now.mode is Mode.QUESTION)
            assert now.actors.keys() <= game.atlas.things.keys()
            assert STANDABLE[tile_at(game.atlas.areas[now.position.area], now.position)]

        rig.after_press = look
        assert game.mode() is Mode.TITLE or not game.snapshot().party
        for step in game.story.route:
            if not (rig.now.party or step.optional or holds(step.subgoal.until, rig.now.facts)):
                rig.succeed(step.subgoal)
        assert rig.now.milestones == ("starter",) and rig.logged("dialogue")
        assert modes >= {Mode.FREE, Mode.TEXT, Mode.QUESTION}

        twin = cartridge.adapter.make_game(cartridge.image, emulator, 1)
        twin.restore(json.loads(json.dumps(game.state())))
        assert twin.snapshot() == game.snapshot()


def test_each_step_goes_where_the_atlas_says(session):
    game, luck, moved = session.game, random.Random(0), 0
    rig = Rig(game, session.emulator)
    session.stagehand.equip([game.rulebook.typical(rig.now.party[0].species, 30)], {})
    for _ in range(40):
        before, direction = game.snapshot(), luck.choice(list(Direction))
        area, ahead = game.atlas.areas[before.position.area], before.position.ahead(direction)
        linked = {ahead.cell, before.position.cell} & {link.cell for link in area.links}
        if linked or (tile := tile_at(area, ahead)) not in (Tile.WALL, Tile.FLOOR, Tile.GRASS):
            continue
        battles = len(rig.logged("battle"))
        session.perform(game.step(direction))
        session.perform(game.idle(4))
        rig.settle()
        near = any(abs(x - ahead.x) + abs(y - ahead.y) <= 1 for x, y in before.actors.values())
        met = len(rig.logged("battle")) > battles  # a turn may do that, before any step
        assert near or met or game.snapshot().position == (before.position if tile == Tile.WALL else ahead)
        moved += game.snapshot().position == ahead
    assert moved >= 3


def test_a_staged_battle_is_shown_fought_and_seen_by_an_onlooker(session, cartridge):
    game, rules = session.game, session.game.rulebook
    mine = replace(rules.typical(game.snapshot().party[0].species, 20), experience=0)
    foe = game.atlas.areas[game.snapshot().position.area].wild[0]
    session.stagehand.equip([mine], {})
    session.perform(session.stagehand.start_battle(Specimen(foe.species, 3)))
    assert session.advance_until(lambda mode: mode is Mode.COMMAND) and game.in_battle()
    battle, onlooker = (
        game.snapshot().battle,
        cartridge.adapter.make_onlooker(cartridge.image, session.emulator),
    )
    assert (battle.wild, battle.catchable, battle.foe.species, battle.foe.level) == (
        True,
        True,
        foe.species,
        3,
    )
    assert (battle.mine.species, battle.mine.hp, battle.mine.moves) == (mine.species, mine.hp, mine.moves)
    action = RuleBattler(rules).choose(game.snapshot(), Aim(fight=True))
    assert isinstance(action, Fight)
    onlooker.look()
    for press in _frames(game.act(action), game.idle(8)):
        session.emulator.run(press)
        onlooker.look()
    assert onlooker.choice == action


def test_the_screen_s_text_is_readable_on_the_map_in_a_menu_and_in_battle(session):
    game = session.game

    def words():
        state, text = game.state(), game.screen_text()
        assert text == " ".join(text.split()) and game.state() == state
        return re.findall(r"[^\W\d]+", text.lower())

    area = game.atlas.areas[game.snapshot().position.area]
    session.perform(game.idle(8))
    assert set(words()) <= set(area.name.lower().replace("'", " ").split())
    session.perform([hold("start", frames=8), wait(60)])
    assert game.mode() is Mode.MENU and {"bag", "item", "pack"} & set(words())
    assert session.advance_until(lambda mode: mode is Mode.FREE)
    foe = area.wild[0].species
    session.perform(session.stagehand.start_battle(Specimen(foe, 3)))
    session.perform(game.idle(600))
    assert game.mode() is Mode.TEXT and foe.lower() in words()
    assert session.advance_until(lambda mode: mode is Mode.COMMAND)
    session.perform(game.idle(4))
    assert {foe.lower(), "fight", "run"} <= set(words())


def _frames(*routines):
    for routine in routines:
        for press in routine:
            yield from [press._replace(frames=1)] * press.frames


def test_the_party_and_the_bag_are_looked_after(session):
    game, rules = session.game, session.game.rulebook
    rig = Rig(game, session.emulator, game.story.backbone.gates)
    starter = game.snapshot().party[0].species
    potion = min(
        (item for item in rules.items.values() if item.role is ItemRole.HEAL and item.price),
        key=lambda item: item.price,
    )
    ball = max(
        (item for item in rules.items.values() if item.role is ItemRole.CAPTURE), key=lambda item: item.amount
    )
    session.stagehand.equip([replace(rules.typical(starter, 30), hp=3)], {potion.name: 2, ball.name: 30})
    session.perform(game.idle(1))
    rig.succeed(Use(item=potion.name, member=0))
    assert rig.now.party[0].hp == 3 + potion.amount and rig.now.bag[potion.name] == 1
    rig.succeed(Catch(species=tuple({one.species for one in game.atlas.areas[rig.now.position.area].wild})))
    rig.succeed(Lead(member=1))
    rig.succeed(Lead(member=1))
    rig.succeed(Discard(item=ball.name))
    rig.succeed(Heal())
    assert rig.now.party[0].species == starter and len(rig.now.party) == 2


def test_menus_are_listed_and_chosen_from(session):
    game, rules = session.game, session.game.rulebook
    rig = Rig(game, session.emulator)
    rig.tree.set_orders(Orders(leave_open="menus"))
    starter = game.snapshot().party[0].species
    potion = next(item.name for item in rules.items.values() if item.role is ItemRole.HEAL)
    session.stagehand.equip([replace(rules.typical(starter, 30), hp=3)], {potion: 2})
    session.perform(game.idle(1))
    assert rig.now.menu == ()
    rig.succeed(PressButtons(buttons=("start",)))
    for wanted in (("BAG", "ITEM", "PACK"), (potion,), ("USE",), (starter,)):
        assert rig.now.mode is Mode.MENU and all(rig.now.menu)
        (entry,) = (place for place, name in enumerate(rig.now.menu) if name in wanted)
        rig.succeed(Choose(entry=entry))
    assert rig.now.party[0].hp > 3
    rig.succeed(Discard(item=potion))
    assert rig.now.mode is Mode.FREE and rig.now.menu == ()


def test_a_lost_battle_s_damage_is_charged_to_the_foe_s_moves(session):
    game, rules = session.game, session.game.rulebook
    rig, seen = Rig(game, session.emulator), []
    mine = rules.typical(game.snapshot().party[0].species, 3)
    leader = game.atlas.things[game.story.leaders[0]]
    session.stagehand.equip([mine, mine], {})
    session.perform(game.idle(1))
    rig.tree.assign(Train(level=50))
    session.perform(session.stagehand.start_battle(leader.id))
    assert session.advance_until(lambda mode: mode is Mode.COMMAND)
    foes = game.snapshot().battle
    assert game.snapshot().foe_move is None
    rig.after_press = lambda: seen.append(game.snapshot().foe_move)
    while (outcome := rig.tree.take_outcome()) is None:
        rig.tick()
    assert outcome.cause is Cause.LOST_BATTLE and game.snapshot().foe_move is None
    damage = [pair for duel in outcome.defeat.duels for pair in duel.damage.items()]
    assert sum(lost for _, lost in damage) == 2 * mine.hp
    known = {move.name for foe in (foes.foe, *foes.reserves) for move in foe.moves}
    assert {move for move, _ in damage} <= set(seen) - {None} <= known
    assert any(rules.moves[move].power for move, _ in damage)  # poison is charged to whatever came last
    assert [named for named, _ in groupby(seen, bool)] == [False, True, False]  # also after a send-out


def test_places_and_things_have_the_names_that_players_use(session):
    atlas = session.game.atlas
    for area in atlas.areas.values():
        assert all(area.aliases) and len(set(area.aliases)) == len(area.aliases)
        if {ThingKind.HEALER, ThingKind.STORAGE} <= {thing.kind for thing in area.things}:
            assert any(alias.endswith("Center") for alias in area.aliases)
    assert not any(thing.aliases for thing in atlas.things.values() if thing.item)


def test_a_run_that_is_stopped_and_resumed_presses_what_an_unbroken_one_does(path, tmp_path):
    settings = {"cartridge": path, "planner": "walkthrough", "latency": 0}
    play(Settings(**settings, max_frames=12_000), tmp_path / "whole")
    play(Settings(**settings, max_frames=7000), tmp_path / "parts")
    summary = resume(tmp_path / "parts", max_frames=12_000)
    assert (tmp_path / "parts/inputs.csv").read_bytes() == (tmp_path / "whole/inputs.csv").read_bytes()
    assert "starter" in summary.milestones and replay(tmp_path / "parts").reproduces


def test_trainers_bring_the_teams_and_tactics_that_the_atlas_gives(session):
    game, start = session.game, session.emulator.save_state()
    known = {
        thing.id: opponent(thing, game.snapshot(), game.rulebook) for thing in game.atlas.things.values()
    }
    trainers = [thing for thing, other in known.items() if other and not other.wild]
    strongest = sorted(trainers, key=lambda thing: sum(one.level for one in known[thing].team))[-3:]
    gyms = [thing for thing in trainers if "gym" in thing and known[thing].tactics.items][:1]
    for thing in strongest + gyms:
        session.emulator.load_state(start, session.emulator.frame + 1)
        session.perform(session.stagehand.start_battle(thing))
        assert session.advance_until(lambda mode: mode is Mode.COMMAND)
        battle = game.snapshot().battle
        for met, told in zip((battle.foe, *battle.reserves), known[thing].team, strict=True):
            assert (met.species, met.hp, met.stats, met.held) == (
                told.species,
                told.hp,
                told.stats,
                told.held,
            )
            assert [move.name for move in met.moves] == [move.name for move in told.moves]
        assert battle.tactics == known[thing].tactics
