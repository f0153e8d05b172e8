"""Whatever picks battle actions."""

import random
from pathlib import Path
from typing import Any, Protocol

from ...bridge.creatures import Effect, Rulebook
from ...bridge.io.errors import BadInput
from ...bridge.mechanics.matchups import usable
from ...bridge.snapshot import Aim, BattleAction, Fight, Flee, Mode, Snapshot, Switch
from .architecture import FORM
from .careful_battler import CarefulBattler
from .policy_battler import PolicyBattler
from .rule_battler import RuleBattler

SHIPPED_POLICY = Path(__file__).with_name("policy.safetensors")


class Battler(Protocol):
    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        """In Mode.COMMAND; or in Mode.REPLACE, where it must be a Switch."""
        ...

    def state(self) -> dict[str, Any]: ...

    def restore(self, state: dict[str, Any]) -> None: ...


class RandomBattler:
    """Uses any move that has PP and spares its user, and sends out anyone who can stand."""

    def __init__(self, rulebook: Rulebook, seed: int) -> None:
        self._rules, self._seed, self._draws = rulebook, seed, 0

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        assert snapshot.battle is not None
        self._draws += 1
        luck = random.Random(f"{self._seed}/battle/{self._draws}")
        if snapshot.mode is Mode.REPLACE:
            return Switch(luck.choice([place for place, one in enumerate(snapshot.party) if one.hp]))
        if not snapshot.battle.can_fight:
            return Flee()
        moves = usable(snapshot.battle.mine)
        safe = [place for place, move in moves if self._rules.moves[move].effect is not Effect.SACRIFICE]
        return Fight(luck.choice(safe or [place for place, _ in moves] or [0]))

    def state(self) -> dict[str, Any]:
        return {"draws": self._draws}

    def restore(self, state: dict[str, Any]) -> None:
        self._draws = state["draws"]


def battle_policy_file(spec: str) -> Path | None:
    """The weights that a `--battle` value stands for, if any."""
    if spec in ("rules", "model", "random"):
        return None
    path = SHIPPED_POLICY if spec == "learned" else Path(spec).expanduser()
    if not path.is_file():
        raise BadInput(
            f"There is no policy file at {path}. --battle is rules, learned, model, random or a policy file."
        )
    return path


def make_battler(spec: str, rulebook: Rulebook, seed: int, careful: bool = False) -> Battler:
    """`spec` is rules, learned, random, or a policy file. Under `model`, rules do all but attack."""
    if path := battle_policy_file(spec):
        return PolicyBattler(FORM.load(path), rulebook)
    if spec == "random":
        return RandomBattler(rulebook, seed)
    return CarefulBattler(rulebook) if careful else RuleBattler(rulebook)
