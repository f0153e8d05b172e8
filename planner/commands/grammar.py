"""The parser of commands. It knows no game: names stay text, for `resolver.py` to look up."""

import re
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

from ...bridge.controls import BUTTONS
from ...bridge.geography import Cell
from ...bridge.subgoals import MOST_BUTTONS
from .names import SMALL_WORDS, did_you_mean, name_words, plain

MAX_COMMAND = 300  # characters
MAX_COUNT, MAX_LEVEL = 99, 100

Verb: TypeAlias = Literal[
    "go", "talk", "challenge", "examine", "take", "heal", "buy", "sell", "toss", "store", "fetch", "use",
    "give", "teach", "catch", "train", "lead", "deposit", "withdraw", "choose", "press", "orders",
]  # fmt: skip
VERBS: tuple[Verb, ...] = get_args(Verb)
_SYNONYMS: dict[Verb, str] = {
    "go": "go back|go into|walk|travel|enter|visit|fly|return",
    "talk": "talk with|speak with|speak|ask",
    "challenge": "fight|battle",
    "examine": "read|inspect|check|approach|look at",
    "take": "pick up|collect",
    "heal": "rest",
    "toss": "discard|drop|throw away",
    "choose": "select",
    "orders": "order",
}
_OPENINGS: list[tuple[str, Verb]] = sorted(
    ((words, verb) for verb in VERBS for words in (verb, *_SYNONYMS.get(verb, verb).split("|"))),
    key=lambda opening: -len(opening[0]),
)
# For each verb, the part of a command that each preposition begins.
_PLACE = {"in": "place", "at": "place", "on": "place"}
_PREPOSITIONS: dict[Verb, dict[str, str]] = {
    **dict.fromkeys(("talk", "challenge", "examine", "take", "catch"), _PLACE),
    "heal": _PLACE | {"with": "target"},
    "buy": _PLACE | {"from": "place"},
    "sell": _PLACE,
    "use": {"on": "target", "in": "place", "at": "place", "for": "move", "over": "move"},
    "give": {"to": "target", "in": "place", "at": "place"},
    "teach": {"to": "target", "on": "target", "over": "move", "replacing": "move", "forgetting": "move"},
    "train": _PLACE,
}
_TAKING_ALL = ("sell", "toss", "store", "fetch", "deposit", "withdraw")  # of an item, without a count
_COUNTED = ("buy", "use", *_TAKING_ALL)
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_EXAMPLES: dict[Verb, str] = {
    "go": "go to PLACE",
    "talk": "talk to NAME",
    "give": "give ITEM to NAME",
    "use": "use ITEM on NAME",
    "teach": "teach ITEM to CREATURE over MOVE",
    "train": "train CREATURE to LEVEL in PLACE",
    "choose": "choose 2",
    "press": "press up up a",
    "orders": "orders spend nothing",
}


class CommandError(Exception):
    """A command cannot be read or done. The message says why, in words for whoever gave it."""


@dataclass(frozen=True)
class Command:
    """A parsed command. Its names are as they were typed, in lower case."""

    verb: Verb
    what: str = ""
    target: str = ""  # whom or what an item is for
    place: str = ""
    cell: Cell | None = None
    move: str = ""
    count: int | None = None
    at_most: bool = False  # as many of `count` as the money allows
    level: int | None = None
    answers: tuple[str, ...] = ()
    buttons: tuple[str, ...] = ()
    insists: bool = False  # it tries the ways on which the player was turned back before


def parse(line: str) -> Command:
    """Raises CommandError for a line that is not a command."""
    if len(line) > MAX_COMMAND:
        raise CommandError(f"A command has at most {MAX_COMMAND} characters.")
    text = " ".join(plain(line).replace('"', " ").replace("“", " ").replace("”", " ").split()).strip(" .!")
    verb, rest = _split_verb(text)
    if verb == "press":
        return Command(verb, buttons=_buttons(rest))
    rest, insists = re.subn(r",? anyway\b", "", rest)
    command = Command(verb, rest, insists=bool(insists))
    if verb not in ("choose", "orders"):
        command = _with_amounts(_with_parts(_with_answers(_with_article_as_count(command), line)))
    if verb == "heal" and command.target:
        command = replace(command, verb="use", what=command.target, target=command.what.removeprefix("party"))
    if verb == "train" and command.level is None:
        raise CommandError(f"`train` needs a level, as in: {_EXAMPLES[verb]}.")
    lacks_target = verb == "give" and not command.target
    if lacks_target or (verb not in ("heal", "train") and not (name_words(command.what) or command.cell)):
        raise CommandError(f"`{verb}` needs a name, as in: {_EXAMPLES.get(verb, f'{verb} NAME')}.")
    return command


def _split_verb(text: str) -> tuple[Verb, str]:
    for words, verb in _OPENINGS:
        if found := re.fullmatch(rf"{words}\b[:,]? ?(.*)", text):
            return verb, found[1]
    first = text.partition(" ")[0][:30]
    if not first:
        raise CommandError("The command is empty.")
    advice = did_you_mean(first, VERBS) or f" A command starts with one of: {', '.join(VERBS)}."
    raise CommandError(f"There is no command {first!r}.{advice}")


