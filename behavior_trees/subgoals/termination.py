"""When a subgoal ends, and with what outcome."""

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ...bridge.creatures import ItemRole
from ...bridge.mechanics.hunts import habitats
from ...bridge.mechanics.party_health import SPENT, WEAK, WORN_OUT, creature_health, party_health
from ...bridge.mechanics.remedies import carried
from ...bridge.outcomes import Cause, Outcome
from ...bridge.subgoals import Catch, Discard, GoTo, Heal, Lead, TalkTo, Train, Use, rested
from ..blackboard import Blackboard
from ..nodes import Action, Condition, Guard, SkillNode, While, selector, sequence, wait
from ..skills.base import Wait

MOST_TRIES = 3
MOST_FLIGHTS = 8  # in a row, while training
MOST_MISSED = 3  # flights from what was to be caught
PAUSE, MOST_PAUSES = 20, 4  # frames for a scene that may not be over, and how often to grant them
UPKEEP = Heal | Use | Lead | Discard  # subgoals that a weak party still carries out
AT_THE_DOOR = 0.75  # party health, in the area of a trainer that the subgoal seeks
LOST_SINCE = 0.1  # party health: less than this since the subgoal began is no news to the planner
WEAKENED = "The party has grown weak on the way."


class FrameBudget(Guard):
    """A decorator that fails the subgoal once its budget of frames has run out."""

    def __init__(self, blackboard: Blackboard, child: Behaviour) -> None:
        super().__init__(blackboard, "within the subgoal's frame budget", child)

    def status_instead(self) -> Status | None:
        attempt = self.blackboard.attempt
        if self.blackboard.machine.frame - attempt.began <= attempt.subgoal.budget:
            return None
        self.blackboard.fail(Cause.OUT_OF_BUDGET, f"It took more than {attempt.subgoal.budget} frames.")
        return Status.FAILURE


class Retry(Guard):
    """A decorator that counts each end of its child as a try, and fails when the tries have had no effect.

    The child's own status decides nothing, since only the subgoal's test can say that it is done.
    """

    def __init__(self, blackboard: Blackboard, child: Behaviour) -> None:
        super().__init__(blackboard, f"up to {MOST_TRIES} tries", child)

    def status_instead(self) -> Status | None:
        if self.blackboard.attempt.tries < MOST_TRIES:
            return None
        self.blackboard.fail(Cause.NO_EFFECT, self.blackboard.last_words(), may_pass=True)
        return Status.FAILURE

    def update(self) -> Status:
        if self.blackboard.round.failure:
            return Status.FAILURE
        if self.decorated.status is not Status.RUNNING:
            attempt = self.blackboard.attempt
            attempt.tries, attempt.doubts, attempt.dealt = attempt.tries + 1, 0, False
        return Status.RUNNING


def giving_up(blackboard: Blackboard, child: Behaviour) -> Behaviour:
    """The child, and if it calls `fail`, a pause or the end of the subgoal.

    The subgoal then ends when the player is next free, unless it has succeeded by then.
    """

    def may_pass(board: Blackboard) -> bool:
        failure = board.round.failure
        return failure is not None and failure.may_pass and board.attempt.doubts < MOST_PAUSES

    def count_pause(board: Blackboard) -> None:
        board.attempt.doubts, board.round.failure = board.attempt.doubts + 1, None

    pause = sequence(
        "let a scene finish",
        Condition(blackboard, "may the failure pass?", may_pass),
        Action(blackboard, "count the pause", count_pause),
        wait(blackboard, PAUSE),
    )
    give_up = sequence("give up", Action(blackboard, "keep the cause", _keep_failure), wait(blackboard, 1))
    handle = selector("pause or give up", pause, give_up)
    handler = While(blackboard, "there is a failure", lambda board: board.round.failure, handle)
    return selector(f"{child.name}, or else give up", child, handler)


def is_achieved(blackboard: Blackboard) -> bool:
    """A blackout heals and moves the player, which must not pass for the subgoal's own doing."""
    attempt = blackboard.attempt
    void = attempt.failure and attempt.failure[0] in (Cause.LOST_BATTLE, Cause.INVALID)
    return (attempt.vouched or not void) and attempt.subgoal.achieved(blackboard.evidence)


