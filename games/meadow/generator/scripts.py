"""The programs that engine/script.c runs. They are bytes, and are joined by adding them."""

import textwrap

from ..layout import LINE_LENGTH, MESSAGE_SIZE, PAGE_LINES

END, _SAY, _ASK, _IF_FLAG, _UNLESS_ITEM, _SET, _GIVE, _TAKE, _JOIN, BATTLE, HEAL, TRADE, CHEST = (
    bytes([code]) for code in range(13)
)


def _text(text: str) -> bytes:
    assert len(text) < MESSAGE_SIZE, text
    return text.encode("ascii") + b"\0"


def _block(body: bytes) -> bytes:
    return (len(body) + 1).to_bytes(2, "little") + body + END


def say(*messages: str) -> bytes:
    return b"".join(_SAY + _text(message) for message in messages)


def ask(question: str, if_no: bytes = b"") -> bytes:
    """Goes on only after a yes."""
    assert len(textwrap.wrap(question, LINE_LENGTH)) <= PAGE_LINES, question
    return _ASK + _text(question) + _block(if_no)


def once_set(flag: int, instead: bytes) -> bytes:
    """Goes on only while the flag is clear."""
    return _IF_FLAG + bytes([flag]) + _block(instead)


def without(item: int, instead: bytes) -> bytes:
    """Goes on only if the item is in the bag."""
    return _UNLESS_ITEM + bytes([item]) + _block(instead)


def set_flag(flag: int) -> bytes:
    return _SET + bytes([flag])


def give(item: int) -> bytes:
    return _GIVE + bytes([item])


def take(item: int) -> bytes:
    return _TAKE + bytes([item])


def join(species: int, level: int) -> bytes:
    return _JOIN + bytes([species, level])
