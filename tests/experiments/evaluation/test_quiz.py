import json
import lzma
import sys
from collections import Counter
from types import SimpleNamespace

import pytest
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.subgoals import Heal
from tallgrass.cli.main import app
from tallgrass.experiments.evaluation import quiz_making
from tallgrass.experiments.evaluation.quiz import take_quiz
from tallgrass.experiments.evaluation.quiz_questions import BUNDLED, read_questions, write_questions
from tallgrass.planner.base import Decision, NoDecision
from tallgrass.planner.config import PlannerOptions
from tallgrass.planner.journal_planner import JournalPlanner
from tallgrass.planner.options.listing import menu
from typer.testing import CliRunner


@pytest.fixture(scope="module")
def questions():
    return read_questions(BUNDLED)


@pytest.fixture(scope="module")
def few(questions):
    return [question for question in questions if question.world == questions[0].world]


def test_the_bundled_questions_fit_todays_worlds_and_each_can_be_answered(questions):
    assert len(questions) >= 200
    assert min(Counter(question.kind for question in questions).values()) >= 40
    for question in questions[::4]:
        right = [option.subgoal.key in question.right for option in menu(*question.posed(0)).values()]
        assert 0 < sum(right) <= len(right) / 3


def test_the_seed_moves_the_options(few):
    first, second = (list(menu(*few[0].posed(seed))) for seed in (0, 1))
    assert first != second
    assert sorted(first) == sorted(second)


def test_each_kind_is_scored_apart_and_no_answer_is_a_wrong_one(few, monkeypatch):
    class Nurse(JournalPlanner):
        async def decide(self, situation):
            if self.briefing.backbone.deeds:  # only questions of recovery come with it
                raise NoDecision("not my field")
            return Decision(Heal(), "Rest cures all.")

    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(Nurse=Nurse))
    result = take_quiz(few, PlannerOptions(planner="mine:Nurse"), limit=9)
    assert {kind: score.accuracy for kind, score in result.kinds.items()} == {
        "clue": 0,
        "recover": 0,
        "upkeep": 1,
    }
    assert (result.questions, result.unanswered) == (9, 3)
    assert result.interval[0] < result.accuracy == 1 / 3 < result.interval[1]


def test_the_explorer_beats_chance_on_a_file_of_questions(few, tmp_path):
    write_questions(tmp_path / "few.xz", few)
    result = json.loads(
        CliRunner().invoke(app, ["quiz", "--questions", str(tmp_path / "few.xz"), "--json"]).stdout
    )
    assert result["interval"][0] > result["chance"] > 0
    assert result["questions"] == len(few)


def test_questions_are_made_from_play_in_another_world(monkeypatch):
    monkeypatch.setattr(quiz_making, "MAX_FRAMES", 9000)
    made = quiz_making.make_questions(50)
    assert {"upkeep", "recover"} <= {question.kind for question in made}
    assert take_quiz(made, PlannerOptions()).kinds["upkeep"].accuracy == 1


@pytest.mark.parametrize("content", [b"", b"plain", lzma.compress(b'{"format_version": 2}')])
def test_another_file_is_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(BadInput, match="quiz --make"):
        read_questions(tmp_path / "file")


def test_questions_from_a_world_that_has_changed_are_refused(few):
    with pytest.raises(BadInput, match="no longer generates"):
        few[0].model_copy(update={"world_id": "0"}).posed(0)
