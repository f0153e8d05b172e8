"""What a fight with a thing of the atlas will be."""

from ..creatures import Rulebook
from ..facts import holds
from ..geography import Thing, ThingKind
from ..opponents import Opponent
from ..snapshot import Snapshot


def opponent(thing: Thing, now: Snapshot, rules: Rulebook) -> Opponent | None:
    """The thing's team and tactics, or None if it does not fight.

    Where the atlas has only species and levels, the team is of typical creatures that pick moves at random.
    """
    if thing.opponents:
        return next((one for one in thing.opponents if holds(one.when, now.facts)), thing.opponents[0])
    if not thing.party:
        return None
    return Opponent(tuple(rules.typical(*one) for one in thing.party), wild=thing.kind is ThingKind.CREATURE)
