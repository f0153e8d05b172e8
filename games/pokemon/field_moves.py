"""Which party member has a field move."""

from collections.abc import Sequence

from ...bridge.creatures import Creature
from ...bridge.facts import Ability
from ...bridge.geography import Position
from ...bridge.snapshot import Escape
from .rulebook import PokemonRulebook

DIG = 91  # the move's number in both games. It has no `Move.ability`, since it may be forgotten


def user_of(ability: Ability, party: Sequence[Creature], rules: PokemonRulebook) -> int | None:
    """The place of the first member whose move gives the ability."""
    dig = rules.move_names[DIG] if ability is Ability.ESCAPE else None
    for place, member in enumerate(party):
        for move in member.moves:
            if move.name == dig or rules.moves[move.name].ability is ability:
                return place
    return None


def escape(to: Position | None, party: Sequence[Creature], rules: PokemonRulebook) -> Escape | None:
    """`Snapshot.escape`, from where an escape would end."""
    return to and Escape(to, user_of(Ability.ESCAPE, party, rules) is not None)
