import json

import numpy as np
import pytest
from tallgrass.cli.learning.world_model_tables import print_evaluation
from tallgrass.world_model.data.kinds import OutcomeKind
from tallgrass.world_model.evaluation import evaluator
from tallgrass.world_model.evaluation.evaluator import WorldModelEvaluator, round_trips
from tallgrass.world_model.evaluation.rollouts import roll_out, with_room_for
from tallgrass.world_model.models.model import Prediction


class Copier:
    """A model in which nothing ever happens."""

    size = 0

    def predict(self, context, buttons, rng, euler_steps):
        return Prediction(context.stills[:, -1], np.full(len(buttons), OutcomeKind.BLOCKED))


def test_a_model_that_copies_gets_only_bumps_right(tmp_path, clips, capsys):
    result = WorldModelEvaluator(Copier(), clips, 2, 0, 1).evaluate(tmp_path, lambda *_: None)
    assert result.outcome_accuracy == pytest.approx(1 / 7) and result.kinds["blocked"].accuracy == 1
    assert result.reader_accuracy > 0.95
    assert result.error == result.copy_last_error
    assert result.corrections["1"].error < result.corrections["10"].error < result.corrections["never"].error
    assert (result.breaks_first.kind, result.breaks_first.horizon) == ("up", 1)
    assert result.door_and_back["1"].came_back == result.door_and_back["1"].same_place == 0
    assert {path.stem for path in tmp_path.glob("*.png")} == {"rollouts", "breaks-first", "door-and-back"}
    print_evaluation(result)
    assert "First to break: up" in capsys.readouterr().out


def test_a_correction_gives_the_real_past_and_nothing_else_does(clips):
    starts = with_room_for(clips, clips.transitions(True), 7)[::40]
    rollout = roll_out(Copier(), clips, starts, 7, np.random.default_rng(0), interval=3)
    assert (rollout.predicted == clips.stills(starts[:, None] + [-1, -1, -1, 2, 2, 2, 5])).all()


def test_a_round_trip_ends_where_it_began(clips):
    going, away = round_trips(clips, np.flatnonzero(clips.kinds == OutcomeKind.DOOR))
    areas = clips.table["area"]
    assert 1 in away and away.max() > 1
    assert (areas[going - 1] == areas[going + away]).all() and (areas[going] == areas[going + away - 1]).all()


def test_the_shipped_model_beats_copying_on_a_world_that_it_never_saw(
    tmp_path, clips, world_model, monkeypatch
):
    monkeypatch.setattr(evaluator, "KIND_HORIZONS", ())
    monkeypatch.setattr(evaluator, "INTERVALS", ())
    options = "--data", clips.folder, "--samples", 4, "--euler-steps", 1, "--out", tmp_path
    result = json.loads(world_model("evaluate", *options, "--json"))
    assert result["outcome_accuracy"] >= 0.9 and not result["missing_kinds"]
    assert all(result["error"][horizon] < result["copy_last_error"][horizon] for horizon in ("1", "10"))
    assert json.loads((tmp_path / "evaluation.json").read_text()) == result
