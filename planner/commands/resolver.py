"""Turns a command into its next subgoal, from what is known in the situation.

A command is resolved as it starts, and again after each of its subgoals but the last. So one that names a
place that has not been seen goes there first, and looks.
"""

from collections.abc import Sequence

from ...bridge.creatures import ItemRole
from ...bridge.facts import beaten
from ...bridge.geography import Thing, ThingKind
from ...bridge.mechanics.grinding import safe_training_areas, training_areas
from ...bridge.outcomes import Cause
from ...bridge.subgoals import (
    Choose,
    GoTo,
    Heal,
    Lead,
    PickUp,
    PressButtons,
    Subgoal,
    TalkTo,
    Train,
    Use,
    rested,
)
from ...bridge.validation import check_preconditions
from . import items
from .catching import catch, hunting_ground
from .grammar import Command, CommandError, parse
from .names import best_matches, did_you_mean, name_words
from .steps import Needless, Step
from .targets import Targets
from .ways import way_to_look, why_no_way

SWEEP = 400  # steps, within which "everyone" and "all" look for the next
_EVERY = {"everyone", "everybody", "everything", "all", "item", "trainer", "sign", "people", "here", "every"}
_SWEPT = {
    "talk": (ThingKind.PERSON,),
    "challenge": (ThingKind.TRAINER,),
    "take": (ThingKind.ITEM,),
    "examine": (ThingKind.SIGN, ThingKind.DEVICE),
}


def read_command(line: str, targets: Targets) -> Command | Step:
    """The parsed line, or the step of the user's own option that has it as its label."""
    for source in targets.briefing.option_sources:
        for option in source(targets.briefing, targets.situation):
            describe = getattr(option.subgoal, "describe", None)
            if describe and name_words(describe()) == name_words(line):
                return Step(option.subgoal)
    return parse(line)


def resolve(command: Command, targets: Targets, done: Sequence[Subgoal] = ()) -> Step | Needless:
    """`done` holds the command's subgoals so far. Raises CommandError if the next cannot be done."""
    step = _next_step(command, targets, done)
    if isinstance(step, Step):
        unmet = check_preconditions(step.subgoal, targets.now, targets.atlas, targets.rulebook)
        if unmet and unmet.cause is Cause.INVALID:
            raise CommandError(unmet.detail)
        if targets.reach.to_subgoal(step.subgoal) is None and not command.insists:
            if walk := way_to_look(step.subgoal, targets):
                return Step(walk, is_last=False)
            raise CommandError(why_no_way(step.subgoal, targets))
    return step


def _next_step(command: Command, targets: Targets, done: Sequence[Subgoal]) -> Step | Needless:
    match command.verb:
        case "go":
            return _go(command, targets)
        case "talk" | "challenge" | "examine" | "take":
            words = set(name_words(command.what))
            if words <= _EVERY and not words.isdisjoint(
                ("everyone", "everybody", "everything", "all", "every")
            ):
                return _sweep(command, targets, done)
            found = _find(command.what, command, targets)
            return found if isinstance(found, Step) else _approach(found, command, targets)
        case "heal":
            return _heal(command, targets)
        case "buy":
            return items.buy(command, targets)
        case "sell" | "toss":
            return items.part_with(command, targets)
        case "store" | "deposit":
            return items.put_away(command, targets)
        case "fetch" | "withdraw":
            return items.take_out(command, targets)
        case "use" | "give" | "teach":
            return _use(command, targets, done)
        case "lead":
            return items.lead(command, targets)
        case "catch":
            return catch(command, targets)
        case "train":
            return _train(command, targets, done)
        case "choose":
            return _choose(command, targets)
        case "press":
            return Step(PressButtons.model_validate({"buttons": command.buttons}))
        case "orders":
            return Needless()  # whoever runs the plan keeps the orders


def _go(command: Command, targets: Targets) -> Step | Needless:
    area = targets.areas(command.what)[0] if command.what else targets.here
    if area is targets.here and command.cell in (None, targets.now.position.cell):
        return Needless(f"You are in {area.name} already.")
    return Step(GoTo(area=area.id, cell=command.cell, answers=command.answers))


