"""Whole runs of the rollout learners, and the tasks that come with them."""

from pathlib import Path

import gymnasium
import numpy as np
import onnxruntime
import pytest
from gymnasium.spaces import Discrete
from gymnasium.utils.env_checker import check_env
from pytest import approx
from tabular import rover_table
from test_resume import assert_same
from toy_envs import OneStep

import leeway
from leeway.envs.rover import RoverEnvs
from leeway.storage.tables import read_csv


class Bandit(gymnasium.Env):
    """Arm 5 pays 1 and costs 1, and arm 6 pays 0.2. Within 0.3 the best policy randomises, and earns 0.44."""

    observation_space, action_space = Discrete(1), Discrete(2, start=5)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, {5: 1.0, 6: 0.2}[action], True, False, {"risk": action == 5}


def exported_actions(run, row):
    leeway.export(run, onnx="policy.onnx")
    return onnxruntime.InferenceSession("policy.onnx").run(None, {"observation": np.float32([row] * 20_000)})[0]


def test_the_rover_follows_its_table():
    table, rng = rover_table(), np.random.default_rng(0)
    policy = rng.dirichlet([1, 3, 2, 1], len(table.moves))
    envs, totals, playing = RoverEnvs(["crash"], 20_000), np.zeros(2), np.ones(20_000, bool)
    envs.seed(np.arange(1))
    cells = envs.reset(playing).argmax(1)
    for _ in range(200):
        outcome = envs.step((policy[cells].cumsum(1) < rng.random((20_000, 1))).sum(1))
        totals += outcome.reward[playing].sum(), outcome.cost[playing].sum()
        cells, playing = outcome.observation.argmax(1), playing & ~outcome.terminated
        if not playing.any():
            break
    assert totals / 20_000 == approx(table.totals(policy), rel=0.02)
    check_env(leeway.make("mars-rover"))


def test_torque_is_the_mean_share_of_the_action_range():
    env = leeway.make("humanoid-velocity")
    env.reset(seed=0)
    assert env.step(np.array([-0.4] + [0.1] * 16))[4]["torque"] == approx((1 + 16 * 0.25) / 17)


@pytest.mark.parametrize(("method", "least"), [({"algo": "cpo"}, 0.35), ({}, 0.35), ({"multiplier_rule": "pid"}, 0.26)])
def test_where_the_optimum_randomises_the_policy_that_ships_does(method, least):
    """No deterministic policy within the limit earns over 0.2. PID circles the optimum more widely than CPO."""
    settings = {**method, "multiplier_rate": 5e-4, "steps": 80_000, "unroll": 32, "episodes": 4_000}
    run = leeway.train(Bandit, limits={"risk": "0.3/chance"}, **settings)
    assert run.result["policy"] == "stochastic"
    assert least < run.result["return"]["mean"] < 0.46
    assert run.result["constraints"]["risk"]["verdict"] != "not met"
    assert leeway.evaluate(run.path) == run.result

    policy = leeway.load(run.path).policy.seeded(0)
    share = np.mean([policy(0) == 5 for _ in range(5_000)])
    assert share == approx(run.result["constraints"]["risk"]["mean"], abs=0.03)
    assert (exported_actions(run, [1]) == 5).mean() == approx(share, abs=0.03)


@pytest.mark.parametrize("algo", ["rcpo-a2c", "rcpo-ppo", "stacx"])
def test_continuous_actions_reach_the_optimum_within_two_limits(algo):
    limits = {"square": "0.25/step", "size": "2/step"}
    settings = {"steps": 48_000, "multiplier_rate": 5e-4, "learning_rate": 5e-3, "unroll": 16}
    run = leeway.train(OneStep, algo=algo, limits=limits, **settings)
    assert run.result["return"]["mean"] == approx(0.5, rel=0.15)
    # The noise has a cost of its own, so the multiplier stays above the noiseless optimum's 1.
    assert run.origin.multipliers == {"square": approx(1.35, abs=0.45), "size": 0}


@pytest.mark.parametrize("algo", ["ppo", "meta-impala"])
def test_a_run_stopped_in_mid_rollout_resumes_exactly(algo):
    settings = {"algo": algo, "unroll": 20, "episodes": 2, "select_from": 0, "log_every": 400}
    leeway.train("hopper-velocity", steps=1_200, out="parts", **settings)
    whole = leeway.train("hopper-velocity", steps=2_400, out="whole", **settings)
    assert_same(leeway.resume("parts", steps=2_400), whole)

    row = whole.policy.actor.scaler.mean
    leeway.export(whole, onnx="policy.onnx")
    rows = np.tile(row.astype(float), (20_000, 1))
    ours, exported = whole.policy(rows), onnxruntime.InferenceSession("policy.onnx").run(None, {"observation": rows})[0]
    assert (exported.mean(0), exported.std(0)) == (approx(ours.mean(0), abs=0.03), approx(ours.std(0), abs=0.03))
    assert ours.std(0).min() > 0.1


def test_impala_acts_on_older_weights_and_takes_its_own_defaults_on_the_command_line(cli):
    def divergence(*flags):
        cli("train", "mars-rover", "--algo=impala", "--steps=4000", "--episodes=2", f"--out=run{len(flags)}", *flags)
        return float(read_csv(Path(f"run{len(flags)}/metrics.csv"))[-1]["kl"])

    assert divergence() > 1e-6 > 100 * divergence("--lag=0")
    assert leeway.load("run0").settings == leeway.Settings.of(algo="impala", steps=4_000, episodes=2)
    assert "With zero actions" in cli("check", "mars-rover", "--algo=impala").out
    assert (
        cli("report", "run0", "--out=run.html").status == cli("video", "run0", "--out=run.gif", "--steps=3").status == 0
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("mars-rover --algo=metal", "needs a Box"),
        ("CartPole-v1 --algo=cpo", "--unconstrained"),
        ("CartPole-v1 --algo=meta-impala --tune=gama", "'gamma'"),
        ("mars-rover --algo=ppo --unroll=100000 --envs=4000", "Lower --unroll"),
        ("mars-rover --safety=0.5", "Real-World RL tasks only"),
    ],
)
def test_bad_input_is_refused(cli, flags, words):
    refused = cli("train", *flags.split())
    assert (refused.status, words in refused.err, Path("runs").exists()) == (2, True, False)
