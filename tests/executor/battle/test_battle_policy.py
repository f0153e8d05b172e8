import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from tallgrass.bridge.io.errors import BadInput
from tallgrass.bridge.snapshot import Aim, Flee, Switch, UseItem
from tallgrass.envs.battle.actions import FIRST_SWITCH
from tallgrass.envs.battle.environment import BattleSimEnv
from tallgrass.executor.battle import policy_battler as battler_module
from tallgrass.executor.battle.architecture import EFFECT_ROWS, FORM, forward
from tallgrass.executor.battle.battlers import SHIPPED_POLICY, make_battler
from tallgrass.executor.battle.evaluation import fight
from tallgrass.executor.battle.network import BattlePolicy
from tallgrass.executor.navigation import walkers
from tallgrass.executor.training.checkpoint import TrainingRecord, load_checkpoint, save_checkpoint
from tallgrass.executor.training.curriculum import parse_curriculum
from tallgrass.executor.training.scores import success_rate
from tallgrass.executor.training.trainer import train_policy
from tallgrass.experiments.api import Settings, play

torch.set_num_threads(1)  # on a busy machine, more threads only wait for each other

WEIGHTS = FORM.load(SHIPPED_POLICY)


def test_numpy_computes_what_torch_does():
    policy, env = BattlePolicy.untrained(), BattleSimEnv(effects=True)
    policy.adopt(WEIGHTS)
    observations = np.array([env.reset(seed=seed)[0] for seed in range(10)])
    with torch.no_grad():
        expected = policy.action_net(policy.features_extractor(torch.tensor(observations))).numpy()
    assert forward(np, WEIGHTS, observations)[0] == pytest.approx(expected, abs=1e-3)


def test_the_order_of_the_reserves_only_orders_their_logits():
    env = BattleSimEnv(party=(3, 3), goals=["win"], supplies=0)
    first, _ = env.reset(seed=0)
    lead, one, other = env.scenario.party
    second, _ = env.reset(options={"scenario": replace(env.scenario, party=(lead, other, one))})
    logits = forward(np, WEIGHTS, np.array([first, second]))[0][:, FIRST_SWITCH + 1 : FIRST_SWITCH + 3]
    assert logits[0] == pytest.approx(logits[1, ::-1], abs=1e-4)
    assert logits[0, 0] != pytest.approx(logits[0, 1], abs=1e-3)


def test_ppo_learns_from_nothing_to_throw_a_ball(tmp_path):
    tasks = {"goals": ["catch"], "party": [1, 1], "levels": [2, 2], "supplies": 0}
    stage = {"name": "", "method": "ppo", "rounds": 10, "envs": 24, "steps": 24, "batch": 96, "epochs": 4}
    plan = {"policy": "battle", "stages": [stage | {"learning_rate": 0.002, "tasks": tasks}]}
    report = train_policy(parse_curriculum(plan | {"exam": {"episodes": 60, "tasks": tasks}}), tmp_path)
    first, *_, last = report.stages[0].rounds
    assert last["success_rate"] > first["success_rate"] + 0.3
    assert report.learned.success_rate > 0.5


def test_imitation_learns_the_rules_choice_for_each_goal(tmp_path):
    tasks = {"goals": ["catch", "flee", "win"], "party": [2, 2], "levels": [2, 2], "wild": 1}
    stage = {"name": "", "method": "imitation", "rounds": 1, "episodes": 120, "learning_rate": 0.003}
    plan = {
        "policy": "battle",
        "stages": [stage | {"tasks": tasks}],
        "exam": {"episodes": 60, "tasks": tasks},
    }
    report = train_policy(parse_curriculum(plan), tmp_path)
    assert report.learned.success_rate > report.classical.success_rate - 0.1 > 0.7


def test_dagger_learns_from_search_and_resumes_with_its_labels(tmp_path):
    tasks = {"goals": ["catch", "flee", "win"], "party": [2, 2], "levels": [2, 2], "wild": 1}
    stage = {"name": "", "method": "dagger", "rounds": 2, "episodes": 140, "nodes": 80, "updates": 120}
    stages = [stage | {"learning_rate": 0.003, "batch": 64, "tasks": tasks}]
    plan = parse_curriculum({"policy": "battle", "stages": stages, "exam": {"episodes": 50, "tasks": tasks}})
    report = train_policy(plan, tmp_path / "whole")
    assert report.learned.success_rate > report.classical.success_rate - 0.1 > 0.7

    def stop(stages):
        if stages[0].rounds:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_policy(plan, tmp_path / "broken", stop)
    labels = tmp_path / "broken/labels/0/0.npz"
    labels.rename(tmp_path / "kept")
    with pytest.raises(BadInput, match="missing or damaged"):
        train_policy(plan, tmp_path / "broken")
    (tmp_path / "kept").rename(labels)
    resumed, whole = (FORM.load(one.policy) for one in (train_policy(plan, tmp_path / "broken"), report))
    assert all(np.array_equal(resumed[name], whole[name]) for name in whole)


