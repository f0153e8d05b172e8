"""How the tree answers the game's questions, and which move it gives up for a new one."""

from ...bridge.events import Answered
from ...bridge.mechanics.movesets import MovesetEvaluator
from ...bridge.snapshot import Question
from ...bridge.subgoals import TalkTo, Use
from ..blackboard import Blackboard
from ..skills.dialogue import ChooseEntry, ForgetMove


def choose_move_to_forget(blackboard: Blackboard) -> ForgetMove:
    """The one that the subgoal names, or else the one whose loss costs least and that no order keeps.

    A move that the subgoal teaches, or that an order keeps, is learned even at a loss.
    """
    now, rules, attempt = blackboard.now, blackboard.game.rulebook, blackboard.state.attempt
    assert now.lesson is not None
    learner, keep = now.party[now.lesson.member], blackboard.state.orders.keep
    known, subgoal = [move.name for move in learner.moves], attempt and attempt.subgoal
    taught = isinstance(subgoal, Use) and rules.items[subgoal.item].teaches == now.lesson.move
    if taught and isinstance(subgoal, Use) and subgoal.move in known:
        return ForgetMove(known.index(subgoal.move))
    place, gain = MovesetEvaluator(rules).best_trade(learner, now.lesson.move, keep)
    return ForgetMove(place if gain > 0 or ((taught or now.lesson.move in keep) and gain > -1) else None)


def choose_answer(blackboard: Blackboard) -> ChooseEntry:
    """It also records the answer."""
    question, state = blackboard.now.question, blackboard.state
    assert question is not None
    entry = _fitting_entry(blackboard, question)
    given = question.choices[entry]
    if not state.asked and not blackboard.game.in_battle():
        state.first_answer = question.text, given, tuple(one for one in question.choices if one != given)
    state.asked.append(question.text)
    blackboard.record(Answered(question=question.whole or question.text, choice=given))
    return ChooseEntry(entry)


def _fitting_entry(blackboard: Blackboard, question: Question) -> int:
    """The one that the subgoal gives or names. Else the first, unless it wastes money or leads nowhere."""
    state, choices = blackboard.state, [choice.casefold() for choice in question.choices]
    subgoal = state.attempt and state.attempt.subgoal
    if state.answers and state.answers[0].casefold() in choices:
        return choices.index(state.answers.pop(0).casefold())
    if question.binding:
        return len(choices) - 1
    if not (subgoal or any(state.steps.values()) or blackboard.game.in_battle()):
        # A user's state began here, maybe at "Release it?". Only a question that keeps coming is agreed to.
        return (-1 - state.asked.count(question.text) // 2) % len(choices)
    if not blackboard.game.in_battle() and (times := state.asked.count(question.text)) >= 2:
        # The first choice only brings the question back, so the others are tried, from the last.
        return max(len(choices) + 1 - times, min(1, len(choices) - 1))
    if (item := (getattr(subgoal, "item", None) or "").casefold()) in choices:
        return choices.index(item)
    # A toll on the way is paid, and so is the price of a deed. An offer made in a chat is not.
    chatting = (
        isinstance(subgoal, TalkTo) and state.addressed == subgoal.thing and not blackboard.attempt.vouched
    )
    return len(choices) - 1 if question.price and chatting else 0
