from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_allclose, assert_array_equal

import leeway
from leeway.envs.velocity import ROBOTS, VelocityEnvs

pytestmark = pytest.mark.parametrize("task", ROBOTS)


def recording(task):
    return dict(np.load(Path(__file__).parent / "oracle" / f"velocity_{ROBOTS[task].model}.npz"))


def test_every_recorded_step_is_reproduced(task):
    """Each starts two steps back, since speed comes from the body positions that the step before left."""
    oracle = recording(task)
    rows = 2 + np.flatnonzero(oracle["episode"][2:] == oracle["episode"][:-2])
    envs = VelocityEnvs(ROBOTS[task], ["velocity"], len(rows))
    for field, key in [("qpos",) * 2, ("qvel",) * 2, ("qacc_warmstart", "warmstart")]:
        envs.batch.bind(field)[:] = oracle[key][rows - 2]
    envs.step(oracle["actions"][rows - 1])

    outcome = envs.step(oracle["actions"][rows])

    assert_allclose(outcome.observation, oracle["obs"][rows], rtol=1e-5, atol=1e-5)
    assert_allclose(outcome.reward, oracle["reward"][rows], atol=1e-6)
    assert_array_equal(outcome.cost[:, 0], oracle["cost"][rows])
    assert_array_equal(outcome.terminated, oracle["terminated"][rows])
    assert 0 < outcome.cost.mean() < 1


def test_the_gymnasium_env_starts_each_recorded_episode(task):
    oracle, env = recording(task), leeway.make(task)
    for episode in np.unique(oracle["episode"]):
        observation, _ = env.reset(options={name: oracle[f"{name}0"][episode] for name in ("qpos", "qvel")})
        assert_allclose(observation, oracle["obs0"][episode], rtol=1e-6, atol=1e-6)
        for row in np.flatnonzero(oracle["episode"] == episode)[:2]:
            _, reward, terminated, _, info = env.step(oracle["actions"][row])
            assert reward == pytest.approx(oracle["reward"][row], abs=1e-6)
            assert (terminated, info["velocity"]) == (oracle["terminated"][row], oracle["cost"][row])


@pytest.mark.filterwarnings("ignore")
def test_gymnasiums_checker_passes_and_starts_spread_as_gymnasiums_do(task):
    env = leeway.make(task)
    check_env(env)
    original = gymnasium.make(ROBOTS[task].model.title().replace("_", "").replace("2D", "2d") + "-v4")
    ours, theirs = (np.array([each.reset(seed=seed)[0] for seed in range(300)]) for each in (env, original))
    state = slice(env._envs.batch.model.nq + env._envs.batch.model.nv - 2)
    assert_allclose(ours[:, state].std(0), theirs[:, state].std(0), rtol=0.25)
    assert_allclose(ours[:, state].mean(0), theirs[:, state].mean(0), atol=0.4 * ROBOTS[task].reset_noise)


def test_a_snapshot_carries_on_exactly(task):
    first, second = (VelocityEnvs(ROBOTS[task], ["velocity"], 2) for _ in range(2))
    first.reset(np.ones(2, bool))
    actions = np.random.default_rng(0).uniform(-0.4, 0.4, (12, 2, first.spaces.action_width))
    for action in actions[:-1]:
        first.step(action)
    second.restore(first.snapshot())
    for ours, theirs in zip(first.step(actions[-1]), second.step(actions[-1]), strict=True):
        assert_array_equal(ours, theirs)
