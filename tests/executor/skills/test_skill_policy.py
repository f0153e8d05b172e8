"""The skill policy: training it, scoring it, and letting it press for the tree."""

import json
import sys
import textwrap
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from support.run_checks import assert_bare_pyboy_agrees, story_of
from support.toy_world import creature, snapshot
from tallgrass.bridge.io.tensor_file import read_metadata
from tallgrass.bridge.subgoals import Evidence, Use
from tallgrass.executor.skills import task
from tallgrass.executor.skills.policies import FORM, SHIPPED_POLICY
from tallgrass.executor.training.curriculum import (
    SHIPPED_CURRICULA,
    load_curriculum,
    parse_curriculum,
    with_files,
)
from tallgrass.executor.training.trainer import train_policy
from tallgrass.experiments.api import BadInput, Settings, play, resume
from tallgrass.experiments.doctor import run_checks
from tallgrass.experiments.evaluation import skills
from tallgrass.games.adapters import bundled_image

TASKS = {"goals": ["flee"], "until": "badge-1", "split": "all"}
STAGE = {
    "name": "",
    "rounds": 1,
    "episodes": 60,
    "updates": 50,
    "batch": 16,
    "learning_rate": 0.002,
    "tasks": TASKS,
}


def curriculum(*stages, episodes=20, **keys):
    exam = {"episodes": episodes, "tasks": TASKS}
    return parse_curriculum({"policy": "skills", "stages": list(stages), "exam": exam, **keys})


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    yield lambda source: (tmp_path / "own_skills.py").write_text(textwrap.dedent(source))
    sys.modules.pop("own_skills", None)


def test_dagger_learns_from_pixels_and_resumes_to_the_same_weights(tmp_path):
    plan = curriculum(STAGE | {"method": "dagger", "rounds": 2, "updates": 100, "episodes": 30})
    report = train_policy(plan, tmp_path / "whole")
    assert report.stages[0].rounds[0]["success_rate"] < 0.4 and report.learned.success_rate > 0.75

    def stop(stages):
        if stages[0].rounds:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_policy(plan, tmp_path / "broken", stop)
    resumed, whole = (FORM.load(one.policy) for one in (train_policy(plan, tmp_path / "broken"), report))
    assert all(np.array_equal(resumed[name], whole[name]) for name in whole)


def test_a_user_s_extractor_and_algorithm_train_and_the_file_imports_nothing(tmp_path, module):
    module("""
        from stable_baselines3.common.torch_layers import CombinedExtractor

        class Flat(CombinedExtractor):
            pass
    """)
    stage = {"name": "", "method": "ppo", "rounds": 1, "envs": 1, "steps": 8, "tasks": TASKS}
    keys = {"observation": "roles", "extractor": "own_skills:Flat", "episodes": 1}
    report = train_policy(
        curriculum(stage | {"algorithm": "stable_baselines3:A2C"}, **keys), tmp_path / "out"
    )
    assert report.stages[0].rounds[0].keys() == {"episodes", "success_rate", "entropy"}  # A2C has no KL
    del sys.modules["own_skills"]
    for extend, works in (((), False), (("own_skills",), True)):
        checks = run_checks(Settings(executor=str(report.policy), extend=extend))
        assert next(one.ok for one in checks if one.part == "executor") is works
        assert ("own_skills" in sys.modules) is works
    sys.modules["own_skills"].Flat.__init__ = lambda self, space: BaseFeaturesExtractor.__init__(
        self, space, 999
    )
    with pytest.raises(BadInput, match="another network"):
        train_policy(curriculum(stage | {"algorithm": "stable_baselines3:A2C"}, **keys), tmp_path / "out")
    with pytest.raises(BadInput, match="OnPolicyAlgorithm"):
        train_policy(curriculum(stage | {"algorithm": "stable_baselines3:DQN"}), tmp_path / "other")


def test_workers_change_no_weight_and_the_file_names_no_folder(tmp_path):
    (image := tmp_path / "mine.gb").write_bytes(bundled_image(0))
    plan = with_files(
        curriculum(STAGE | {"method": "dagger", "episodes": 4, "updates": 2}, episodes=1), tmp_path, image
    )
    alone, shared = (train_policy(plan, tmp_path / str(count), workers=count).policy for count in (1, 2))
    assert read_metadata(alone)["sha256"] == read_metadata(shared)["sha256"]
    assert json.loads(read_metadata(alone)["curriculum"])["exam"]["tasks"]["cartridge"] == "mine.gb"


def test_an_exam_tests_each_skill_as_often_as_the_next(monkeypatch):
    kinds = Counter()

    def note_skill(policy, env, seed):
        kinds[env.reset(seed=seed)[1]["skill"]] += 1

    monkeypatch.setattr(task, "play_episode", note_skill)
    plan = curriculum(STAGE | {"method": "dagger"})
    spec, tasks = task.skill_task(plan), plan.exam.tasks.model_copy(update={"goals": ("reach", "buy")})
    spec.evaluate(None, spec.tasks(tasks, True), range(20))
    assert min(kinds["reach"], kinds["buy"]) >= 6


