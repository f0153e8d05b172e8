"""A skill, a node with state, and an event: PYTHONPATH=examples tallgrass play --extend my_skill"""

from dataclasses import dataclass

from py_trees.behaviour import Behaviour
from tallgrass.behavior_trees.blackboard import Blackboard
from tallgrass.behavior_trees.extensions import branch
from tallgrass.behavior_trees.nodes import Action, SkillNode, While, sequence
from tallgrass.behavior_trees.skills.base import Skill
from tallgrass.bridge.controls import Routine, hold, wait
from tallgrass.bridge.events import Event


@dataclass(frozen=True)
class Rest(Skill):
    """Tap B, and stand still."""

    frames: int

    def routine(self, blackboard: Blackboard) -> Routine[None]:
        yield hold("b", frames=4)
        yield wait(self.frames)


class Rested(Event):
    """The player rested on first coming to an area."""

    event: str = "rested"
    area: str


@branch("free")
def rest_in_new_areas(blackboard: Blackboard) -> Behaviour:
    def is_new(board: Blackboard) -> bool:
        return f"rested in {board.now.position.area}" not in board.state.custom

    def note(board: Blackboard) -> None:
        board.state.custom[f"rested in {board.now.position.area}"] = board.machine.frame
        board.record(Rested(area=board.now.position.area))

    rest = SkillNode(blackboard, "rest", lambda _: Rest(30))
    arrive = sequence("arrive", Action(blackboard, "note the area", note), rest)
    return While(blackboard, "the area is new", is_new, arrive)
