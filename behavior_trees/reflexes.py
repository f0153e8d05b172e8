"""What the tree does when the game asks for something, whatever the subgoal."""

import random

from ..bridge.controls import Routine, hold, wait
from ..bridge.events import Answered
from ..bridge.mechanics.matchups import Coach
from ..bridge.snapshot import Aim, BattleAction, Fight, Flee, Mode, Question, Snapshot, Switch, UseItem
from ..bridge.subgoals import Catch, TalkTo, Train, Use
from .blackboard import Blackboard

MOST_LOGGED = 200  # actions of one battle
THINKING = 4  # frames between looks for a tactic
BLIND_BUTTONS, BLIND_FRAMES = ("a", "a", "a", "a", "b", "b", "up", "down"), 4


def start_game(context: Blackboard) -> Routine[None] | None:
    return context.game.begin() if context.now.mode is Mode.TITLE else None


def press_blindly(context: Blackboard) -> Routine[None] | None:
    """In place of the reflexes: any button, mostly A, until the player is free. Nothing is read."""
    if context.now.mode is Mode.FREE:
        return None
    button = random.Random(context.machine.frame).choice(BLIND_BUTTONS)
    return (press for press in (hold(button, frames=BLIND_FRAMES), wait(BLIND_FRAMES)))


def read_on(context: Blackboard) -> Routine[None] | None:
    return context.game.advance() if context.now.mode in (Mode.TEXT, Mode.BUSY) else None


def close_menu(context: Blackboard) -> Routine[None] | None:
    return context.game.dismiss() if context.now.mode in (Mode.MENU, Mode.SHOP) else None


def _aim(context: Blackboard) -> Aim:
    match context.memory.attempt and context.memory.attempt.subgoal:
        case Catch(species=species):
            return Aim(catch=species)
        case Train():
            return Aim(fight=True, fussy=True)
        case TalkTo() | Use():
            # A creature that was sought out, or that bars the way, only yields to a fight.
            return Aim(fight=context.memory.addressed is not None or context.attempt.journey.spoken_to)
        case _:
            return Aim(fight=bool(context.memory.attempt and context.attempt.journey.spoken_to))


def in_words(action: BattleAction, now: Snapshot) -> str:
    match action:
        case Fight(move):
            moves = now.battle.mine.moves if now.battle else ()
            return moves[move].name if move < len(moves) and moves[move].pp else "struggle"
        case Switch(member):
            return f"send {now.party[member].species}"
        case UseItem(item):
            return f"use {item}"
        case Flee():
            return "flee"


def fight(context: Blackboard) -> Routine[None] | None:
    now, bout, attempt = context.now, context.memory.bout, context.memory.attempt
    if now.battle is None:
        return None
    action = context.battler.choose(now, _aim(context))
    if context.tactics and isinstance(action, Fight) and not now.battle.wild:
        action = context.tactics.attack(now.battle, action, context.machine.frame)
        if action is None:
            return context.game.idle(THINKING)
    if bout is not None:
        foe = f"{now.battle.foe.species} {now.battle.foe.level}"
        if bout.foes[-1:] != [foe]:
            bout.foes.append(foe)
        bout.wild, bout.foe_level, bout.fleeing = now.battle.wild, now.battle.foe.level, action == Flee()
        if len(bout.actions) < MOST_LOGGED:
            bout.actions.append(in_words(action, now))
    if attempt and attempt.ground == now.position.area and not now.battle.can_fight:
        attempt.shunned.append(now.position.area)
        attempt.ground = None
    return context.game.act(action)


def learn_move(context: Blackboard) -> Routine[None] | None:
    now, rules = context.now, context.game.rulebook
    if now.lesson is None:
        return None
    place, gain = Coach(rules).best_trade(now.party[now.lesson.member], now.lesson.move)
    subgoal = context.memory.attempt and context.memory.attempt.subgoal
    ordered = isinstance(subgoal, Use) and rules.items[subgoal.item].teaches == now.lesson.move
    return context.game.forget(place if gain > 0 or (ordered and gain > -1) else None)


def _fitting_choice(context: Blackboard, question: Question) -> int:
    """The one that the subgoal gives or names. Else the first, unless it wastes money or leads nowhere."""
    memory, choices = context.memory, [choice.casefold() for choice in question.choices]
    subgoal = memory.attempt and memory.attempt.subgoal
    if memory.answers and memory.answers[0].casefold() in choices:
        return choices.index(memory.answers.pop(0).casefold())
    if question.binding:
        return len(choices) - 1
    if not context.game.in_battle() and (times := memory.asked.count(question.text)) >= 2:
        # The first choice only brings the question back, so the others are tried, from the last.
        return max(len(choices) + 1 - times, min(1, len(choices) - 1))
    if (item := getattr(subgoal, "item", "").casefold()) in choices:
        return choices.index(item)
    # A toll on the way is paid, and so is the price of a deed. An offer made in a chat is not.
    chatting = (
        isinstance(subgoal, TalkTo) and memory.addressed == subgoal.thing and not context.attempt.vouched
    )
    return len(choices) - 1 if question.price and chatting else 0


def answer(context: Blackboard) -> Routine[None] | None:
    question, memory = context.now.question, context.memory
    if question is None:
        return None
    choice = _fitting_choice(context, question)
    given = question.choices[choice]
    if not memory.asked and not context.game.in_battle():
        memory.first_answer = question.text, given, tuple(one for one in question.choices if one != given)
    memory.asked.append(question.text)
    context.record(Answered(question=question.whole or question.text, choice=given))
    return context.game.answer(choice)
