"""The layers import only downwards, only games/ knows a game, and all is documented and shipped."""

import ast
import re
import tomllib
from collections import Counter, defaultdict
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SETUP = PROJECT["tool"]["setuptools"]

MAY_IMPORT = {
    "bridge": set(),
    "games": {"bridge"},
    "planner": {"bridge"},
    "envs": {"bridge", "games"},
    "executor": {"bridge", "envs"},
    "behavior_trees": {"bridge", "envs", "executor"},
    "world_model": {"bridge", "envs"},
}
MAY_IMPORT["experiments"] = set(MAY_IMPORT)
MAY_IMPORT["console"] = set(MAY_IMPORT)
MAY_IMPORT["cli"] = set(MAY_IMPORT)
SHARED_BY_ADAPTERS = "tallgrass.games.pokemon"
IN_GAMES = {f"tallgrass.games.{path.parent.name}" for path in ROOT.glob("games/*/__init__.py")}
ADAPTERS = IN_GAMES - {SHARED_BY_ADAPTERS}
MOST_FILES_IN_A_FOLDER = 18
GAME_WORDS = re.compile(
    r"(?i:(?<![a-z])pok[eé]|meadow|kanto|johto|goldenrod|pallet|viridian|pewter|pikachu|bulbasaur|charmander|squirtle)"
    r"|\b(Red|Blue|Crystal|Oak|Brock)(?![a-z])"
)


def files(*patterns):
    return [path for layer in MAY_IMPORT for pattern in patterns for path in (ROOT / layer).rglob(pattern)]


def package_of(path):
    return ".".join(["tallgrass", *path.relative_to(ROOT).parts[:-1]])


def imports(source, package):
    """The full name of everything that the source imports, in functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def public_classes(path):
    nodes = ast.parse(path.read_text()).body
    return [node for node in nodes if isinstance(node, ast.ClassDef) and not node.name.startswith("_")]


def upward_imports(source, package):
    layer = package.split(".")[1]
    allowed = {layer, *MAY_IMPORT[layer]}
    return [
        name
        for name in imports(source, package)
        if (parts := name.split("."))[0] in MAY_IMPORT  # this would work only inside the checkout
        or (parts[0] == "tallgrass" and parts[1] not in allowed)
    ]


@pytest.mark.parametrize(
    "line",
    ["from ..envs.view import View", "from .. import games", "import tallgrass.cli", "import bridge.game"],
)
def test_a_forbidden_import_is_noticed(line):
    assert upward_imports(f"def late():\n    {line}", "tallgrass.planner")


def test_layers_import_only_downwards():
    found = {str(path): upward_imports(path.read_text(), package_of(path)) for path in files("*.py")}
    assert {path: names for path, names in found.items() if names} == {}


def test_only_the_chooser_imports_an_adapter():
    importers = {
        path.relative_to(ROOT).as_posix()
        for path in files("*.py")
        for name in imports(path.read_text(), package_of(path))
        if (adapter := ".".join(name.split(".")[:3])) in ADAPTERS and not package_of(path).startswith(adapter)
    }
    assert importers == {"games/adapters.py"}


def test_only_adapters_import_what_they_share():
    importers = {
        ".".join(package_of(path).split(".")[:3])
        for path in files("*.py")
        if any(name.startswith(SHARED_BY_ADAPTERS) for name in imports(path.read_text(), package_of(path)))
    }
    assert importers <= IN_GAMES


def test_only_the_chooser_names_a_game():
    naming = {
        path.relative_to(ROOT).as_posix()
        for path in files("*.py", "*.toml", "*.txt", "*.js", "*.html", "*.css")
        if not package_of(path).startswith("tallgrass.games.") and GAME_WORDS.search(path.read_text())
    }
    assert naming == {"games/adapters.py"}


def test_every_package_says_what_is_in_it():
    inits = {path.with_name("__init__.py") for path in files("*.py")}
    silent = [
        path for path in inits if not (path.exists() and ast.get_docstring(ast.parse(path.read_text())))
    ]
    assert sorted(map(package_of, silent)) == []


def test_no_folder_has_too_many_files():
    sizes = Counter(map(package_of, files("*.py")))
    assert {package: size for package, size in sizes.items() if size > MOST_FILES_IN_A_FOLDER} == {}


def test_every_public_class_has_a_docstring():
    undocumented = [
        f"{path.relative_to(ROOT)}: {node.name}"
        for path in files("*.py")
        for node in public_classes(path)
        if not ast.get_docstring(node)
    ]
    assert undocumented == []


def test_no_two_public_classes_share_a_name_outside_games():
    homes = defaultdict(list)
    for path in files("*.py"):
        if not path.is_relative_to(ROOT / "games"):
            for node in public_classes(path):
                homes[node.name].append(path.relative_to(ROOT).as_posix())
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_every_package_is_shipped():
    assert set(SETUP["package-dir"].values()) == set(MAY_IMPORT)
    assert {package_of(path) for path in files("__init__.py")} == set(SETUP["packages"])


def test_the_lock_file_pins_every_dependency():
    def canonical(requirement):
        return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")

    locked = {
        canonical(line) for line in (ROOT / "requirements.lock").read_text().splitlines() if "==" in line
    }
    wanted = PROJECT["project"]["dependencies"] + PROJECT["project"]["optional-dependencies"]["dev"]
    assert set(map(canonical, wanted)) <= locked
