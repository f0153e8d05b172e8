"""Whether a move is worth teaching to the creature that fights."""

from ....bridge.creatures import Creature, Move, Rulebook
from ....bridge.mechanics.movesets import MovesetEvaluator

WORTH_TEACHING = 0.02
STRONG_MOVE = 80  # a move that can never be forgotten must have this power to go to the one who fights


def worth_teaching(fighter: Creature, move: Move, rules: Rulebook) -> bool:
    if move.name not in rules.species[fighter.species].teachable or not move.power:
        return False
    if any(known.name == move.name for known in fighter.moves) or (move.ability and move.power < STRONG_MOVE):
        return False
    return MovesetEvaluator(rules).best_trade(fighter, move.name)[1] > WORTH_TEACHING
