"""Stranded saves in Red and Crystal: one way to write the party, the bag, the boxes and the PC's items."""

from contextlib import suppress
from dataclasses import replace

from support.crystal_stage import CrystalRig
from support.red_stage import RedRig
from support.rig import Rig
from tallgrass.bridge.controls import wait
from tallgrass.bridge.creatures import KnownMove
from tallgrass.bridge.events import SubgoalChosen, SubgoalEnded
from tallgrass.games.crystal import CrystalGame
from tallgrass.games.crystal import addresses as crystal
from tallgrass.games.pokemon.creatures import BOX_SIZE, LIST_END, NAME_SIZE
from tallgrass.games.red.addresses import RED as red
from tallgrass.games.red.stagehand import RedStagehand
from tallgrass.games.red.story.flags import BADGES
from tallgrass.planner.config import PlannerOptions
from tallgrass.planner.registry import make_planner_runner

GAVE_DRINK = 0x40
NAME = b"\x80\x81".ljust(NAME_SIZE, b"\x50")


class Stranded:
    def creature(self, species, level, *moves):
        one = self.rules.typical(species, level)
        known = tuple(KnownMove(move, self.rules.moves[move].pp, self.rules.moves[move].pp) for move in moves)
        return replace(one, moves=known or one.moves)

    def carry(self, party, bag=()):
        self.hand.equip(party, dict(bag))
        self.machine.run(wait(1))

    def junk(self, count):
        """So many kinds of item that do nothing but fill the bag."""
        plain = (one for one in self.rules.items.values() if one.bulky and one.price and not one.permanent)
        return {one.name: 1 for one in [one for one in plain if one.role in ("other", "teach")][:count]}

    def fill_box(self, species, count=BOX_SIZE):
        """The open box, with copies of one creature. It takes the party's place, so `carry` comes after."""
        self.carry([self.creature(species, 5)])
        record = self.first_record()
        listed = bytes([count, *[record[0]] * count, LIST_END]).ljust(BOX_SIZE + 2, b"\0")
        self.write(self.open_box, listed + record * BOX_SIZE + NAME * 2 * BOX_SIZE)

    def skip_to(self, fact):
        """The route is done up to the step that brings this fact, and so is every deed off the rest of it."""
        story = self.game.story
        goals = [step.subgoal.until for step in story.route]
        place = next(place for place, until in enumerate(goals) if fact in until)
        ahead = {term for until in goals[place:] for term in until}
        deeds = [(*deed.subgoal.until, *deed.gives) for deed in story.backbone.deeds]
        for terms in (*goals[:place], *(terms for terms in deeds if ahead.isdisjoint(terms))):
            for term in terms:
                with suppress(KeyError):  # it is worked out from others
                    self.facts(term)

    def play(self, planner, until, frames=40_000, **options):
        """The subgoals that the planner chose, until the test holds of a snapshot."""
        events, deadline = [], self.machine.frame + frames
        settings = PlannerOptions(planner=planner, **options)
        runner = make_planner_runner(self.game, self.router, events.append, settings)
        while not until(self.now) and self.machine.frame < deadline:
            runner.step(self.tree, self.machine.frame)
            self.tick()
        chosen = [event.subgoal for event in events if isinstance(event, SubgoalChosen)]
        ended = (event.outcome for event in events if isinstance(event, SubgoalEnded))
        assert until(self.now), str([f"{one.subgoal.key}: {one.cause} {one.detail}" for one in ended])
        return chosen

    def fill_pc(self, items):
        rows = [byte for name, count in items.items() for byte in (self.rules.item_numbers[name], count)]
        self.write(self.pc_items, [len(items), *rows, LIST_END])


class StrandedRed(Stranded, RedRig):
    open_box, pc_items = red.wBoxCount, red.wNumBoxItems

    def __init__(self, image):
        super().__init__(image)
        self.hand = RedStagehand(image, self.memory)
        self.facts(*BADGES[:5], "got-helix-fossil")
        self.write(red.wStatusFlags1, [self.memory[red.wStatusFlags1] | GAVE_DRINK])

    def skip_to(self, fact):
        super().skip_to(fact)
        self.write(red.wTownVisitedFlag, [0xFF, 0x05])  # every town but the League's

    def first_record(self):
        return bytes(self.memory[red.wPartyMons : red.wPartyMons + 33])


class StrandedCrystal(Stranded, CrystalRig):
    open_box, pc_items = crystal.sBoxCount, crystal.wNumPCItems

    def __init__(self, image):
        super().__init__(image)
        self.write(crystal.wJohtoBadges, [0xFF])

    def first_record(self):
        return self.ram.read(crystal.wPartyMons, 32)

    def set_hour(self, hour):
        """The adapter reads its tables for the hour that the game has as it is made."""
        self.write(crystal.wStartHour, [hour])
        self.machine.run(wait(60))
        game = CrystalGame(self.world.rom.image, self.machine, 0)
        Rig.__init__(self, game, self.machine, game.story.backbone.gates)
