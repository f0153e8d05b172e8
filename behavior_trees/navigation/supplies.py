"""What helps on a journey: a cure for poison, light, a ride, and keeping wild creatures off."""

from py_trees.decorators import FailureIsSuccess

from ...bridge.creatures import ItemRole, Status
from ...bridge.facts import Ability, can
from ...bridge.mechanics.party_health import fighters
from ...bridge.mechanics.remedies import carried, cure_for, potion_for
from ...bridge.snapshot import Snapshot
from ...bridge.subgoals import Catch, Train
from ..blackboard import Blackboard
from ..nodes import Action, SkillNode, While, sequence, wait
from ..skills.base import Skill
from ..skills.menus import UseAbility, UseBagItem
from .routing import route_of

LAST_HP = 6  # at which a poisoned fighter is treated unasked
WORTH_RIDING = 24  # steps
WORTH_REPELLING = 1.0  # wild battles spared


def supplies_branch(blackboard: Blackboard) -> While:
    """Each supply is tried once in an area, unless it is seen to work."""

    def would_help(board: Blackboard) -> Skill | None:
        board.round.supply = _helpful_supply(board)
        return board.round.supply

    use = sequence(
        "use it and look",
        SkillNode(blackboard, "use a cure, a light, a ride or a repel", lambda board: board.round.supply),
        Action(blackboard, "note if it did nothing", _note_if_idle),
    )
    branch = sequence("use a supply", FailureIsSuccess("even if it is refused", use), wait(blackboard, 1))
    return While(blackboard, "a supply would help", would_help, branch)


def _helpful_supply(blackboard: Blackboard) -> Skill | None:
    now, rules, graph = blackboard.now, blackboard.game.rulebook, blackboard.router.graph
    nodes, journey = route_of(blackboard).nodes, blackboard.attempt.journey

    def untried(name: str) -> bool:
        return f"{now.position.area}/{name}" not in journey.refused

    orders = blackboard.state.orders

    for place, member in enumerate(now.party):
        if member.status is Status.POISONED and member.hp:
            allowed = {item: count for item, count in now.bag.items() if orders.may_spend(item)}
            dying = member.hp <= LAST_HP and place in fighters(now)
            remedy = (orders.cure_poison or dying) and cure_for(member, allowed, rules)
            remedy = remedy or (dying and potion_for(member, allowed, rules))
            if remedy and untried(remedy.name):
                return UseBagItem(remedy.name, place)
    if now.in_darkness and can(Ability.LIGHT) in now.facts and untried("light"):
        return UseAbility(Ability.LIGHT)
    for item in () if now.riding else carried(now.bag, rules, ItemRole.RIDE):
        stretch = [graph.node(now.position), *nodes[:WORTH_RIDING]]
        if len(stretch) > WORTH_RIDING and graph.rideable[stretch].all() and untried(item.name):
            return UseBagItem(item.name)
    if not (now.repel_steps or orders.fight_wild) and not isinstance(
        blackboard.attempt.subgoal, Train | Catch
    ):
        for item in carried(now.bag, rules, ItemRole.REPEL):
            rates = graph.encounter_rates[nodes[: item.amount]]
            # A route to a lever is only the first of many short ones.
            worth = rates.sum() >= WORTH_REPELLING or journey.lever is not None
            if rates[:8].any() and worth and untried(item.name) and orders.may_spend(item.name):
                return UseBagItem(item.name)
    return None


def _note_if_idle(blackboard: Blackboard) -> None:
    def effects(now: Snapshot) -> tuple[object, ...]:
        return now.in_darkness, now.riding, now.repel_steps, now.party

    run = blackboard.round.runs[-1]
    if effects(run.before) == effects(blackboard.now):
        name = run.skill.item if isinstance(run.skill, UseBagItem) else "light"
        blackboard.attempt.journey.refused.append(f"{run.before.position.area}/{name}")