def test_dagger_is_refused_for_walking():
    with pytest.raises(ValueError, match="dagger is for the battle policy"):
        parse_curriculum({"policy": "navigate", "stages": [{"name": "", "method": "dagger", "rounds": 1}]})


def test_a_policy_and_a_checkpoint_from_before_the_effects_are_read_and_ignore_them(tmp_path):
    older = {name: one[: len(one) - EFFECT_ROWS.get(name, 0)] for name, one in WEIGHTS.items()}
    form = replace(FORM, observation_version=2, shapes={name: one.shape for name, one in older.items()})
    (tmp_path / "policy").write_bytes(form.encode(older))
    plain, full = (BattleSimEnv(effects=effects).reset(seed=1)[0][None] for effects in (False, True))
    logits = forward(np, FORM.load(tmp_path / "policy"), full)[0]
    assert logits == pytest.approx(forward(np, WEIGHTS, plain)[0], abs=1e-4)
    assert logits != pytest.approx(forward(np, WEIGHTS, full)[0], abs=1e-2)

    before, after = BattlePolicy.untrained(), BattlePolicy.untrained()
    for name, tensor in older.items():
        before.features_extractor.weights[name].data = torch.tensor(tensor)
    sum(one.sum() for one in before.parameters()).backward()
    before.optimizer.step()
    save_checkpoint(
        tmp_path / "checkpoint", form, TrainingRecord(curriculum={}, stages=[]), before, before.optimizer
    )
    restored = load_checkpoint(tmp_path / "checkpoint", FORM, {})
    restored.restore_network(after)
    restored.restore_optimizer(after.optimizer)
    was, now = (one.export()["move_weight"] for one in (before, after))
    assert np.array_equal(now[: len(was)], was) and not now[len(was) :].any()
    sum(one.sum() for one in after.parameters()).backward()
    after.optimizer.step()


def test_the_shipped_policy_is_a_match_for_the_rules():
    env = BattleSimEnv(goals=["win"], levels=(0.6, 0.9), party=(3, 6), wild=0)
    learned, rules = (
        success_rate([fight(one, env, 2**42 + n) for n in range(80)]) for one in (WEIGHTS, None)
    )
    assert learned > rules - 0.05 > 0.3


def test_the_aim_sets_the_goal():
    env = BattleSimEnv(goals=["catch"], levels=(2, 2), supplies=0)
    env.reset(seed=0)
    now = env.arena.snapshot
    now = replace(now, battle=replace(now.battle, foe=replace(now.battle.foe, hp=1)))
    battler = make_battler("learned", env.scenario.rules, 0)
    assert battler.choose(now, env.scenario.aim) == UseItem(*now.bag)
    assert battler.choose(now, Aim()) == Flee()
    unfightable = replace(now, battle=replace(now.battle, can_fight=False))
    assert battler.choose(unfightable, Aim(fight=True)) == Flee()


def test_switching_back_and_forth_is_cut_short_also_after_a_restore(monkeypatch):
    eager = np.eye(1, 21, FIRST_SWITCH + 1)
    monkeypatch.setattr(battler_module, "forward", lambda *_: (eager, None))
    env = BattleSimEnv(party=(2, 2))
    env.reset(seed=0)
    switched, state = [], {"switches": 0}
    for _ in range(6):
        battler = make_battler("learned", env.scenario.rules, 0)
        battler.restore(state)
        switched.append(isinstance(battler.choose(env.arena.snapshot, Aim()), Switch))
        state = battler.state()
    assert switched == [True] * 4 + [False, True]


@pytest.mark.parametrize(
    ("spec", "cause"), [("clever", "no policy file"), (walkers.SHIPPED_POLICY, "it holds tallgrass.navigate")]
)
def test_another_file_is_refused_before_a_run_starts(tmp_path, spec, cause):
    with pytest.raises(BadInput, match=cause):
        play(Settings(battle=str(spec)), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_it_wins_a_badge_without_torch(tmp_path):
    script = (
        "import sys; from tallgrass.experiments.api import Settings, play;"
        "settings = Settings(planner='walkthrough', battle='learned', until='badge-1', max_frames=200_000);"
        "sys.exit(play(settings).outcome != 'reached' or 'torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
