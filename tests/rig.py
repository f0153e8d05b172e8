"""The tree on any game, given one subgoal at a time."""

from tallgrass.behavior_trees.pilot import Pilot
from tallgrass.executor.battlers import make_battler
from tallgrass.executor.router import Router
from tallgrass.executor.walkers import AStarWalker, make_walker


class Rig:
    def __init__(self, game, machine, gates=(), walker="learned", fallback=True):
        self.game, self.machine, self.events = game, machine, []
        self.router = Router(game.atlas, gates)
        battler = make_battler("rules", game.rulebook, 0)
        spare = AStarWalker() if fallback else None
        self.pilot = Pilot(
            game, machine, self.router, make_walker(walker, 0), spare, battler, self.events.append
        )
        self.after_press = lambda: None

    @property
    def now(self):
        return self.game.snapshot()

    def tick(self):
        for press in self.pilot.tick():
            self.machine.run(press)
            self.after_press()

    def settle(self):
        for _ in range(2000):
            if self.pilot.ready:
                return
            self.tick()
        raise AssertionError(f"the player is still not free: {self.game.mode()}")

    def do(self, subgoal, frames=120_000):
        self.settle()
        self.pilot.assign(subgoal)
        deadline = self.machine.frame + frames
        while (outcome := self.pilot.take_outcome()) is None:
            assert self.machine.frame < deadline, f"{subgoal} has not ended, at {self.now.position}"
            self.tick()
        return outcome

    def succeed(self, subgoal):
        outcome = self.do(subgoal)
        assert outcome.succeeded, (outcome.cause, outcome.detail, self.now.position)
        return outcome

    def logged(self, kind):
        return [event for event in self.events if event.event == kind]
