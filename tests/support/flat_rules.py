"""A rulebook in which a move's damage is its power, so that a battle can be worked out on paper."""

from dataclasses import replace

from tallgrass.bridge.creatures import Creature, Damage, Effect, Item, ItemRole, KnownMove, Move, Stats


def named(*entries):
    return {entry.name: entry for entry in entries}


class FlatRules:
    moves = named(
        Move("TAP", "plain", 10, 1.0, 30),
        Move("HIT", "plain", 50, 1.0, 20),
        Move("CRUSH", "plain", 100, 1.0, 5),
        Move("COIN", "plain", 100, 0.5, 5),
        Move("LONG SHOT", "plain", 100, 0.15, 5),
        Move("MIRACLE", "plain", 100, 0.01, 5),
        Move("JAB", "plain", 10, 1.0, 30, effect=Effect.FIRST),
        Move("SIP", "plain", 40, 1.0, 10, effect=Effect.DRAIN),
        Move("BOOM", "plain", 200, 1.0, 5, effect=Effect.SACRIFICE),
        Move("GROWL", "plain", 0, 1.0, 30, effect=Effect.OTHER),
        Move("LULL", "plain", 0, 1.0, 10, effect=Effect.SLEEP),
    )
    items = named(
        Item("POTION", ItemRole.HEAL, 1, 100),
        Item("CRUMB", ItemRole.HEAL, 1, 5),
        Item("REVIVE", ItemRole.REVIVE),
        Item("ETHER", ItemRole.RESTORE_PP),
        Item("MIGHT", ItemRole.BOOST, stat="attack"),
        Item("BALL", ItemRole.CAPTURE, 1, 1),
    )

    def damage(self, attacker, defender, move):
        rule = self.moves[move]
        return Damage(rule.power, rule.power, rule.accuracy)


def creature(*moves, speed=50, **fields):
    """With 100 HP."""
    known = tuple(move if isinstance(move, KnownMove) else KnownMove(move, 10, 10) for move in moves)
    return replace(Creature("cub", 20, 100, 100, Stats(50, 50, speed, 50, 50), ("plain",), known), **fields)
