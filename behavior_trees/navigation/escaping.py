"""Leaving a cave or the like by an item or a move, where that is quicker than walking out."""

from py_trees.decorators import FailureIsSuccess

from ...bridge.creatures import ItemRole
from ...bridge.facts import Ability
from ...bridge.mechanics.remedies import carried
from ..blackboard import Blackboard
from ..nodes import Action, SkillNode, While, sequence, wait
from ..skills.base import Skill
from ..skills.menus import UseAbility, UseBagItem
from .routing import circumstances_of

# Steps that an escape must save: its own time, and for an item its price.
WORTH_A_MOVE, WORTH_AN_ITEM = 32, 60


def escape_branch(blackboard: Blackboard) -> While:
    def would_help(board: Blackboard) -> Skill | None:
        board.round.supply = _helpful_escape(board)
        return board.round.supply

    def note(board: Blackboard) -> None:
        board.attempt.journey.escaped = True

    use = SkillNode(blackboard, "escape by a move or an item", lambda board: board.round.supply)
    branch = sequence(
        "escape",
        Action(blackboard, "note the try", note),
        FailureIsSuccess("even if it is refused", use),
        wait(blackboard, 1),
    )
    return While(blackboard, "an escape would be quicker", would_help, branch)


def _means(blackboard: Blackboard) -> tuple[Skill, int] | None:
    """The cheapest way to escape, and what it must save."""
    now = blackboard.now
    if now.allows(Ability.ESCAPE) and now.limits is None:  # under Nuzlocke rules, its user may be dead
        return UseAbility(Ability.ESCAPE), WORTH_A_MOVE
    for item in carried(now.bag, blackboard.game.rulebook, ItemRole.ESCAPE):
        if blackboard.state.orders.may_spend(item.name):
            return UseBagItem(item.name), WORTH_AN_ITEM
    return None


def _helpful_escape(blackboard: Blackboard) -> Skill | None:
    now, router, destination = blackboard.now, blackboard.router, blackboard.round.destination
    if now.escape is None or blackboard.attempt.journey.escaped or not (means := _means(blackboard)):
        return None
    assert destination is not None
    skill, worth = means
    cost_to_go = router.cost_to_go(circumstances_of(blackboard), destination.goal)
    if cost_to_go.saving(now.position, now.escape.to) <= worth:
        return None
    # A place that counts the player's steps would have to be paid for again.
    *_, last = router.graph.node(now.escape.to), *cost_to_go.nodes(now.escape.to)
    returns = now.steps_left is not None and router.atlas.areas[router.graph.position(last).area].preserve
    return None if returns else skill
