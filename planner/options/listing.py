"""Lists the options of a situation, and cuts the list down to a menu.

Options come from the briefing and the journal, never from the reference route.
"""

import random
from collections import Counter

from ...bridge.facts import beaten
from ...bridge.geography import Atlas, ThingKind
from ...bridge.outcomes import Cause
from ...bridge.snapshot import Snapshot
from ...bridge.subgoals import GoTo, TalkTo
from ..base import Briefing, Situation
from ..commands.spelling import spell
from ..commands.targets import Targets
from ..memory.journal import RECENT, Journal, LastTry
from ..wording import describe
from .option import Option, OptionKind
from .party import party_options
from .trials import key_item_options, noting_obstruction, sample_options
from .world import answer_options, area_options, deed_options, neighbours, recalled_options, thing_options

# How many of each kind a menu has room for.
ROOM = {
    OptionKind.DEED: 6,  # and `ROOM_FOR_OTHERS` that only give what shops sell
    OptionKind.NEARBY: 5,
    OptionKind.ELSEWHERE: 2,  # and as many again that are trainers to beat
    OptionKind.EXPLORE: 3,  # dead ends, and as many again that lead on
    OptionKind.RETURN: 2,
    OptionKind.TRAIN: 3,
    OptionKind.CUSTOM: 4,
}
ROOM_FOR_OTHERS = 2
MENU_VERSION = 6  # runs record it. It rises when menus or prompts change, so that old replies no longer fit


def list_options(briefing: Briefing, situation: Situation) -> list[Option]:
    """Every option, nearest first.

    Where several try the same thing, a deed is listed, or else a recalled step, or else a user's option.
    """
    custom = {
        option.subgoal.key: option
        for source in briefing.option_sources
        for option in source(briefing, situation)
    }
    recalled = {option.subgoal.key: option for option in recalled_options(briefing, situation, custom)}
    options = list(deed_options(briefing, situation))
    covered = {option.subgoal.key for option in options}
    options += [option for key, option in (custom | recalled).items() if key not in covered]
    covered.update(custom, recalled)
    options += [
        option
        for source in (thing_options, answer_options, area_options, party_options)
        for option in source(briefing, situation)
        if option.subgoal.key not in covered
    ]
    covered.update(option.subgoal.key for option in options if option.kind is OptionKind.BUY)
    options += [
        option
        for source in (key_item_options, sample_options)
        for option in source(briefing, situation)
        if option.subgoal.key not in covered
    ]
    return sorted(options, key=lambda option: (option.steps, option.subgoal.key, option.note))


def seeded_rng(briefing: Briefing, situation: Situation, purpose: str) -> random.Random:
    """A random generator that depends only on the seed, the turn and the purpose, so it needs no saving."""
    return random.Random(f"{purpose} {briefing.seed} {situation.journal.turn}")


def menu(briefing: Briefing, situation: Situation) -> dict[str, Option]:
    """The short list that a model or a baseline chooses from: shuffled options, by their commands.

    Where a kind has too many, the intention is shown first, then leads and deeds that open a way, then what
    was left unfinished, then those tried longest ago and then the nearest, so that each comes up in time.
    Those that read alike take turns in the same way. Nothing is left out for being a bad idea. What was
    tried since the game last changed stands at the end.
    """
    journal, now = situation.journal, situation.snapshot

    def precedence(option: Option) -> tuple[bool, bool, bool, int]:
        last, key = journal.last(option.subgoal), option.subgoal.key
        is_intended = journal.intention is not None and key == journal.intention.subgoal.key
        is_unfinished = last is not None and _is_unfinished(last, journal)
        return (
            not is_intended,
            not (option.lead or option.awaited),
            not is_unfinished,
            -1 if option.lead or not last else last.turn,
        )

    options = (noting_obstruction(one, briefing, situation) for one in list_options(briefing, situation))
    shown: list[tuple[str, Option]] = []
    counts, worded = Counter[tuple[OptionKind, bool]](), set[tuple[str, str]]()
    for option in sorted(options, key=precedence):
        label = describe(option.subgoal, briefing.atlas, now.party, now.position.area)
        is_side_deed = option.deed is not None and not briefing.is_story(option.deed)
        is_apart = (
            is_side_deed or _leads_on(option, briefing.atlas) or _is_a_match_left(option, briefing, now)
        )
        group, room = (option.kind, is_apart), ROOM.get(option.kind, ROOM_FOR_OTHERS)
        if counts[group] < (ROOM_FOR_OTHERS if is_side_deed else room) and (label, option.note) not in worded:
            counts[group] += 1
            worded.add((label, option.note))
            shown.append((label, option))
    seeded_rng(briefing, situation, "order").shuffle(shown)
    shown.sort(key=lambda entry: situation.ladder.tries[entry[1].subgoal.key] > 0)

    targets = Targets(briefing, situation)
    labelled: dict[str, Option] = {}
    for _, option in shown:
        labelled.setdefault(spell(option.subgoal, targets), option)
    return labelled


def _is_unfinished(last: LastTry, journal: Journal) -> bool:
    """Whether a battle cut the try short just now, or it was turned back and the story has moved since."""
    if last.cause is Cause.TURNED_BACK:
        return last.chapter < journal.chapter
    return last.was_cut_short and journal.turn - last.turn <= RECENT


def _leads_on(option: Option, atlas: Atlas) -> bool:
    """Whether it is an unvisited area with a further exit. Houses left behind must not crowd those out."""
    goal = option.subgoal
    return (
        option.kind is OptionKind.EXPLORE
        and isinstance(goal, GoTo)
        and len(neighbours([goal.area], atlas)) > 1
    )


def _is_a_match_left(option: Option, briefing: Briefing, now: Snapshot) -> bool:
    """Whether it is an unbeaten trainer elsewhere. Bystanders must not crowd out a leader left to heal."""
    goal = option.subgoal
    return (
        option.kind is OptionKind.ELSEWHERE
        and not briefing.knows_story  # a leader is then a deed
        and isinstance(goal, TalkTo)
        and briefing.atlas.things[goal.thing].kind is ThingKind.TRAINER
        and beaten(goal.thing) not in now.facts
    )
