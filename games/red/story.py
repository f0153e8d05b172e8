"""Reads the backbone and the reference route."""

import tomllib
from pathlib import Path
from string import Template
from typing import Any

from ...bridge.story import Story

STARTERS = ("oaks-lab/ball-1", "oaks-lab/ball-2", "oaks-lab/ball-3")


def read_story(seed: int) -> Story:
    def read(name: str) -> dict[str, Any]:
        text = Path(__file__).with_name(name).read_text(encoding="utf-8")
        return tomllib.loads(Template(text).substitute(starter=STARTERS[seed % len(STARTERS)]))

    backbone = read("backbone.toml")
    return Story.model_validate({"goal": backbone.pop("goal"), "backbone": backbone, **read("route.toml")})
