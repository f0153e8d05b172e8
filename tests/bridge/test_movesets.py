from types import SimpleNamespace

from support.flat_rules import creature, named
from tallgrass.bridge.creatures import Damage, Move
from tallgrass.bridge.mechanics.movesets import MovesetEvaluator

POWERS = {"FOND": 1, "SLASH": 70, "BITE": 60, "RAM": 55, "JAB": 50}


def damage(attacker, defender, move):
    power = attacker.friendship * 2 // 5 if move == "FOND" else POWERS[move]
    return Damage(power, power, 1.0)


def test_a_move_that_grows_with_friendship_is_judged_by_what_it_will_become():
    moves = named(*(Move(name, "plain", power, 1.0, 20) for name, power in POWERS.items()))
    rules = SimpleNamespace(moves=moves, species={"cub": creature()}, damage=damage)
    learner = creature("FOND", "BITE", "RAM", "JAB", friendship=70)
    assert MovesetEvaluator(rules).best_trade(learner, "SLASH")[0] == 3
