"""Reads a `Story` from TOML: the backbone (the quest graph) and the reference route."""

import tomllib
from pathlib import Path
from string import Template
from typing import Any

from ..bridge.story import Story


def read_story_files(folder: Path, starter: str) -> Story:
    """The story in a folder's backbone.toml and route.toml, with `starter` in place of `$starter`."""

    def read(name: str) -> dict[str, Any]:
        return tomllib.loads(Template((folder / name).read_text("utf-8")).substitute(starter=starter))

    backbone = read("backbone.toml")
    return Story.model_validate({"goal": backbone.pop("goal"), "backbone": backbone, **read("route.toml")})