def _buttons(text: str) -> tuple[str, ...]:
    """A button may have a count, as in `up x3`."""
    buttons: list[str] = []
    for word in re.findall(r"[^\s,]+", text):
        if (times := re.fullmatch(r"[x*]?([1-9][0-9]?)", word)) and buttons:
            buttons += buttons[-1:] * (int(times[1]) - 1)
        elif word in BUTTONS:
            buttons.append(word)
        elif word not in ("the", "then", "and", "button"):
            raise CommandError(f"There is no button {word[:30]!r}. The buttons are {', '.join(BUTTONS)}.")
    if not 0 < len(buttons) <= MOST_BUTTONS:
        raise CommandError(f"`press` takes 1 to {MOST_BUTTONS} buttons, as in: {_EXAMPLES['press']}.")
    return tuple(buttons)


def _with_article_as_count(command: Command) -> Command:
    """`toss a potion` must not be read as `toss potion`, which is all of them."""
    if command.verb in ("sell", "toss") and re.match(r"some\b", command.what):
        raise CommandError(f"Say how many, as in: {command.verb} 2 NAME. Without a count, all of them go.")
    if command.verb in _TAKING_ALL:
        return replace(command, what=re.sub(r"^an? (?=\D)", "1 ", command.what))
    return command


def _with_answers(command: Command, line: str) -> Command:
    """Answers keep their spelling, since the tree compares them with the screen."""
    before, *after = re.split(r",? (?:and |then )?answer(?:ing)?\b", f" {command.what}", maxsplit=1)
    if not after:
        return command
    typed = re.split(r"\banswer(?:ing)?\b:?", line, maxsplit=1, flags=re.IGNORECASE)[-1]
    parts = re.split(r",|\bthen\b|\band\b|\banswer\b|\banyway\b", typed, flags=re.IGNORECASE)
    answers = tuple(answer for part in parts if (answer := " ".join(part.strip(" .!\"'“”").split())))
    if not answers or command.verb not in ("talk", "challenge", "examine", "take", "give", "go"):
        raise CommandError("Answers go after a talk, as in: talk to NAME, answer no.")
    return replace(command, what=before.strip(), answers=answers)


def _with_parts(command: Command) -> Command:
    text, cell = command.what, None
    if command.verb == "go" and (found := re.search(r"(?:at )?\(?\b(\d{1,3}) ?, ?(\d{1,3})\)?$", text)):
        text, cell = text[: found.start()], (int(found[1]), int(found[2]))
    if command.verb in ("store", "fetch", "deposit", "withdraw"):
        text = re.sub(r" (?:from|in|into|to) (?:the )?(?:pc|storage|box)$", "", text)
    parts: dict[str, list[str]] = {"what": []}
    prepositions, part = _PREPOSITIONS.get(command.verb, {}), "what"
    for word in text.replace(",", " , ").split():
        if word in prepositions and prepositions[word] not in parts:
            parts[part := prepositions[word]] = []
        else:
            parts[part].append(word)
    if command.verb == "train" and "place" in parts:  # the level may come last
        tail = re.search(r"\bto (?:level |lv |l)?\d+$", " ".join(parts["place"]))
        if tail:
            parts["what"] += tail[0].split()
            del parts["place"][-len(tail[0].split()) :]
    names = {name: _trimmed(words) for name, words in parts.items()}
    if empty := next((name for name, words in names.items() if name != "what" and not words), None):
        raise CommandError(f"The command ends before it names its {empty}.")
    return replace(command, cell=cell, **names)


def _trimmed(words: list[str]) -> str:
    while words and words[0] in (*SMALL_WORDS, ","):
        words = words[1:]
    return " ".join(words).replace(" ,", ",").strip(", ")


def _with_amounts(command: Command) -> Command:
    text = command.what
    if command.verb == "train":
        found = re.fullmatch(r"(.*?) ?\b(?:(?:up )?to |until )?(?:level |lv |lv|l)?([0-9]+)", text)
        if not found:
            return command
        if not 1 < int(found[2]) <= MAX_LEVEL:
            raise CommandError(f"A level is from 2 to {MAX_LEVEL}.")
        return replace(command, what=found[1], level=int(found[2]))
    if command.verb not in _COUNTED:
        return command
    at_most = command.verb == "buy" and text.startswith("up to ")
    text = re.sub(r"^all (?:of )?", "", text.removeprefix("up to ") if at_most else text)
    first = re.fullmatch(rf"(?P<count>-?[0-9]+|{'|'.join(_NUMBERS)})x? (?:more )?(?P<what>.+)", text)
    if not (found := first or re.fullmatch(r"(?P<what>.+) x ?(?P<count>[0-9]+)", text)):
        return replace(command, what=text)
    count = _NUMBERS.index(found["count"]) + 1 if found["count"] in _NUMBERS else int(found["count"])
    if not 0 < count <= MAX_COUNT:
        raise CommandError(f"A count is from 1 to {MAX_COUNT}.")
    return replace(command, what=found["what"], count=count, at_most=at_most)