def check_party(blackboard: Blackboard) -> None:
    """Fails if the party or the bag is no longer up to the subgoal."""
    attempt, now, rules = blackboard.attempt, blackboard.now, blackboard.game.rulebook
    subgoal = attempt.subgoal
    kept = blackboard.state.orders.keep
    if isinstance(subgoal, Catch) and all(
        net.name in kept for net in carried(now.bag, rules, ItemRole.CAPTURE)
    ):
        homes = (area for area, _ in habitats(blackboard.game.atlas, subgoal))
        # In a preserve they are handed out.
        if not any(area.preserve and attempt.ground in (None, area.id) for area in homes):
            return blackboard.fail(Cause.INVALID, "There is nothing left to catch it with.")
    if (isinstance(subgoal, Train) and attempt.flights >= MOST_FLIGHTS) or attempt.missed >= MOST_MISSED:
        if rested(now.party[0]):
            return blackboard.fail(Cause.NO_EFFECT, "The creatures here are too hard to beat.")
        return blackboard.fail(Cause.WORN_OUT, "The party is too weak to fight here.")
    if not isinstance(subgoal, UPKEEP) and _has_weakened(blackboard):
        blackboard.fail(Cause.WORN_OUT, WEAKENED)


def _has_weakened(blackboard: Blackboard) -> bool:
    """Whether the party's health has fallen past a mark since the subgoal began."""
    attempt, now, rules = blackboard.attempt, blackboard.now, blackboard.game.rulebook
    subgoal = attempt.subgoal
    if isinstance(subgoal, Train) and attempt.start.party:  # the one in training may be no fighter yet
        then, left = (creature_health(one.party[0], rules) for one in (attempt.start, now))
        if left < WORN_OUT <= then:
            return True
    if now.party == attempt.start.party or (health := party_health(now, rules)) >= AT_THE_DOOR:
        return False
    before = party_health(attempt.start, rules)
    if isinstance(subgoal, Train | Catch):
        return health < WORN_OUT <= before
    if blackboard.state.orders.press_on:
        return health < SPENT <= before
    thing = blackboard.game.atlas.things.get(subgoal.thing) if isinstance(subgoal, TalkTo) else None
    at_the_door = thing is not None and bool(thing.party) and thing.position.area == now.position.area
    if health < before - LOST_SINCE and (at_the_door or health < WEAK):
        return True
    return health < WORN_OUT <= before


def check_effect(blackboard: Blackboard) -> None:
    """Fails if the action took place and the game does not show the result."""
    attempt, subgoal = blackboard.attempt, blackboard.attempt.subgoal
    if not subgoal.carried_out(blackboard.evidence):
        return
    if attempt.unvouched and not isinstance(subgoal, GoTo | TalkTo):
        # Nobody refused, so there are no last words to give; and more of the same would not help.
        blackboard.fail(
            Cause.NO_EFFECT, f"The game does not show {' and '.join(subgoal.until)}.", may_pass=True
        )
    elif attempt.tries or isinstance(subgoal, GoTo):
        blackboard.fail(Cause.NO_EFFECT, blackboard.last_words(), may_pass=True)


def report(blackboard: Blackboard, cause: Cause | None = None) -> Behaviour:
    """Ends the subgoal with this cause, or with that of its failure."""

    def hand_back(board: Blackboard) -> Wait:
        """The next subgoal can start on this same frame, unless this one took none."""
        return Wait(0 if board.state.outcome and board.state.outcome.frames else 1)

    return sequence(
        "report success" if cause else "report failure",
        Action(blackboard, "write the outcome", lambda board: _write_outcome(board, cause)),
        SkillNode(blackboard, "hand back", hand_back),
    )


def _keep_failure(blackboard: Blackboard) -> None:
    """The first failure of a subgoal is the one that counts."""
    failure, blackboard.round.failure = blackboard.round.failure, None
    if failure and blackboard.attempt.failure is None:
        blackboard.attempt.failure = failure.cause, failure.detail


def _write_outcome(blackboard: Blackboard, cause: Cause | None) -> None:
    _keep_failure(blackboard)
    attempt, state = blackboard.attempt, blackboard.state
    verdict = (cause, "") if cause else attempt.failure
    assert verdict is not None
    state.outcome = Outcome(
        subgoal=attempt.subgoal,
        cause=verdict[0],
        detail=verdict[1],
        frames=blackboard.machine.frame - attempt.began,
        conversations=tuple(attempt.conversations),
        gained=tuple(sorted(blackboard.now.facts - attempt.start.facts)),
        foe_level=attempt.foe_level,
        defeat=attempt.defeat,
        teams_beaten=tuple(attempt.teams_beaten),
        unvouched=attempt.unvouched,
        hopeless=attempt.hopeless and verdict[0] is Cause.LOST_BATTLE,
    )
    state.attempt, state.answers = None, []
    state.stalled_frames, state.stalls = {}, 0
    blackboard.router.obstructions.clear()
