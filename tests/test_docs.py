"""The generated pages are current, and every link and command in the manual leads somewhere."""

import re
import runpy
from pathlib import Path

import pytest
import typer
from tallgrass.cli.main import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", page.read_text(), flags=re.S), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_generated_pages_are_current_and_show_every_measurement():
    build = runpy.run_path(str(ROOT / "docs/build.py"))
    for page, content in build["pages"]().items():
        assert page.read_text() == content, "Run `make results`."
    shown = re.findall(r"<summary>(\S+),", (ROOT / "docs/results.md").read_text())
    assert sorted(shown) == sorted(build["MEASUREMENTS"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def test_every_option_in_a_command_is_one_of_that_command():
    build = runpy.run_path(str(ROOT / "docs/build.py"))
    commands = dict(build["commands_under"](typer.main.get_command(app), "tallgrass"))
    lines = [line for page in PAGES for line in re.findall(r"\btallgrass [a-z][^`\n#;]*", page.read_text())]
    unknown = []
    for words, command in commands.items():
        known = {"--help", *(name for one in command.params for name in (*one.opts, *one.secondary_opts))}
        for line in (line for line in lines if line.startswith(f"{words} ")):
            unknown += [(words, option) for option in set(re.findall(r"--[a-z][a-z-]*", line)) - known]
    assert lines and unknown == []
