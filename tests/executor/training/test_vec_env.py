from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from stable_baselines3.common.vec_env import DummyVecEnv
from tallgrass.envs.navigation.grid_env import NavigateGridEnv
from tallgrass.envs.navigation.observation import WAIT
from tallgrass.executor.training.sharded_env import ShardedVectorEnv
from tallgrass.executor.training.vec_env import SB3VecEnv

make = partial(NavigateGridEnv, distance=(1, 2), crowd=0)


@pytest.mark.parametrize(
    "vectorise",
    [
        lambda: ShardedVectorEnv(make, 3, workers=1),
        lambda: SyncVectorEnv([make] * 3, autoreset_mode=AutoresetMode.SAME_STEP),
    ],
    ids=["ours", "gymnasium's"],
)
def test_the_adapter_steps_as_sb3s_own_vector_environment_does(vectorise):
    ours, theirs, rng = SB3VecEnv(vectorise()), DummyVecEnv([make] * 3), np.random.default_rng(0)
    ours.seed(5)
    theirs.seed(5)
    np.testing.assert_equal(ours.reset(), dict(theirs.reset()))
    for _ in range(250):
        actions = np.array([WAIT, *rng.integers(WAIT, size=2)])  # the first runs out of time
        (*got, infos), (*wanted, their_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal((got[0], got[2]), (dict(wanted[0]), wanted[2]))
        assert got[1] == pytest.approx(wanted[1])
        for index in np.flatnonzero(got[2]):
            for key in ("terminal_observation", "TimeLimit.truncated", "is_success"):
                np.testing.assert_equal(infos[index][key], their_infos[index][key])
    assert set(ours.successes) == {False, True}


def test_an_environment_that_resets_a_step_later_is_refused():
    with pytest.raises(ValueError, match="SAME_STEP"):
        SB3VecEnv(gymnasium.make_vec("tallgrass.envs:NavigateGrid-v0", 2))
