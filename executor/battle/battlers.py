"""Battlers: battle policies, which choose each turn's action."""

import operator
import random
from dataclasses import astuple
from pathlib import Path
from typing import Any, Protocol

from ...bridge.creatures import Effect, ItemRole, Rulebook
from ...bridge.io.errors import BadInput
from ...bridge.io.user_code import UserPolicy, names_class
from ...bridge.mechanics.matchups import usable
from ...bridge.mechanics.remedies import carried
from ...bridge.snapshot import Aim, BattleAction, Fight, Flee, Mode, Snapshot, Switch, UseItem
from .architecture import FORM
from .careful_battler import CarefulBattler
from .policy_battler import PolicyBattler
from .rule_battler import RuleBattler
from .search_battler import SearchBattler

SHIPPED_POLICY = Path(__file__).with_name("policy.safetensors")
MAX_REASON = 500  # characters


class Battler(Protocol):
    """A battle policy. The tree asks it for an action whenever the battle menu is open.

    It may have a `reason`: text that says why it chose its last action.
    """

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        """This turn's action. In Mode.REPLACE, after a creature has fainted, it must be a Switch."""
        ...

    def state(self) -> dict[str, Any]:
        """JSON from which `restore` makes a new battler go on exactly as this one would."""
        ...

    def restore(self, state: dict[str, Any]) -> None: ...


def battlers_reason(battler: object) -> str:
    reason = getattr(battler, "reason", "")
    return reason[:MAX_REASON] if isinstance(reason, str) else ""


class RandomBattler:
    """A baseline that picks moves and members at random, but no move that makes its user faint.

    At a creature that is wanted, it throws a ball on half of its turns: a run may need the catch.
    """

    reason = "Picked at random."

    def __init__(self, rulebook: Rulebook, seed: int) -> None:
        self._rules, self._seed, self._draws = rulebook, seed, 0

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        assert snapshot.battle is not None
        self._draws += 1
        rng = random.Random(f"{self._seed}/battle/{self._draws}")
        if snapshot.mode is Mode.REPLACE:
            return Switch(rng.choice([place for place, one in enumerate(snapshot.party) if one.hp]))
        wanted = snapshot.battle.catchable and snapshot.battle.foe.species in aim.catch
        if wanted and (balls := carried(snapshot.bag, self._rules, ItemRole.CAPTURE)) and rng.random() < 0.5:
            return UseItem(rng.choice(balls).name)
        if not snapshot.battle.can_fight:
            return Flee()
        moves = usable(snapshot.battle.mine)
        safe = [place for place, move in moves if self._rules.moves[move].effect is not Effect.SACRIFICE]
        return Fight(rng.choice(safe or [place for place, _ in moves] or [0]))

    def state(self) -> dict[str, Any]:
        return {"draws": self._draws}

    def restore(self, state: dict[str, Any]) -> None:
        self._draws = state["draws"]


class UserBattler(UserPolicy):
    """A user's `MODULE:CLASS` as a battler, with each of its actions checked."""

    def __init__(self, spec: str, rulebook: Rulebook, seed: int) -> None:
        super().__init__(spec, "battler", ("snapshot", "aim"), rulebook=rulebook, seed=seed)

    @property
    def reason(self) -> str:
        return battlers_reason(self.instance)

    def choose(self, snapshot: Snapshot, aim: Aim) -> BattleAction:
        action = self.instance.choose(snapshot, aim)
        if fault := _action_fault(action, snapshot):
            raise ValueError(f"{self.label} returned {action!r:.80}. {fault}")
        # A network's argmax is a NumPy or torch integer.
        parts = (operator.index(one) if hasattr(one, "__index__") else one for one in astuple(action))
        return type(action)(*parts)


def _action_fault(action: object, now: Snapshot) -> str | None:
    """Why the action cannot be entered at all, if it cannot."""
    assert now.battle is not None
    standing = [place for place, one in enumerate(now.party) if one.hp]
    moves = [place for place, _ in usable(now.battle.mine)]
    match action:
        case Switch(member):
            return None if _is_among(member, standing) else f"The members that can fight are {standing}."
        case _ if now.mode is Mode.REPLACE:
            return "After a creature has fainted (Mode.REPLACE), it must return a Switch."
        case Fight(move):
            return (
                None if _is_among(move, moves or [0, 1, 2, 3]) else f"The moves that can be used are {moves}."
            )
        case UseItem(_, member) if member is not None and not _is_among(member, list(range(len(now.party)))):
            return "The party has no such member."
        case UseItem(item):  # where creatures cannot be fought, the game hands out what is thrown
            return None if item in now.bag or not now.battle.can_fight else "The bag holds no such item."
        case Flee():
            return None
        case _:
            return "It must return a Fight, Switch, UseItem or Flee."


def _is_among(place: object, places: list[int]) -> bool:
    return hasattr(place, "__index__") and place in places


def battle_policy_file(spec: str) -> Path | None:
    """The weights that a `--battle` value stands for, if any."""
    if spec in ("rules", "search", "model", "random") or names_class(spec):
        return None
    path = SHIPPED_POLICY if spec == "learned" else Path(spec).expanduser()
    if not path.is_file():
        raise BadInput(
            f"There is no policy file at {path}. "
            "--battle is learned, search, rules, model, random, a policy file or MODULE:CLASS."
        )
    return path


def make_battler(spec: str, rulebook: Rulebook, seed: int, careful: bool = False) -> Battler:
    """The battler for a `--battle` value. `careful` rules play for survival, as Nuzlocke rules need.

    For `model` it is the rules, whose attacks the planner's model then replaces.
    """
    if names_class(spec):
        return UserBattler(spec, rulebook, seed)
    if path := battle_policy_file(spec):
        return PolicyBattler(FORM.load(path), rulebook)
    if spec == "search":
        return SearchBattler(rulebook)
    if spec == "random":
        return RandomBattler(rulebook, seed)
    return CarefulBattler(rulebook) if careful else RuleBattler(rulebook)
