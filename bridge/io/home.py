"""Keeping the user's home folder out of the files that get shared."""

import re
from functools import cache
from pathlib import Path
from typing import Any


def without_home(value: Any) -> Any:
    """Text, a path or JSON, with `~` in place of the home folder. A path becomes text."""
    if isinstance(value, dict):
        return {without_home(key): without_home(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [without_home(one) for one in value]
    if not isinstance(value, str | Path):
        return value
    text = str(value)
    for pattern in _patterns(Path.home().absolute()):
        text = pattern.sub("~", text)
    return text


@cache
def _patterns(home: Path) -> list[re.Pattern[str]]:
    folders = [one for one in (home, home.resolve()) if one != one.parent]
    # An error's message doubles the backslashes of Windows.
    forms = dict.fromkeys(form for one in folders for form in (one.as_uri(), repr(str(one))[1:-1], str(one)))
    return [re.compile(rf"(?<![\w./\\~-]){re.escape(form)}(?![\w-]|\.\w)") for form in forms]
