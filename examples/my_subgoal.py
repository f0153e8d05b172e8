"""A kind of subgoal, with its option: PYTHONPATH=examples tallgrass play --extend my_subgoal"""

from collections.abc import Iterator

from py_trees.behaviour import Behaviour
from tallgrass.behavior_trees.blackboard import Blackboard
from tallgrass.behavior_trees.extensions import subgoal_kind
from tallgrass.behavior_trees.navigation.routing import Destination
from tallgrass.behavior_trees.navigation.travel import travel
from tallgrass.behavior_trees.nodes import SkillNode, sequence
from tallgrass.behavior_trees.skills.field import UseThing
from tallgrass.bridge.geography import ThingKind
from tallgrass.bridge.subgoals import CustomSubgoal, Evidence
from tallgrass.executor.pathfinding.interaction_tiles import InteractionTiles, tiles_beside
from tallgrass.planner.base import Briefing, Situation
from tallgrass.planner.options import Option, OptionKind, option_source


class Greet(CustomSubgoal):
    """Talk to all of these people, whoever is nearest first."""

    kind: str = "greet"
    people: tuple[str, ...]

    def carried_out(self, evidence: Evidence) -> bool:
        return evidence.spoke_with >= set(self.people)

    def describe(self) -> str:
        return "Greet the people here"


def tiles_to_talk_from(blackboard: Blackboard) -> InteractionTiles:
    """For each tile beside someone who is left, the way to face and who that is."""
    subgoal, atlas = blackboard.attempt.subgoal, blackboard.game.atlas
    assert isinstance(subgoal, Greet)
    left = [atlas.things[one] for one in subgoal.people if one not in blackboard.evidence.spoke_with]
    return tiles_beside(atlas, left, blackboard.now)


@subgoal_kind(Greet)
def greet(blackboard: Blackboard) -> Behaviour:
    def next_person(board: Blackboard) -> Destination:
        return Destination("someone to greet", tiles_to_talk_from(board))

    def talk(board: Blackboard) -> UseThing:
        direction, person = tiles_to_talk_from(board)[board.now.position]
        return UseThing(person, direction)

    return sequence("greet someone", travel(blackboard, next_person), SkillNode(blackboard, "talk", talk))


@option_source
def greetings(briefing: Briefing, situation: Situation) -> Iterator[Option]:
    """Offers to greet up to two people in the player's area."""
    area, steps_to = briefing.atlas.areas[situation.snapshot.position.area], situation.reach.to_thing
    steps = {one.id: steps_to(one.id) for one in area.things if one.kind is ThingKind.PERSON}
    if reachable := {person: count for person, count in steps.items() if count is not None}:
        yield Option(OptionKind.CUSTOM, Greet(people=tuple(reachable)[:2]), min(reachable.values()))
