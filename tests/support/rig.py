"""The tree on any game, given one subgoal at a time."""

from tallgrass.behavior_trees.runner import TreeRunner
from tallgrass.executor.battle.battlers import make_battler
from tallgrass.executor.navigation.walkers import AStarWalker, make_walker
from tallgrass.executor.pathfinding.router import Router


class Rig:
    def __init__(self, game, machine, gates=(), walker="learned", fallback=True, extension=None):
        self.game, self.machine, self.events = game, machine, []
        self.router = Router(game.atlas, gates)
        battler = make_battler("rules", game.rulebook, 0)
        spare = AStarWalker() if fallback else None
        self.tree = TreeRunner(
            game,
            machine,
            self.router,
            make_walker(walker, 0),
            spare,
            battler,
            self.events.append,
            extension=extension,
        )
        self.after_press = lambda: None

    @property
    def now(self):
        return self.game.snapshot()

    def tick(self):
        for press in self.tree.tick():
            self.machine.run(press)
            self.after_press()

    def settle(self):
        for _ in range(2000):
            if self.tree.ready:
                return
            self.tick()
        raise AssertionError(f"the player is still not free: {self.game.mode()}")

    def do(self, subgoal, frames=120_000):
        self.settle()
        self.tree.assign(subgoal)
        deadline = self.machine.frame + frames
        while (outcome := self.tree.take_outcome()) is None:
            assert self.machine.frame < deadline, f"{subgoal} has not ended, at {self.now.position}"
            self.tick()
        return outcome

    def succeed(self, subgoal):
        outcome = self.do(subgoal)
        assert outcome.succeeded, (outcome.cause, outcome.detail, self.now.position)
        return outcome

    def logged(self, kind):
        return [event for event in self.events if event.event == kind]
