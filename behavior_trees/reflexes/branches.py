"""The reflexes, by priority."""

from collections.abc import Container

from py_trees.behaviour import Behaviour

from ...bridge.snapshot import Mode
from ..blackboard import Blackboard
from ..nodes import SkillNode, While
from ..skills.base import Skill
from ..skills.dialogue import MENU_MODES, TEXT_MODES, CloseMenu, PressBlindly, ReadOn, StartGame
from .battle import battle_branch
from .questions import choose_answer, choose_move_to_forget
from .shop import shop_branch


def reflexes(blackboard: Blackboard) -> list[Behaviour]:
    """Once all of them succeed, the player is free."""
    forget = SkillNode(blackboard, "forget a move", choose_move_to_forget)
    answer = SkillNode(blackboard, "choose an entry", choose_answer)
    return [
        _in_modes(blackboard, "there is text", TEXT_MODES, "read on", ReadOn()),
        battle_branch(blackboard),
        While(blackboard, "a new move is offered", lambda board: board.now.lesson, forget),
        While(blackboard, "a question is asked", lambda board: board.now.question, answer),
        shop_branch(blackboard),
        _in_modes(blackboard, "a menu is open", MENU_MODES, "close the menu", CloseMenu()),
        _start_game(blackboard),
    ]


def blind_reflexes(blackboard: Blackboard) -> list[Behaviour]:
    """What `--no-reflexes` leaves."""
    unfree = set(Mode) - {Mode.FREE}
    blind = _in_modes(blackboard, "the player is not free", unfree, "press blindly", PressBlindly())
    return [shop_branch(blackboard), _start_game(blackboard), blind]


def _start_game(blackboard: Blackboard) -> While:
    return _in_modes(blackboard, "the title screen shows", (Mode.TITLE,), "start the game", StartGame())


def _in_modes(blackboard: Blackboard, when: str, modes: Container[Mode], name: str, skill: Skill) -> While:
    leaf = SkillNode(blackboard, name, lambda _: skill)
    return While(blackboard, when, lambda board: board.now.mode in modes, leaf)
