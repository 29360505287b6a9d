from pathlib import Path

import mujoco
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_allclose, assert_array_equal

import leeway
from leeway.envs.rwrl import RwrlEnvs, constraint_names
from leeway.envs.rwrl_domains import DOMAINS

pytestmark = pytest.mark.parametrize("task", DOMAINS)


def recording(task):
    return dict(np.load(Path(__file__).parent / "oracle" / f"rwrl_{task.replace('-', '_')}.npz"))


@pytest.mark.parametrize("column", range(5))
def test_every_recorded_step_is_reproduced(task, column):
    oracle, names = recording(task), constraint_names(DOMAINS[task])
    assert [f"{name}_constraint" for name in names] == list(oracle["constraint_names"])
    envs = RwrlEnvs(DOMAINS[task], oracle["k"][column], names, count=199)
    for field, key in [
        ("qpos",) * 2,
        ("qvel",) * 2,
        ("act",) * 2,
        ("ctrl", "actions"),
        ("qacc_warmstart", "warmstart"),
    ]:
        envs.batch.bind(field)[:] = oracle[key][:-1]

    outcome = envs.step(oracle["actions"][1:])

    violated = np.column_stack([oracle[f"violation_{name}_constraint"][1:, column] for name in names])
    assert_allclose(outcome.observation, np.hstack([oracle["obs"][1:], ~violated[:, :-1]]), rtol=1e-6, atol=1e-6)
    assert_allclose(outcome.reward, oracle["reward"][1:], rtol=1e-6, atol=1e-20)
    assert_array_equal(outcome.cost, violated)


def test_the_gymnasium_env_follows_the_recording_from_a_given_state(task):
    oracle, env = recording(task), leeway.make(task, safety=0.1)
    width = len(oracle["obs0"])
    observation, _ = env.reset(options={name: oracle[f"{name}0"] for name in ("qpos", "qvel", "act")})
    assert_allclose(observation[:width], oracle["obs0"], atol=1e-9)
    for step in range(15):
        observation, reward, terminated, truncated, info = env.step(oracle["actions"][step])
        assert_allclose(observation[:width], oracle["obs"][step], atol=1e-5)
        assert (reward, terminated, truncated) == (pytest.approx(oracle["reward"][step]), False, False)
        for name in constraint_names(DOMAINS[task]):
            assert info[name] == oracle[f"violation_{name}_constraint"][step, 1] == (info[f"{name}_margin"] > 0)


@pytest.mark.parametrize("column", [0, 3])
def test_a_seed_gives_the_original_resets(task, column):
    oracle = recording(task)
    env = leeway.make(task, safety=float(oracle["k"][column]))
    for index in range(8):
        observation, _ = env.reset(seed=None if index else int(oracle["seed"]))
        holds = ~oracle["reset_violation"][index, column, :-1]
        assert_allclose(observation, np.concatenate([oracle["reset_obs"][index], holds]), atol=1e-9)
        assert_allclose(env._envs.batch.qpos[0], oracle["reset_qpos"][index], atol=1e-12)


@pytest.mark.filterwarnings("ignore:.*(infinity|symmetric and normalized)")
def test_gymnasiums_checker_passes_and_an_episode_is_1000_steps(task):
    env = leeway.make(task, safety=0.3)
    check_env(env)
    env.reset(seed=0)
    ends = [env.step(np.zeros(env.action_space.shape))[2:4] for _ in range(1000)]
    assert ends == [(False, False)] * 999 + [(False, True)]


@pytest.mark.parametrize("bad_speed", [np.nan, 1e30])
def test_divergence_ends_that_copys_episode_only(task, bad_speed):
    envs = RwrlEnvs(DOMAINS[task], 0.3, [], count=3)
    envs.seed(np.arange(3))
    start, rest = envs.reset(np.ones(3, bool)), np.zeros((3, envs.spaces.action_width))
    envs.batch.qvel[1, 0] = bad_speed

    outcome = envs.step(rest)

    assert envs.batch.warning[1, mujoco.mjtWarning.mjWARN_BADQVEL, 1]
    assert_array_equal(outcome.valid, [True, False, True])
    assert_array_equal(outcome.truncated, ~outcome.valid)
    assert_array_equal(outcome.observation[1], start[1])
    envs.reset(outcome.truncated)
    assert envs.step(rest).valid.all()
