"""The words of a prompt: the files in prompts/, any of which a folder of the user's may replace."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from string import Template

from ....bridge.io.errors import BadInput
from ....bridge.io.user_text import read_user_text

BUNDLED = Path(__file__).parents[2] / "prompts"
MAX_BYTES = 16_384
_TEXTS = ("system.txt", "turn.txt", "reply.txt", "think.txt", "battle.txt", "tools.txt", "local.txt")
_OWN_FIELDS = ("battle.txt", "tools.txt", "local.txt")  # the others share theirs
_RECIPES = "recipes.toml"


class Templates:
    """The prompt templates and the recipes. A file in `folder` replaces the bundled one of its name."""

    def __init__(self, folder: Path | None = None) -> None:
        own = {name: folder / name for name in (*_TEXTS, _RECIPES) if folder and (folder / name).is_file()}
        if folder and not own:
            raise BadInput(f"--prompts needs a folder with one of {', '.join((*_TEXTS, _RECIPES))}.")
        texts = {name: (BUNDLED / name).read_text("utf-8") for name in _TEXTS}
        for_plans = "".join(text for name, text in texts.items() if name not in _OWN_FIELDS)
        for name in own.keys() & _TEXTS:
            known = Template(texts[name] if name in _OWN_FIELDS else for_plans).get_identifiers()
            texts[name] = _read_template(own[name], set(known))
            if (
                name in ("turn.txt", "battle.txt")
                and "options" not in Template(texts[name]).get_identifiers()
            ):
                raise BadInput(f"{own[name]} must show $options.")
        self._paragraphs = {
            name: [Template(part) for part in re.split(r"\n\s*\n", text.strip())]
            for name, text in texts.items()
        }
        self.recipes: dict[str, str] = tomllib.loads((BUNDLED / _RECIPES).read_text("utf-8"))
        if _RECIPES in own:
            self.recipes |= _read_recipes(own[_RECIPES], self.recipes)

    def fill(self, name: str, fields: Mapping[str, str]) -> str:
        """The template with its fields filled in. A paragraph whose fields are all empty is left out."""
        return "\n\n".join(
            paragraph.safe_substitute(fields)
            for paragraph in self._paragraphs[name]
            if not (names := paragraph.get_identifiers()) or any(fields[one] for one in names)
        )


def _read_template(path: Path, known: set[str]) -> str:
    text = read_user_text(path, MAX_BYTES)
    if unknown := set(Template(text).get_identifiers()) - known:
        raise BadInput(
            f"{path} has ${min(unknown)}. The fields are {', '.join(sorted(known))}; $$ is a dollar."
        )
    return text


def _read_recipes(path: Path, known: Mapping[str, str]) -> dict[str, str]:
    try:
        recipes = tomllib.loads(read_user_text(path, MAX_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not TOML: {error}.") from None
    for name, text in recipes.items():
        if name not in known or not isinstance(text, str):
            raise BadInput(f"{path} has {name}. It may give a text for each of {', '.join(known)}.")
    return recipes
