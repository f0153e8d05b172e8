"""Keeping the user's home folder out of the files that get shared."""

import re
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
    for home in dict.fromkeys((Path.home().absolute(), Path.home().resolve())):
        # An error's message doubles the backslashes of Windows.
        for form in dict.fromkeys((home.as_uri(), repr(str(home))[1:-1], str(home))):
            if home != home.parent and form in text:
                text = re.sub(rf"(?<![\w./\\~-]){re.escape(form)}(?![\w-]|\.\w)", "~", text)
    return text
