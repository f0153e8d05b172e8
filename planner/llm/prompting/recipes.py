"""Recipes: short how-tos that a prompt shows while they apply. Their words are in prompts/recipes.toml."""

from collections.abc import Iterator

from ....bridge.mechanics.party_health import party_health
from ....bridge.mechanics.remedies import free_places
from ....bridge.outcomes import Cause
from ....bridge.subgoals import Heal
from ...base import Briefing, Situation
from ...options.party import unlearned_abilities
from ...runtime.prediction import TIRED

_AFTER: dict[Cause | None, str] = {
    Cause.LOST_BATTLE: "lost_battle",
    Cause.TURNED_BACK: "turned_back",
    Cause.NO_ROUTE: "no_route",
    Cause.NO_EFFECT: "no_effect",
}


def applicable(briefing: Briefing, situation: Situation) -> Iterator[str]:
    """The names of the recipes that apply, the most pressing first."""
    snapshot, rulebook = situation.snapshot, briefing.rulebook
    if party_health(snapshot, rulebook) < TIRED:
        yield "no_healer" if situation.reach.to_subgoal(Heal()) is None else "weak_party"
    yield from (_AFTER[last.cause] for last in situation.journal.recent[-1:] if last.cause in _AFTER)
    if unlearned_abilities(snapshot, rulebook):
        yield "unlearned_ability"
    if free_places(snapshot.bag, rulebook) <= 1:
        yield "full_bag"
    if not snapshot.party:
        yield "no_party"
