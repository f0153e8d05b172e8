"""The branches that Nuzlocke rules add to the tree."""

from functools import partial

from py_trees.behaviour import Behaviour

from ...bridge.creatures import Status
from ...bridge.geography import ThingKind
from ...bridge.mechanics.party_health import TIRED, party_health, strongest
from ...bridge.mechanics.remedies import cure_for, potion_for
from ...bridge.nuzlocke.game import NuzlockeGame, Rank
from ...bridge.outcomes import Cause
from ...bridge.subgoals import TalkTo, Train
from ...executor.pathfinding.interaction_tiles import InteractionTiles, tiles_beside
from ..blackboard import Blackboard
from ..extensions import Branch, Extension
from ..navigation.routing import Destination
from ..navigation.travel import travel
from ..nodes import Action, SkillNode, While, selector, sequence
from ..skills.menus import PutInStorage, SwapMembers, UseBagItem
from ..subgoals.termination import LOST_SINCE, UPKEEP, WEAKENED, giving_up

LAST_HP = 4  # at which poison will not wait for a healer
FRESH, TRAINING_ON = 0.9, 0.55  # party health, at a trainer's door and among wild creatures


def nuzlocke_branches(game: NuzlockeGame) -> Extension:
    return Extension(
        (
            Branch("free", partial(_order_branch, game)),
            Branch("free", partial(_poison_branch, game)),
            Branch("subgoal", lambda blackboard: Action(blackboard, "check the fighter", _check_fighter)),
            Branch("subgoal", partial(_burial_branch, game)),
        )
    )


def _order_branch(game: NuzlockeGame, blackboard: Blackboard) -> Behaviour:
    def swap(_: Blackboard) -> SwapMembers | None:
        places = game.misplaced()
        game.overrule("order", "One that may not fight goes to the back.")
        return places and SwapMembers(*places)

    leaf = SkillNode(blackboard, "swap members", swap)
    return While(blackboard, "one that may not fight is in front", lambda _: game.misplaced(), leaf)


def _poison_branch(game: NuzlockeGame, blackboard: Blackboard) -> Behaviour:
    def remedy(_: Blackboard) -> UseBagItem | None:
        now, rules = game.unmasked.snapshot(), game.rulebook
        for place, (one, rank) in enumerate(zip(now.party, game.ranks(now), strict=False)):
            dying = rank is not Rank.DEAD and one.status is Status.POISONED and 0 < one.hp <= LAST_HP
            if dying and (item := cure_for(one, now.bag, rules) or potion_for(one, now.bag, rules)):
                return UseBagItem(item.name, place)
        return None

    return While(blackboard, "poison is about to kill", remedy, SkillNode(blackboard, "use a remedy", remedy))


def _burial_branch(game: NuzlockeGame, blackboard: Blackboard) -> Behaviour:
    """The dead go into any storage that the player comes by. One that is full is tried once."""

    def storage(board: Blackboard) -> InteractionTiles:
        now, atlas = board.now, board.game.atlas
        tried = f"{now.position.area}/burial" in board.attempt.journey.refused
        if Rank.DEAD not in game.ranks(now) or tried or not now.party:
            return {}
        things = atlas.areas[now.position.area].things
        return tiles_beside(atlas, (one for one in things if one.kind is ThingKind.STORAGE), now)

    def deposit(board: Blackboard) -> PutInStorage:
        return PutInStorage(storage(board)[board.now.position][0], game.ranks(board.now).index(Rank.DEAD))

    def note_refusal(board: Blackboard) -> None:
        board.attempt.journey.refused.append(f"{board.round.runs[-1].before.position.area}/burial")

    store = sequence(
        "store it",
        SkillNode(blackboard, "put it in storage", deposit),
        Action(
            blackboard, "record it", lambda _: game.overrule("burial", "A dead creature goes into storage.")
        ),
    )
    bury = sequence(
        "bury it",
        travel(blackboard, lambda board: Destination("burial", storage(board))),
        selector(
            "store it if there is room", store, Action(blackboard, "note that it is full", note_refusal)
        ),
    )
    return While(blackboard, "a dead creature can be stored here", storage, giving_up(blackboard, bury))


def _check_fighter(blackboard: Blackboard) -> None:
    """Fails if the fighter is gone, or so much weaker that the planner should think again about going on."""
    attempt, now, rules = blackboard.attempt, blackboard.now, blackboard.game.rulebook
    start, subgoal = attempt.start, attempt.subgoal
    if isinstance(subgoal, UPKEEP) or not (start.party and now.party):
        return
    least = TRAINING_ON if isinstance(subgoal, Train) else TIRED
    if isinstance(subgoal, TalkTo) and (thing := blackboard.game.atlas.things[subgoal.thing]).party:
        least = FRESH if thing.position.area == now.position.area else least
    is_gone = now.party[strongest(now)].level < start.party[strongest(start)].level
    if is_gone or party_health(now, rules) < min(least, party_health(start, rules) - LOST_SINCE):
        blackboard.fail(Cause.WORN_OUT, WEAKENED)
