"""Which first encounters are worth a ball."""

from collections.abc import Iterable

from ..creatures import Rulebook
from ..facts import Ability
from ..snapshot import Snapshot

TEAM = 4  # living creatures; the other places are left for those that open ways


def _talents(species: str, rules: Rulebook) -> set[Ability]:
    return set(filter(None, (rules.moves[move].ability for move in rules.species[species].teachable)))


def is_short(now: Snapshot, rules: Rulebook) -> bool:
    """Whether the team needs every first encounter: it is small, or nobody can learn to cut.

    Few areas come before the first obstacle, and each catch makes a learner likelier as the next one's first.
    """
    living = [one for one in (*now.party, *now.stored) if one.hp]
    can_cut = any(Ability.CUT in _talents(one.species, rules) for one in living)
    return len(living) < TEAM or (
        not can_cut and any(move.ability is Ability.CUT for move in rules.moves.values())
    )


def wanted_species(met: Iterable[str], now: Snapshot, rules: Rulebook) -> list[str]:
    """The species among those met that are worth catching.

    Any new one is while the team is short, and after that one that can learn an ability that no reserve can.
    """
    assert now.limits is not None
    new = [species for species in met if species not in now.limits.duplicates]
    living = sorted((one for one in (*now.party, *now.stored) if one.hp), key=lambda one: -one.level)
    if is_short(now, rules):
        return new
    covered = {talent for one in living[1:] for talent in _talents(one.species, rules)}
    return [species for species in new if _talents(species, rules) - covered]
