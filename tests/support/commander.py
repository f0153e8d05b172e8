"""A rig that is played through the planner's tools, as an MCP client would play it."""

from support.rig import Rig
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.games.cartridge import load_cartridge
from tallgrass.planner.base import Plan
from tallgrass.planner.config import PlannerOptions
from tallgrass.planner.registry import make_planner_runner
from tallgrass.planner.tools.toolbox import CLIENT_TOOLS


class Commander:
    def __init__(self, rig, **options):
        self.rig, settings = rig, PlannerOptions(**{"planner": "mcp", "knowledge": "none"} | options)
        self.runner = make_planner_runner(rig.game, rig.router, rig.events.append, settings)
        self._play()

    def _play(self):
        rig = self.rig
        for _ in range(50_000):
            self.runner.step(rig.tree, rig.machine.frame)
            if self.runner.awaits_client:
                return
            rig.tick()
        raise AssertionError("the plan has not ended")

    @property
    def toolbox(self):
        return self.runner.toolbox(self.rig.machine.frame)

    @property
    def targets(self):
        return self.toolbox._targets

    def call(self, tool, **arguments):
        return self.toolbox.call(tool, arguments, CLIENT_TOOLS).call.result

    def lookup(self, query):
        return self.call("lookup", query=query)

    def refusal(self, command):
        return self.call("act", commands=[command], reason="To see.")

    def act(self, *commands, reason="To see."):
        """The report on each command that was begun."""
        self.runner.client.plan = Plan(commands=commands, reason=reason)
        self._play()
        return self.targets.situation.plans.unread[-1].commands

    def succeed(self, *commands, **options):
        reports = self.act(*commands, **options)
        assert [one.status for one in reports] == ["done"] * len(commands), self.toolbox.observation()
        return self.rig.now


def on_meadow(seed=0, change=lambda game: None, **options):
    """From power-on. `change` may replace the game's story or atlas first."""
    cartridge = load_cartridge(None, seed)
    emulator = Emulator(cartridge.image)
    game = cartridge.adapter.make_game(cartridge.image, emulator, seed)
    change(game)
    gates = () if options.get("knowledge", "none") == "none" else game.story.backbone.gates
    commander = Commander(Rig(game, emulator, gates, walker="astar"), **options)
    commander.stagehand = cartridge.adapter.make_stagehand(cartridge.image, emulator.memory)
    return commander
