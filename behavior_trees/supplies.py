"""What speeds a journey up: light, a ride, and keeping wild creatures off."""

from ..bridge.controls import Routine
from ..bridge.creatures import ItemRole
from ..bridge.facts import Ability, can
from ..bridge.mechanics.remedies import carried
from ..bridge.subgoals import Catch, Train
from .blackboard import Blackboard

WORTH_RIDING = 24  # steps
WORTH_REPELLING = 1.0  # wild battles spared


def prepare(context: Blackboard, nodes: list[int]) -> Routine[object] | None:
    """`nodes` is the route ahead. Each thing is tried once in an area, unless it is seen to work."""
    now, game, graph = context.now, context.game, context.router.graph
    refused, area = context.attempt.journey.refused, now.position.area

    def attempt(name: str, routine: Routine[bool]) -> Routine[None]:
        before = now.in_darkness, now.riding, now.repel_steps
        accepted = yield from routine
        if accepted and before == (context.now.in_darkness, context.now.riding, context.now.repel_steps):
            refused.append(f"{area}/{name}")
        yield from game.idle(1)

    def untried(name: str) -> bool:
        return f"{area}/{name}" not in refused

    if now.in_darkness and can(Ability.LIGHT) in now.facts and untried("light"):
        return attempt("light", game.use_ability(Ability.LIGHT))
    for item in () if now.riding else carried(now.bag, game.rulebook, ItemRole.RIDE):
        stretch = [graph.node(now.position), *nodes[:WORTH_RIDING]]
        if len(stretch) > WORTH_RIDING and graph.rideable[stretch].all() and untried(item.name):
            return attempt(item.name, game.use_item(item.name))
    if not now.repel_steps and not isinstance(context.attempt.subgoal, Train | Catch):
        for item in carried(now.bag, game.rulebook, ItemRole.REPEL):
            rates = graph.encounter_rates[nodes[: item.amount]]
            # A route to a lever is only the first of many short ones.
            worth = rates.sum() >= WORTH_REPELLING or context.attempt.journey.lever is not None
            if rates[:8].any() and worth and untried(item.name):
                return attempt(item.name, game.use_item(item.name))
    return None
