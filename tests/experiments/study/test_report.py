"""The report's first sentence, and its tables as files."""

import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from tallgrass.experiments.study.analysis.answer import answer
from tallgrass.experiments.study.analysis.comparison import compare_arms
from tallgrass.experiments.study.analysis.tables import Figures, Table
from tallgrass.experiments.study.design import Study

from .test_comparison import BUDGET, arm, decided

STUDY = Study("", [0], vary={"planner": ["hints"]})
BASE = [400 + 10 * seed for seed in range(8)]  # its mean is 435


def shifted(by):
    return arm(*(frames + by for frames in BASE))


@pytest.mark.parametrize(
    ("others", "words"),
    [
        ({}, "There is one arm, which reached badge-1 in 8 of 8 runs."),
        (
            {"a": shifted(-87)},
            "a is better than the base (planner=explorer): it reaches badge-1 87 frames (20%) sooner on "
            "average (95% interval 87 to 87; p = 0.0078; 8 seeds).",
        ),
        (
            {"a": shifted(87)},
            "The base (planner=explorer) is better than a, which reaches badge-1 87 frames (20%) later",
        ),
        ({"a": shifted(-5), "b": shifted(-87), "c": shifted(200)}, "b is better"),
        (
            {"a": shifted(-5), "b": shifted(0), "c": shifted(9)},
            "1 faster than the base, 1 slower than the base, 1 with no",
        ),
        ({"a": arm(*BASE[:-1], 100)}, "The data cannot tell a from the base (planner=explorer): a reaches"),
        ({"a": arm(*[("budget", BUDGET)] * 8)}, "reached badge-1 in 0 of 8 runs, against the base's 8"),
        ({"a": arm(*[("budget", 50)] * 8)}, "No arm can be called better, since a cap"),
        (
            {"a": decided(shifted(-87), fallback=1)},
            "No arm can be called better, since 100.0% of its decisions",
        ),
    ],
)
def test_the_answer_says_which_arm_is_better_by_how_much_and_how_surely(others, words):
    assert words in answer(STUDY, compare_arms({"base": arm(*BASE), **others}, BUDGET), "badge-1")


def test_a_cell_of_several_figures_is_several_columns_of_numbers_in_csv():
    gap = Figures("−5 (−9 to −1)", {"gap": -5, "gap_low": -9.0, "gap_high": -1.0})
    table = Table("", [{"arm": "base", "gap": "", "n": None}, {"arm": "=a_b", "gap": gap, "n": 1234.5}])
    assert table.as_csv().splitlines() == [
        "arm,gap,gap_low,gap_high,n",
        "base,,,,",
        "'=a_b,-5,-9.0,-1.0,1234.5",
    ]
    assert r"=a\_b & $-$5 ($-$9 to $-$1) & 1,234 \\" in table.as_latex().splitlines()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*'\\`*_[]()<>|~&$#%^{}!=+-@;, \n\t"a', "&amp;", "\\input"])).map("".join))
def test_any_text_stays_text_in_each_form(text):
    table = Table("", [{"arm": text, "runs": 1}])
    [_, (cell, _)] = csv.reader(io.StringIO(table.as_csv(), newline=""))
    assert cell.removeprefix("'") == text and not cell.lstrip().startswith(tuple("=+-@"))

    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(table.as_markdown())
    *_, shown, runs = (token.children for token in tokens if token.type == "inline")
    assert all(part.type == "text" for part in shown) and runs[0].content == "1"
    assert "".join(part.content for part in shown) == " ".join(text.split())

    written = table.as_latex().splitlines()[4].removesuffix(r" & 1 \\")
    escapes = r"\\[&%$#_{}]|\\text(backslash|asciitilde|asciicircum|less|greater|bar)\{\}|\{[][*`-]\}"
    assert not set(re.sub(escapes, "", written)) & set("\\&%$#_{}~^<>|[*")
