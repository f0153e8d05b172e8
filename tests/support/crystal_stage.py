"""Sets scenes in Crystal by writing to memory, which only tests and training may do."""

from dataclasses import replace
from functools import cache

from support.rig import Rig
from tallgrass.bridge.controls import wait
from tallgrass.bridge.creatures import KnownMove
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.games.crystal import CrystalGame
from tallgrass.games.crystal import addresses as at
from tallgrass.games.crystal.ram.memory import Ram
from tallgrass.games.crystal.rom.places import MAP_NUMBERS
from tallgrass.games.crystal.rom.world import read_world
from tallgrass.games.crystal.stagehand import CrystalStagehand
from tallgrass.games.crystal.story.flags import EVENTS, SCENES

# Addresses and values that the agent itself has no use for.
SPAWN_POINT, ENTRY_METHOD, START_DAY, STEP_COUNT = 0xD001, 0xFF9F, 0xD4B6, 0xDC73
BY_WARP, ENTERING = 0xF1, 1


@cache
def opening(image):
    """The state just after the fire starter was taken."""
    emulator = Emulator(image)
    rig = Rig(CrystalGame(image, emulator, 0), emulator, walker="astar")
    for step in rig.game.story.route[:2]:
        rig.succeed(step.subgoal)
    rig.settle()
    return emulator.save_state()


class CrystalRig(Rig):
    """A `Rig` on Crystal, just after the starter, with methods that write the party, flags and place."""

    def __init__(self, image, knows_gates=True):
        emulator = Emulator(image)
        emulator.load_state(opening(image))
        game = CrystalGame(image, emulator, 0)
        super().__init__(game, emulator, game.story.backbone.gates if knows_gates else ())
        self.world, self.rules, self.ram = read_world(image), game.rulebook, Ram(emulator.memory)
        self.hand = CrystalStagehand(image, emulator.memory)

    def write(self, address, data):
        self.hand.write(address, data)
        self.machine.run(wait(1))

    def member(self, species, level, *moves, **fields):
        one = self.rules.typical(species, level)
        known = tuple(KnownMove(move, self.rules.moves[move].pp, self.rules.moves[move].pp) for move in moves)
        return replace(one, moves=known or one.moves, **fields)

    def equip(self, party, bag=()):
        self.hand.equip(party, dict(bag))
        self.machine.run(wait(1))

    def hero(self, bag=()):
        """One who wins any fight at once, with helpers who have every ability, and every badge."""
        helpers = ("CUT", "SURF", "STRENGTH", "FLASH"), ("WHIRLPOOL", "WATERFALL", "ROCK SMASH")
        fighter = self.member("MEWTWO", 100, "PSYCHIC", "THUNDERBOLT", "ICE BEAM", "FLAMETHROWER")
        self.equip([fighter, *(self.member("MEW", 5, *moves) for moves in helpers)], bag)
        self.write(at.wJohtoBadges, [0xFF])
        self.write(at.wRepelEffect, [255])

    def facts(self, *terms):
        """Any that is one of the game's flags or scenes. With "!", a flag is cleared."""
        numbers = self.world.objects.flags | EVENTS
        for term in terms:
            if term in SCENES:
                self.hand.write(self.world.maps[SCENES[term][0]].scene, [SCENES[term][1]])
            else:
                self.hand.set_flag(numbers[term.removeprefix("!")], term[0] != "!")
        self.machine.run(wait(1))

    def calm(self, *areas):
        for area in areas:
            self.hand.calm_trainers(area)

    def warp(self, area, x, y):
        self.hand.write(at.wMapGroup, [*MAP_NUMBERS[area], y, x])
        self.hand.write(SPAWN_POINT, [0xFF])
        self.hand.write(ENTRY_METHOD, [BY_WARP])
        # The map's loop looks at this once it has finished the turn that it is in.
        self.hand.write(at.wMapStatus, [ENTERING])
        self.machine.run(wait(20))
        self.settle()
        assert self.now.position.area == area

    def trail(self):
        """The areas that the player is seen in from now on, in order."""
        areas = [self.now.position.area]
        self.after_press = lambda: areas.extend({self.now.position.area} - {areas[-1]})
        return areas
