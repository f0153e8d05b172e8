"""Tuning examples, and their file format: JSONL with a chat in `messages` on each line."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from ...bridge.io.errors import BadInput
from ...planner.local.prompt import MENU_HEADING, MenuPrompt

HELD_OUT_SHARE = 5  # one in so many, at most
TIE = 25  # an option whose cost is this near to the lowest is right too
MAX_LINE_CHARACTERS, MAX_FILE_BYTES = 100_000, 1 << 30


class ChatMessage(BaseModel):
    """One turn of a chat."""

    role: str
    content: str


class ChatExample(BaseModel):
    """The keys of a line that tuning reads. Only `messages` is required, and other keys are ignored."""

    model_config = ConfigDict(allow_inf_nan=False)

    format_version: Literal[1] = 1
    messages: list[ChatMessage]
    costs: list[float] | None = None  # one for each line of the menu; lower is better
    played: int | None = None  # the place of the option that was played, where that may not be the reply
    run: str | None = None  # lines with the same one are held out together


@dataclass(frozen=True)
class Example:
    """A menu, and which of its options are right."""

    prompt: MenuPrompt
    best: tuple[int, ...]  # places in the menu
    reply: str  # the command of one of them
    costs: tuple[float, ...] | None = None
    played: int | None = None
    run: str | None = None

    @classmethod
    def of_costs(cls, prompt: MenuPrompt, commands: Sequence[str], costs: Sequence[float]) -> "Example":
        return cls(prompt, _cheapest(costs), commands[costs.index(min(costs))], tuple(costs))

    def fields(self) -> dict[str, Any]:
        """The keys of its line in a file."""
        messages = [*self.prompt.messages, {"role": "assistant", "content": self.reply}]
        optional = {"costs": self.costs, "played": self.played, "run": self.run}
        given = {key: value for key, value in optional.items() if value is not None}
        return {"format_version": 1, "messages": messages, **given}


def encode_examples(examples: Sequence[Example]) -> bytes:
    return "".join(f"{json.dumps(example.fields())}\n" for example in examples).encode()


class FileSplit(NamedTuple):
    """The usable examples of some files, in two parts."""

    train: list[Example]
    held_out: list[Example]
    skipped: int  # those whose reply is not on their menu, or that had no choice


def split_files(files: Sequence[Path], wanted: int, seed: int) -> FileSplit:
    """Holds out about `wanted`, and a fifth at most: whole runs if some fit, and else single examples."""
    examples = [example for path in files for example in read_examples(path)]
    usable = [one for one in examples if one.best and len(one.prompt.lines) > 1]
    if (different := len({one.prompt for one in usable})) < HELD_OUT_SHARE:
        raise BadInput(
            f"Tuning needs at least {HELD_OUT_SHARE} different decisions whose reply is on their menu. "
            f"Those files have {different}."
        )
    rng, room = Random(f"split {seed}"), len(usable) // HELD_OUT_SHARE
    rng.shuffle(usable)
    copies, prompts = Counter(one.prompt for one in usable), defaultdict[str, set[MenuPrompt]](set)
    for one in (one for one in usable if one.run):
        prompts[one.run or ""].add(one.prompt)
    held, total = set[str | None](), 0
    for run in rng.sample(sorted(prompts), len(prompts)):
        size = sum(copies[prompt] for prompt in prompts[run])  # copies in other runs leave training too
        if total < wanted and total + size <= room:
            held, total = held | {run}, total + size
    candidates = {one.prompt: one for one in usable if one.run in held or not held}
    held_out = list(candidates.values())[: None if held else min(wanted, different // HELD_OUT_SHARE)]
    unseen = {one.prompt for one in held_out}  # files may overlap
    train = [one for one in usable if one.run not in held and one.prompt not in unseen]
    return FileSplit(train, held_out, len(examples) - len(usable))


def read_examples(path: Path) -> Iterator[Example]:
    """A file's examples. One whose reply is not on its menu has no `best`. A mistake names its line."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes.")
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARACTERS), ""), 1):
                try:
                    yield from [_parse(line)] if line.strip() else []
                except ValueError as error:
                    raise BadInput(f"Line {number} of {path} cannot be used: {error}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None


def _parse(line: str) -> Example:
    if len(line) >= MAX_LINE_CHARACTERS:
        raise ValueError(f"it has {MAX_LINE_CHARACTERS:,} characters or more")
    try:
        chat = ChatExample.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            f"{'.'.join(map(str, first['loc'])) or 'each line is one JSON object'}: {first['msg']}"
        ) from None
    if [message.role for message in chat.messages[-2:]] != ["user", "assistant"]:
        raise ValueError("its messages must end with the user's and then the assistant's")
    prompt, reply = (
        MenuPrompt.parse(chat.messages[-2].content.replace("\r\n", "\n")),
        chat.messages[-1].content.strip(),
    )
    if not prompt.lines:
        raise ValueError(
            f"the user's message must end in a menu: {MENU_HEADING!r}, and lines that begin with '- '"
        )
    if chat.costs is not None and len(chat.costs) != len(prompt.lines):
        raise ValueError(f"it has {len(chat.costs)} costs for {len(prompt.lines)} options")
    chosen = tuple(place for place, one in enumerate(prompt.lines) if f"{one} (".startswith(f"{reply} ("))
    costs = tuple(chat.costs) if chat.costs else None
    return Example(prompt, _cheapest(costs) if costs else chosen, reply, costs, chat.played, chat.run)


def _cheapest(costs: Sequence[float]) -> tuple[int, ...]:
    most = min(costs) + TIE
    return tuple(place for place, cost in enumerate(costs) if cost <= most)