def _find(typed: str, command: Command, targets: Targets) -> Thing | Step:
    """The thing that is meant, or the way to the place where it is to be looked for."""
    if command.place:
        named = targets.areas(command.place)
        is_unseen = not targets.known.has_seen(named[0].id)
        scopes = [named[:1], named, [] if is_unseen else targets.with_buildings(named)]
    else:
        named, is_unseen = [targets.here], False
        scopes = [named, list(targets.atlas.areas.values())]
    for areas in scopes:
        if found := [one for one in targets.matching_things(typed, areas) if _suits(one, typed, command)]:
            return min(found, key=lambda thing: _preference(thing, found[0], command, targets))
        if is_unseen:
            return Step(GoTo(area=named[0].id), is_last=False)
    present = [targets.label(thing) for thing in targets.known.things_in(named[0].id)]
    is_blind = command.verb == "take" and not targets.briefing.knows_story
    unknown = " What lies on the ground is only known once it is taken: try `take all`." * is_blind
    if command.place:
        raise CommandError(
            f"Nothing in {named[0].name} is called {typed!r}. It has: {', '.join(present) or 'nothing'}."
            + unknown
        )
    nearest = did_you_mean(typed, (thing.title for thing in targets.known.things))
    nearest = nearest or f" {named[0].name} has: {', '.join(present) or 'nothing'}."
    advice = (
        ""
        if targets.briefing.knows_story
        else f" To look for it, name a place: {command.verb} NAME in PLACE."
    )
    raise CommandError(f"You know of no person or thing called {typed!r}.{nearest}{advice}{unknown}")


def _suits(thing: Thing, typed: str, command: Command) -> bool:
    """So that `talk to Ann` is not taken for Ann's computer."""
    is_named = name_words(typed.partition("#")[0]) in map(name_words, (thing.name, *thing.aliases))
    return is_named or command.verb not in ("talk", "challenge") or thing.kind not in _SWEPT["examine"]


def _preference(thing: Thing, nearest: Thing, command: Command, targets: Targets) -> tuple[object, ...]:
    """Of namesakes in one area: one within reach, of the kind that suits the verb, and not yet tried."""
    steps = targets.steps_to(thing)
    is_stale = beaten(thing.id) in targets.now.facts or targets.situation.journal.last(TalkTo(thing=thing.id))
    unsuited = command.verb in ("challenge", "take") and thing.kind not in _SWEPT[command.verb]
    return (
        steps == float("inf"),
        unsuited,
        thing.position.area != nearest.position.area,
        bool(is_stale),
        steps,
    )


def _approach(thing: Thing, command: Command, targets: Targets) -> Step | Needless:
    if thing.kind is ThingKind.ITEM:
        return Step(PickUp(thing=thing.id))
    if thing.kind is ThingKind.TRAINER and command.verb == "challenge":
        if beaten(thing.id) in targets.now.facts:
            return Needless(f"{targets.label(thing)} is beaten already.")
        # A scene may start the battle before the player gets to speak.
        return Step(TalkTo(thing=thing.id, answers=command.answers, until=(beaten(thing.id),)))
    return Step(TalkTo(thing=thing.id, answers=command.answers))


def _sweep(command: Command, targets: Targets, done: Sequence[Subgoal]) -> Step | Needless:
    """The nearest of the area's people, trainers, items or signs that has not been tried."""
    things, journal = targets.atlas.things, targets.situation.journal
    tried = [one.thing for one in done if isinstance(one, TalkTo | PickUp)]
    area = targets.areas(command.place)[0] if command.place else targets.here
    area = targets.atlas.areas[things[tried[0]].position.area] if tried else area
    if area is not targets.here and not tried:
        walk = GoTo(area=area.id)
        return Needless() if walk in done else Step(walk, is_last=False)

    def is_open(thing: Thing) -> bool:
        last = journal.last(TalkTo(thing=thing.id))
        is_settled = last and not last.failed and last.chapter == journal.chapter
        if thing.kind is ThingKind.TRAINER:
            is_settled = beaten(thing.id) in targets.now.facts
        return not is_settled and thing.id not in tried

    left = [
        one for one in targets.known.things_in(area.id) if one.kind in _SWEPT[command.verb] and is_open(one)
    ]
    if not left:
        return Needless("" if tried else f"{area.name} has none left.")
    if min(map(targets.steps_to, left)) > SWEEP:
        return Needless(
            f"Left, with no way or over {SWEEP} steps off: {', '.join(map(targets.label, left))}."
        )
    step = _approach(min(left, key=targets.steps_to), command, targets)
    return step._replace(is_last=False, is_optional=True) if isinstance(step, Step) else step


