"""Planning ahead: predicts the state after a subgoal, and tells whether the prediction held."""

import hashlib
from dataclasses import replace

from ...bridge.facts import gone, has
from ...bridge.mechanics.grinding import fully_healed
from ...bridge.mechanics.party_health import party_health
from ...bridge.snapshot import Snapshot
from ...bridge.subgoals import Buy, GoTo, Heal, PickUp, Subgoal, TalkTo, Train
from ..base import Briefing, Situation
from ..memory.journal import Journal, story_facts

TIRED = 0.5  # `party_health` below which a plan made for a healthy party is withdrawn


def predict_state(subgoal: Subgoal, situation: Situation, briefing: Briefing) -> Snapshot | None:
    """The snapshot to expect once the subgoal has worked.

    None where the result cannot be predicted, as with a first conversation.
    """
    now = situation.snapshot
    terms = [*subgoal.until]
    terms += [fact for deed in briefing.backbone.deeds if deed.subgoal == subgoal for fact in deed.gives]
    match subgoal:
        case Heal():
            now = replace(now, party=tuple(map(fully_healed, now.party)))
        case Train(level=level) if now.party:
            now = replace(now, party=(replace(now.party[0], level=level), *now.party[1:]))
        case Buy(item=item, count=count) if item in briefing.rulebook.items:
            cost = (count - now.bag.get(item, 0)) * briefing.rulebook.items[item].price
            now = replace(now, bag={**now.bag, item: count}, money=max(0, now.money - cost))
            terms.append(has(item))
        case PickUp(thing=thing):
            terms.append(gone(thing))
        case TalkTo(thing=thing) if thing in situation.journal.heard:
            pass
        case GoTo():
            pass
        case _ if not subgoal.until:
            return None
    position = situation.reach.arrival(subgoal)
    if position is None:
        return None
    facts = (now.facts - {term[1:] for term in terms if term[0] == "!"}) | {t for t in terms if t[0] != "!"}
    bag = {item: now.bag.get(item, 1) for item in briefing.rulebook.items if has(item) in facts}
    if position.area != now.position.area:
        now = replace(now, actors={}, altered={})
    return replace(now, position=position, facts=facts, bag=bag)


def state_digest(subgoal: Subgoal, snapshot: Snapshot, journal: Journal, briefing: Briefing) -> str:
    """A hash of the parts of the state that a plan depends on.

    A plan that was made ahead is kept only if the real state has the digest of the predicted one.
    """
    heard = journal.heard.get(subgoal.thing) if isinstance(subgoal, TalkTo) and not subgoal.until else None
    parts = (
        sorted(story_facts(snapshot)),
        snapshot.position.area,
        len(snapshot.party),
        party_health(snapshot, briefing.rulebook) < TIRED,
        heard.text if heard else None,
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()
