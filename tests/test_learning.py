"""Whole training runs on tasks with a known optimum."""

import jax
import numpy as np
import pytest
from conftest import train_tiny
from pytest import approx
from toy_envs import Cliff, Endless, OneStep, Scripted

from leeway.storage.tables import read_csv

ORIGIN = np.zeros(1, np.float32)
BRISK = {"steps": 32_000, "steps_per_update": 4, "multiplier_rate": 1e-3, "log_every": 200}


def action(run):
    return run.policy(ORIGIN)[0]


def settled(task, **keywords):
    """A run, and the means of its action and metrics over its second half, since single iterates circle the optimum."""
    rows = []

    def record(progress):
        if 2 * progress.steps > progress.total_steps:
            rows.append({**progress.metrics, "action": action(progress)})

    # MetaL freezes its multiplier wherever it then is, so one seed's action strays by up to 0.02.
    seeds = range(4 if keywords.get("algo") == "metal" else 1)
    runs = [train_tiny(task, callback=record, **{"seed": seed, **BRISK, **keywords}) for seed in seeds]
    return runs[0], {key: np.mean([row[key] for row in rows]) for key in rows[0]}


@pytest.mark.parametrize("algo", ["rc-d4pg", "pid-d4pg"])
def test_one_step_optimum(algo):
    run, means = settled(OneStep, algo=algo, limits={"square": "0.25/step"})
    assert (means["action"], means["lambda_square"]) == (approx(0.5, abs=0.015), approx(1, abs=0.06))
    assert action(run) == approx(0.5, abs=0.06)


@pytest.mark.parametrize("algo", ["rc-d4pg", "metal"])
def test_of_two_limits_only_the_one_that_binds_keeps_a_multiplier(algo):
    run, means = settled(OneStep, algo=algo, limits={"size": "0.8/step", "square": "0.25/step"})
    assert means["action"] == approx(0.5, abs=0.015)
    assert (means["lambda_size"], means["lambda_square"]) == (0, approx(1, abs=0.06))
    assert (action(run), run.result["constraints"]["size"]["verdict"]) == (approx(0.5, abs=0.06), "met")


@pytest.mark.parametrize(
    ("penalty", "reward_scale", "best"), [(0.1, 1, 1), (1, 1, 0.5), (100, 1, 0.005), (100, 50, 0.25)]
)
def test_reward_shaping_where_values_bootstrap(penalty, reward_scale, best):
    run = train_tiny(
        Endless,
        algo="rs-d4pg",
        penalty=penalty,
        limits={"effort": "0.25/step"},
        env_args={"reward_scale": reward_scale},
        max_episode_steps=20,
        n_step=1,
        discount=0.9,
        steps=16_000,
        steps_per_update=4,
    )
    assert action(run) == approx(best, abs=0.06)
    last = {key: float(value) for key, value in read_csv(run.path / "metrics.csv")[-1].items()}
    assert (
        last["value_low"] <= 10 * (reward_scale * best - penalty * best**2) <= last["value_high"] + 0.3 * reward_scale
    )
    assert last["clipped_mass"] < 0.01


@pytest.mark.parametrize(
    ("cost", "limit"),
    [
        ("effort", "0.25/step"),
        ("effort", "1.25/episode"),
        ("effort", f"{0.25 * sum(0.99**t for t in range(5))}/discounted:0.99"),
    ],
)
def test_each_unit_steers_to_the_same_optimum(cost, limit):
    """Each limit is the cost of acting 0.5 throughout, which earns 2.5."""
    run, means = settled(Cliff, limits={cost: limit}, steps=48_000)
    assert means[f"cost_{cost}"] == approx(run.problem.limits[0].amount, rel=0.08)
    assert means["return"] == approx(2.5, rel=0.06)


def test_a_chance_limit_steers_to_its_optimum():
    _, means = settled(OneStep, limits={"crash": "0.25/chance"}, algo="pid-d4pg", recent_episodes=16, steps=48_000)
    assert (means["cost_crash"], means["lambda_crash"]) == (approx(0.25, abs=0.06), approx(1, abs=0.3))


def test_the_units_of_reward_and_cost_do_not_matter():
    def trained(reward_scale, cost_scale):
        scales = {"reward_scale": reward_scale, "cost_scale": cost_scale}
        return train_tiny(
            OneStep, limits={"square": f"{0.25 * cost_scale}/step"}, env_args=scales, **{**BRISK, "steps": 6_000}
        )

    plain, scaled = trained(1, 1), trained(1 / 128, 128)
    assert action(scaled) == approx(action(plain), abs=0.01)
    assert scaled.origin.multipliers["square"] * 128**2 == approx(plain.origin.multipliers["square"], rel=0.01)


def test_a_limit_that_cannot_be_met_is_reported_with_its_excess_and_saturated_multiplier():
    run = train_tiny(OneStep, limits={"square": "-0.5/step"}, max_multiplier=2, prices=10, **{**BRISK, "steps": 12_000})
    entry = run.result["constraints"]["square"]
    assert (entry["verdict"], entry["multiplier"]) == ("not met", 2)
    assert entry["excess"] == approx(0.5 + action(run) ** 2)
    assert action(run) == approx(0.25, abs=0.1)
    assert "cap of 2" in entry["notes"][-1]
    assert run.result["penalized_return"] == approx(run.result["return"]["mean"] - 10 * entry["excess"])


def test_a_seed_fixes_the_run_and_no_penalty_is_plain_d4pg():
    def weights(**keywords):
        run = train_tiny(OneStep, limits={"square": "0.25/step"}, **keywords)
        return np.concatenate([leaf.ravel() for leaf in jax.tree.leaves(run.policy.actor)])

    plain = weights(algo="d4pg", seed=3)
    assert (plain == weights(algo="rs-d4pg", penalty=0, seed=3)).all()
    assert (plain != weights(algo="d4pg", seed=4)).any()


@pytest.mark.parametrize("algo", ["metal", "pid-d4pg"])
def test_multipliers_wait_for_an_episode_and_stay_finite_with_no_cost_and_a_limit_of_zero(algo):
    run = train_tiny(Scripted, algo=algo, limits={"wear": "0/step"}, env_args={"scripts": [[0] * 30]}, log_every=400)
    rows = read_csv(run.path / "metrics.csv")
    assert (rows[0]["return"], rows[0]["lambda_wear"]) == ("", "0")
    assert np.isfinite([float(value) for value in rows[-1].values()]).all()
    assert rows[-1]["lambda_wear"] == "0"


def test_nothing_is_compiled_once_training_is_under_way():
    compiles, at_each_row = [], []

    def count(event, *_, **__):
        compiles.append(event.endswith(("backend_compile_duration", "jaxpr_trace_duration")))

    jax.monitoring.register_event_duration_secs_listener(count)
    try:
        limits, callback = {"effort": "1/episode"}, lambda _: at_each_row.append(sum(compiles))
        train_tiny(Cliff, algo="metal", limits=limits, log_every=64, callback=callback)
    finally:
        jax.monitoring.unregister_event_duration_listener(count)
    assert at_each_row[0] == at_each_row[-1] > 0
