"""Scenes for Nuzlocke rules: a party is written into memory, and what is pressed from then on is logged."""

from dataclasses import replace
from functools import cache

from support.rig import Rig
from tallgrass.behavior_trees.nuzlocke.rules import NuzlockeRules
from tallgrass.behavior_trees.runner import TreeRunner
from tallgrass.bridge.nuzlocke.clauses import parse_clauses
from tallgrass.bridge.nuzlocke.game import NuzlockeGame
from tallgrass.bridge.snapshot import Fight, Mode, Switch
from tallgrass.bridge.subgoals import GoTo
from tallgrass.envs.emulator.input_log import InputLog
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.executor.battle.rule_battler import RuleBattler
from tallgrass.executor.navigation.walkers import AStarWalker
from tallgrass.experiments.replay.audit import audit
from tallgrass.games import meadow
from tallgrass.games.meadow.stagehand import MeadowStagehand


class Headstrong(RuleBattler):
    """Makes the `first` choices, whatever they are. A doomed creature then attacks until it falls."""

    def __init__(self, rulebook, *first):
        super().__init__(rulebook)
        self.first = list(first)

    def choose(self, snapshot, aim):
        if snapshot.mode is Mode.REPLACE:
            return Switch(next(place for place, one in enumerate(snapshot.party) if one.hp))
        if self.first:
            return self.first.pop(0)
        return Fight(0) if snapshot.battle.mine.level == 2 else super().choose(snapshot, aim)


class Scene:
    """`rig` plays by the rules if `masked`, and otherwise as it likes."""

    def __init__(self, rig, image, folder, clauses="none", masked=False, first=()):
        self.rig, self.folder, self.clauses = rig, folder, clauses
        machine, record = rig.machine, rig.events.append
        machine.release_all()
        (folder / "game.gb").write_bytes(image)
        (folder / "start.state").write_bytes(machine.save_state())
        self._file, self._start = (folder / "inputs.csv").open("wb"), machine.frame
        self._log = InputLog(self._file)
        machine.on_change = lambda frame, held: self._log.change(frame - self._start, held)
        if masked:
            rig.game = NuzlockeGame(rig.game, machine, parse_clauses(clauses), record)
        self.battler = Headstrong(rig.game.rulebook, *first)
        rules = NuzlockeRules(rig.game) if masked else None
        rig.tree = TreeRunner(
            rig.game, machine, rig.router, AStarWalker(), None, self.battler, record, rules=rules
        )

    def audit(self, clauses=None):
        if not self._file.closed:
            self._log.end(self.rig.machine.frame - self._start)
            self._file.close()
        files = {"cartridge": self.folder / "game.gb", "state": self.folder / "start.state"}
        return audit(self.folder / "inputs.csv", clauses=clauses or self.clauses, **files)

    def offences(self, clauses=None):
        return [breach.offence for breach in self.audit(clauses).breaches]


@cache
def meadow_image():
    return meadow.build_cartridge(0)


def meadow_rig(state=None):
    emulator = Emulator(meadow_image())
    if state:
        emulator.load_state(state)
    game = meadow.MeadowGame(meadow_image(), emulator, 0)
    return Rig(game, emulator, game.story.backbone.gates, walker="astar")


@cache
def first_route():
    """The state on entering it, and its area."""
    rig = meadow_rig()
    rig.succeed(rig.game.story.route[0].subgoal)
    reach = rig.router.survey(rig.now)
    found = [(steps, name) for name in rig.game.atlas.areas if (steps := reach.to_grass(name)) is not None]
    rig.succeed(GoTo(area=min(found)[1]))
    rig.settle()
    return rig.machine.save_state(), rig.game.atlas.areas[min(found)[1]]


def meadow_scene(folder, levels, bag=(), species=None, **options):
    """A member of level 2 is doomed: it has one HP, and hardly any attack. The others are a little hurt."""
    rig = meadow_rig(first_route()[0])
    rules = rig.game.rulebook

    def member(name, level):
        one = rules.typical(name, level)
        if level == 2:
            return replace(one, hp=1, stats=one.stats._replace(attack=1), moves=one.moves[:1])
        return replace(one, hp=one.hp - 1)

    party = list(map(member, species or rules.species_names, levels))
    hand = MeadowStagehand(meadow_image(), rig.machine.memory)
    hand.calm_trainers(first_route()[1].id)
    hand.equip(party, dict.fromkeys(bag, 20))
    return Scene(rig, meadow_image(), folder, **options)
