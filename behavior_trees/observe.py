"""What the tree notes before each round: battles that begin and end, and conversations that are over."""

from ..bridge.creatures import ItemRole
from ..bridge.events import BattleEnded, Dialogue
from ..bridge.mechanics.odds import is_hopeless
from ..bridge.mechanics.remedies import carried
from ..bridge.outcomes import Cause, Conversation
from ..bridge.snapshot import Battle, Mode
from ..bridge.subgoals import Catch
from .activities import settle_frames
from .blackboard import Blackboard
from .state import BattleState, Lineup

MOST_KEPT = 60  # conversations in an outcome; the run's events keep them all
MOST_TEAMS = 3


def take_speech(blackboard: Blackboard) -> None:
    """Records what was said since the last time, if anything."""
    if not (speech := blackboard.game.take_speech()):
        return
    settle_frames(blackboard, spoken=True)
    state, things = blackboard.state, blackboard.game.atlas.things
    thing = speech.thing or state.addressed
    speaker = things[thing].title if thing and thing in things else "someone"
    question, answer, others = state.first_answer or ("", "", ())
    state.first_answer = None
    conversation = Conversation(
        speaker=speaker,
        thing=thing,
        area=blackboard.now.position.area,
        text=speech.text,
        question=question,
        answer=answer,
        other_answers=others,
    )
    blackboard.record(Dialogue(conversation=conversation))
    if attempt := state.attempt:
        attempt.conversations = [*attempt.conversations, conversation][-MOST_KEPT:]
        if state.addressed is None:
            attempt.journey.spoken_to = True
        if thing is not None:
            attempt.spoke_with.add(thing)


def _end_battle(blackboard: Blackboard, battle: BattleState) -> None:
    settle_frames(blackboard)
    caught = blackboard.rules.creatures_owned(blackboard.game) > battle.owned
    result = "lost" if battle.lost else "caught" if caught else "fled" if battle.fleeing else "won"
    blackboard.record(
        BattleEnded(wild=battle.wild, foes=tuple(battle.foes), result=result, actions=tuple(battle.actions))
    )
    if attempt := blackboard.state.attempt:
        attempt.journey.bumps = attempt.journey.fruitless = 0
        if result == "won" and not battle.wild:
            attempt.teams_beaten = [*attempt.teams_beaten, ", ".join(battle.log.team)][-MOST_TEAMS:]
        attempt.flights = attempt.flights + 1 if result == "fled" and attempt.pacing else 0
        if isinstance(attempt.subgoal, Catch) and result == "fled" and battle.log.duels:
            attempt.missed += battle.log.duels[-1].foe in attempt.subgoal.species


def _lineup(blackboard: Blackboard, battle: Battle) -> Lineup:
    now = blackboard.now
    # Flight from a creature that was sought out would fail the subgoal too.
    may_flee = battle.wild and battle.can_flee and blackboard.state.addressed is None
    may_catch = battle.catchable and bool(carried(now.bag, blackboard.game.rulebook, ItemRole.CAPTURE))
    # The one that is out may have bonuses that show only in battle.
    party = tuple(battle.mine if at == battle.member else one for at, one in enumerate(now.party))
    foes = (battle.foe, *battle.reserves)
    return Lineup(party=party, bag=dict(now.bag), foes=foes, avoidable=may_flee or may_catch)


def _was_hopeless(blackboard: Blackboard, lineup: Lineup) -> bool:
    """Whether the battle was hopeless both on entry and for the party as the planner sent it.

    What wore the party down on the way is the executor's.
    """
    start, rules = blackboard.attempt.start, blackboard.game.rulebook
    bag = blackboard.rules.battle_bag(start.bag)
    sides = (lineup.party, lineup.bag), (start.party, bag)
    return not lineup.avoidable and all(is_hopeless(*side, lineup.foes, rules) for side in sides)


def observe(blackboard: Blackboard) -> None:
    """Records what has ended since the last round, and fails the subgoal if the party has fainted."""
    state, now = blackboard.state, blackboard.now
    if blackboard.game.in_battle():
        if state.bout is None:
            state.bout = BattleState(owned=blackboard.rules.creatures_owned(blackboard.game))
            take_speech(blackboard)
        if now.battle and state.bout.lineup is None and not state.bout.actions:
            state.bout.lineup = _lineup(blackboard, now.battle)
    elif state.bout is not None:
        _end_battle(blackboard, state.bout)
        state.bout = None

    if now.party and not any(member.hp for member in now.party):
        battle = state.bout
        if battle is not None:
            battle.lost = True
            battle.log.note_damage(now)
        if (attempt := state.attempt) and attempt.failure is None:
            winner = f"to {battle.foes[-1]}" if battle and battle.foes else "to poison"
            attempt.failure = Cause.LOST_BATTLE, f"The whole party fainted, {winner}."
            attempt.foe_level = battle.foe_level if battle else None
            attempt.defeat = battle.log.model_copy(deep=True) if battle else None
            attempt.hopeless = bool(battle and battle.lineup and _was_hopeless(blackboard, battle.lineup))

    if now.mode is Mode.FREE:
        take_speech(blackboard)
        settle_frames(blackboard)
        if state.addressed is not None:
            state.addressed, state.answers = None, []
        state.asked, state.first_answer = [], None