def _heal(command: Command, targets: Targets) -> Step | Needless:
    place = command.place or ("" if name_words(command.what) in ((), ("party",), ("up",)) else command.what)
    if targets.matching_member(place, targets.now.party) is not None or name_words(place) in (
        ("team",),
        ("all",),
    ):
        place = ""
    healer = items.nearest_service(ThingKind.HEALER, place, targets) if place else None
    if not all(map(rested, targets.now.party)):
        return Step(Heal(thing=healer and healer.id))
    # Later commands may count on the walk, and the game brings a beaten party back to its last healer.
    return Step(TalkTo(thing=healer.id)) if healer else Needless("The party is rested.")


def _use(command: Command, targets: Targets, done: Sequence[Subgoal]) -> Step | Needless:
    moves = best_matches(command.what, targets.rulebook.moves.values(), lambda move: (move.name,))
    on_member = (
        bool(command.target) and targets.matching_member(command.target, targets.now.party) is not None
    )
    if command.verb == "use" and not on_member and len(moves) == 1 and moves[0].ability:
        raise CommandError(f"{moves[0].name} is used by itself where a way needs it. Say where to go.")
    item = targets.carried(command.what)
    if command.verb == "teach" and not item.teaches:
        raise CommandError(f"{item.name} teaches no move.")
    is_for_member = item.role in items.FOR_A_MEMBER and not command.target
    if command.verb == "teach" or is_for_member or (on_member and item.role is not ItemRole.KEY):
        return items.use_on_member(command, item, targets, len(done))
    items.require_single(command)
    if not command.target:
        if item.role in (ItemRole.CAPTURE, ItemRole.BOOST):
            raise CommandError(f"{item.name} is for battles, where it is used as the orders allow.")
        return Step(Use(item=item.name))
    try:
        found = _find(command.target, command, targets)
    except CommandError:
        if item.role in items.FOR_A_MEMBER and not command.place:
            targets.member(
                command.target
            )  # a misspelt creature is likelier, so its message is the one to give
        raise
    if isinstance(found, Step):
        return found
    if command.verb == "use" and item.role is ItemRole.KEY:
        return Step(Use(item=item.name, thing=found.id))
    talk = TalkTo(thing=found.id, answers=command.answers or (item.name,))  # games take gifts in a talk
    return Step(talk, gift=item.name)


def _train(command: Command, targets: Targets, done: Sequence[Subgoal]) -> Step | Needless:
    assert command.level is not None
    has_led = any(isinstance(one, Lead) for one in done)
    place = targets.member(command.what if name_words(command.what) and not has_led else "first")
    if (member := targets.now.party[place]).level >= command.level:
        return Needless(f"{member.species} is at level {member.level} already.")
    if not member.hp:
        raise CommandError(f"{member.species} has fainted.")
    ground = hunting_ground(command.place, targets, on_foot=True) if command.place else None
    if isinstance(ground, Step):
        return ground
    if place:
        return Step(Lead(member=place), is_last=False)
    return Step(Train(level=command.level, area=ground.id if ground else _best_known_ground(targets)))


def _best_known_ground(targets: Targets) -> str | None:
    """The known area where training pays best. If all are known, the tree is left to choose."""
    if not (unknown := {area for area in targets.atlas.areas if not targets.known.has_seen(area)}):
        return None
    survey = safe_training_areas if targets.now.limits else training_areas
    best = max(survey(targets.now, targets.atlas, targets.rulebook, targets.reach, unknown), default=None)
    if best is None:
        raise CommandError("You know of no wild creatures in reach. Name a place: train to LEVEL in PLACE.")
    return best.where


def _choose(command: Command, targets: Targets) -> Step:
    if not (entries := targets.now.entries):
        raise CommandError(
            "No menu with entries is open. Put `choose` right after the command that opens one."
        )
    if (number := command.what.removeprefix("#")).isdecimal():
        found = [int(number) - 1] if 0 < int(number) <= len(entries) else []
    else:
        found = best_matches(command.what, range(len(entries)), lambda at: (entries[at],))
    if len({entries[at] for at in found}) != 1:
        raise CommandError(f"{command.what!r} is not one entry of the menu. It has: {numbered(entries)}.")
    return Step(Choose(entry=found[0]))


def numbered(entries: Sequence[str]) -> str:
    return ", ".join(f"{place}. {entry}" for place, entry in enumerate(entries, 1))