def test_a_medicine_that_went_to_another_member_does_not_count():
    hurt, healed = creature(hp=5), creature(hp=20)
    start = snapshot(party=(hurt, hurt), bag={"Tonic": 1})
    for party, is_done in (((healed, hurt), True), ((hurt, healed), False), ((hurt, hurt), True)):
        assert Use(item="Tonic", member=0).carried_out(Evidence(start, snapshot(party=party))) is is_done


def test_the_controls_have_equal_budgets():
    folder = Path(__file__).parents[3] / "examples" / "skill_controls"
    plans = [load_curriculum(path) for path in folder.glob("*.toml") if "ppo" not in path.name]
    budgets = {
        (
            sum(one.rounds * one.episodes for one in plan.stages),
            sum(one.rounds * one.updates for one in plan.stages),
        )
        for plan in plans
    }
    assert len(plans) == 5 and budgets == {(2700, 1380)}


def test_the_shipped_policy_is_small_and_saw_only_the_bundled_game():
    assert SHIPPED_POLICY.stat().st_size < 5e6
    plan = load_curriculum(SHIPPED_CURRICULA["skills"])
    assert parse_curriculum(json.loads(read_metadata(SHIPPED_POLICY)["curriculum"])) == plan
    assert not any(
        stage.tasks.cartridge or max(stage.tasks.worlds) >= skills.FIRST_WORLD for stage in plan.stages
    )


def test_the_shipped_policy_beats_random_buttons_in_an_unseen_world(monkeypatch):
    monkeypatch.setattr(skills, "WORLDS", 1)
    result = skills.evaluate_skills(None, "pixels", 3, 0, "all")
    assert result.expert.success_rate >= result.learned.success_rate > 0.85 > 0.4 > result.random.success_rate


def test_it_presses_for_a_run_that_resumes_and_replays(tmp_path):
    options = {"executor": "pixels", "seed": 300, "latency": 0}
    summary = play(Settings(**options, max_frames=12_000), tmp_path / "whole")
    assert summary.presses["policy"] > 9 * summary.presses["tree"]
    assert {"reach", "use", "read", "attack"} <= summary.skill_endings.keys()
    assert_bare_pyboy_agrees(tmp_path / "whole")
    play(Settings(**options, max_frames=7000), tmp_path / "broken")
    resume(tmp_path / "broken", max_frames=12_000)
    assert story_of(tmp_path / "broken") == story_of(tmp_path / "whole")


def test_the_routines_take_over_from_a_policy_that_does_nothing_unless_that_is_forbidden(tmp_path, module):
    module("""
        class Idle:
            def act(self, observation):
                return 8
    """)
    options = {"executor": "own_skills:Idle", "until": "starter", "latency": 0, "max_frames": 15_000}
    helped, alone = (play(Settings(**options, no_fallback=bool(n)), tmp_path / str(n)) for n in range(2))
    assert (helped.outcome, helped.presses["policy"]) == ("reached", 0) and helped.presses["tree"]
    assert helped.skill_endings["reach"].keys() == {"timeout"}
    assert alone.outcome != "reached" and not alone.presses["tree"]


def test_after_a_wrong_walk_the_next_one_is_the_routine_s(tmp_path, module):
    module("""
        class OpensTheMenu:
            def act(self, observation):
                return 3 if observation["desired_goal"][0] else 8
    """)
    summary = play(
        Settings(executor="own_skills:OpensTheMenu", until="starter", max_frames=15_000), tmp_path / "run"
    )
    assert summary.outcome == "reached" and summary.skill_endings["reach"].keys() == {"wrong"}


def test_a_policy_that_keeps_leaving_by_the_door_is_walked_past_it(tmp_path, module):
    module("""
        class GoesDown:
            def act(self, observation):
                return 7 if observation["desired_goal"][0] else 8
    """)
    settings = Settings(executor="own_skills:GoesDown", until="starter", max_frames=15_000)
    summary = play(settings, tmp_path / "run")
    assert summary.outcome == "reached" and summary.skill_endings["reach"]["wrong"] > 1


def test_without_a_fallback_a_failed_walk_gets_a_nearer_goal(tmp_path, module):
    module("""
        distances = []

        class Idle:
            def act(self, observation):
                if not observation["desired_goal"][0]:
                    return 1
                if (distance := round(4 * abs(observation["desired_goal"][10:12]).sum())) == 1:
                    return 6  # into the lodge
                distances.append(distance)
                return 8
    """)
    play(Settings(executor="own_skills:Idle", no_fallback=True, max_frames=3000), tmp_path / "run")
    distances = sys.modules["own_skills"].distances
    assert distances[0] > min(distances) == 2


def test_nuzlocke_rules_refuse_it(tmp_path):
    with pytest.raises(BadInput, match="Nuzlocke"):
        play(Settings(executor="pixels", rules="nuzlocke"), tmp_path)


def test_an_action_that_is_no_button_fails_the_run(tmp_path, module):
    module("""
        class Wild:
            def act(self, observation):
                return -1
    """)
    summary = play(Settings(executor="own_skills:Wild"), tmp_path / "run")
    assert summary.outcome == "failed" and "a number from 0 to 8" in summary.error
