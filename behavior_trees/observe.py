"""What the tree notes before each tick: battles that begin and end, and conversations that are over."""

from ..bridge.creatures import ItemRole
from ..bridge.events import BattleEnded, Dialogue
from ..bridge.game import Speech
from ..bridge.mechanics.odds import is_hopeless
from ..bridge.mechanics.remedies import carried
from ..bridge.nuzlocke.clauses import allowed_in_battle
from ..bridge.outcomes import Cause, Conversation
from ..bridge.snapshot import Battle, Mode
from .blackboard import Blackboard
from .state import BattleState, Lineup

MOST_KEPT = 12  # conversations in an outcome; the run's events keep them all


def _heard(context: Blackboard, speech: Speech) -> None:
    memory, things = context.memory, context.game.atlas.things
    thing = speech.thing or memory.addressed
    speaker = things[thing].name if thing and thing in things else "someone"
    question, answer, others = memory.first_answer or ("", "", ())
    memory.first_answer = None
    conversation = Conversation(
        speaker=speaker,
        thing=thing,
        area=context.now.position.area,
        text=speech.text,
        question=question,
        answer=answer,
        other_answers=others,
    )
    context.record(Dialogue(conversation=conversation))
    if attempt := memory.attempt:
        attempt.conversations = [*attempt.conversations, conversation][-MOST_KEPT:]
        if memory.addressed is None:
            attempt.journey.spoken_to = True
        if thing is not None:
            attempt.spoke_with.add(thing)


def _end_bout(context: Blackboard, bout: BattleState) -> None:
    caught = context.owned > bout.owned
    result = "lost" if bout.lost else "caught" if caught else "fled" if bout.fleeing else "won"
    context.record(
        BattleEnded(wild=bout.wild, foes=tuple(bout.foes), result=result, actions=tuple(bout.actions))
    )
    if attempt := context.memory.attempt:
        attempt.journey.bumps = attempt.journey.fruitless = 0
        attempt.flights = attempt.flights + 1 if result == "fled" and attempt.pacing else 0


def _lineup(context: Blackboard, battle: Battle) -> Lineup:
    now = context.now
    # Flight from a creature that was sought out would fail the subgoal too.
    may_flee = battle.wild and battle.can_flee and context.memory.addressed is None
    may_catch = battle.catchable and bool(carried(now.bag, context.game.rulebook, ItemRole.CAPTURE))
    # The one that is out may have bonuses that show only in battle.
    party = tuple(battle.mine if at == battle.member else one for at, one in enumerate(now.party))
    foes = (battle.foe, *battle.reserves)
    return Lineup(party=party, bag=dict(now.bag), foes=foes, avoidable=may_flee or may_catch)


def _was_hopeless(context: Blackboard, lineup: Lineup) -> bool:
    """Whether the battle was hopeless both on entry and for the party as the planner sent it.

    What wore the party down on the way is the executor's.
    """
    start, rules = context.attempt.start, context.game.rulebook
    bag = allowed_in_battle(start.bag, rules, context.bound.referee.clauses) if context.bound else start.bag
    sides = (lineup.party, lineup.bag), (start.party, bag)
    return not lineup.avoidable and all(is_hopeless(*side, lineup.foes, rules) for side in sides)


def notice(context: Blackboard) -> None:
    memory, now = context.memory, context.now
    if context.game.in_battle():
        if memory.bout is None:
            memory.bout = BattleState(owned=context.owned)
            if speech := context.game.take_speech():
                _heard(context, speech)
        if now.battle and memory.bout.lineup is None and not memory.bout.actions:
            memory.bout.lineup = _lineup(context, now.battle)
    elif memory.bout is not None:
        _end_bout(context, memory.bout)
        memory.bout = None

    if now.party and not any(member.hp for member in now.party):
        bout = memory.bout
        if bout is not None:
            bout.lost = True
        if (attempt := memory.attempt) and attempt.failure is None:
            winner = f"to {bout.foes[-1]}" if bout and bout.foes else "to poison"
            attempt.failure = Cause.LOST_BATTLE, f"The whole party fainted, {winner}."
            attempt.foe_level = bout.foe_level if bout else None
            attempt.hopeless = bool(bout and bout.lineup and _was_hopeless(context, bout.lineup))

    if now.mode is Mode.FREE:
        if speech := context.game.take_speech():
            _heard(context, speech)
        if memory.addressed is not None:
            memory.addressed, memory.answers = None, []
        memory.asked, memory.first_answer = [], None
