"""A node of the tree: PYTHONPATH=examples tallgrass play --extend my_node"""

from py_trees.behaviour import Behaviour
from tallgrass.behavior_trees.blackboard import Blackboard
from tallgrass.behavior_trees.extensions import branch
from tallgrass.behavior_trees.nodes import SkillNode, While
from tallgrass.behavior_trees.skills.menus import UseBagItem
from tallgrass.bridge.creatures import ItemRole


def potion_for_the_lead(blackboard: Blackboard) -> UseBagItem | None:
    """The skill that heals the first creature, if it is hurt and the bag has something for that."""
    now, items = blackboard.now, blackboard.game.rulebook.items
    potions = [item for item in now.bag if items[item].role is ItemRole.HEAL]
    if potions and now.party and 0 < now.party[0].hp < 0.9 * now.party[0].max_hp:
        return UseBagItem(potions[0], member=0)
    return None


@branch("free")
def keep_the_lead_healthy(blackboard: Blackboard) -> Behaviour:
    heal = SkillNode(blackboard, "use a potion", potion_for_the_lead)
    return While(blackboard, "the lead is hurt", potion_for_the_lead, heal)
