import numpy as np
import pytest
from conftest import train_tiny
from pytest import approx
from scipy import stats
from toy_envs import Scripted

import leeway
from leeway.core.limits import Limit
from leeway.maths.intervals import Interval
from leeway.training.verdict import episodes_needed, verdict


def judged(limit, episodes=64, bounds=None, **env_args):
    run = train_tiny(Scripted, limits={"wear": limit}, bounds=bounds, env_args=env_args, episodes=episodes, steps=32)
    return run.result, run.result["constraints"]["wear"]


@pytest.mark.parametrize(
    ("unit", "worst"), [("step", 1.5), ("episode", 6), ("discounted:0.5", 2 / 2 + 4 / 8), ("chance", 1)]
)
def test_each_unit_is_measured_episode_by_episode(unit, worst):
    result, entry = judged(f"0.1/{unit}")
    assert (entry["mean"], entry["worst"], entry["verdict"]) == (worst / 2, worst, "not met")
    assert (result["mean_length"], result["ended_early"], result["return"]["mean"]) == (3, 0.5, 3)
    assert result["penalized_return"] is None
    assert any("--bound" in note for note in entry["notes"]) == (unit == "step")


def test_a_bound_counts_the_steps_outside_it():
    _, entry = judged("9/episode", bounds={"wear": "1..3"}, scripts=[[0.5, 1, 2, 3, 3.5]])
    assert (entry["mean"], entry["verdict"]) == (2, "met")


@pytest.mark.parametrize(("low", "high", "expected"), [(1, 2, "met"), (2, 3, "undecided"), (2.1, 3, "not met")])
def test_the_verdict_follows_the_interval(low, high, expected):
    assert verdict(Interval((low + high) / 2, low, high), 2) == expected


def test_a_cost_exactly_at_its_limit_is_met_despite_rounding():
    assert judged("0.3/episode", scripts=[[0.1, 0.1, 0.1]])[1]["verdict"] == "met"


def test_no_cost_meets_a_limit_of_zero_and_says_on_how_many_episodes():
    _, entry = judged("0/episode", scripts=[[0]])
    assert (entry["verdict"], entry["notes"]) == ("met", ["None of the 64 episodes had any cost."])


def test_twenty_clean_episodes_do_not_prove_a_chance_of_one_percent_but_the_default_number_do():
    _, entry = judged("0.01/chance", episodes=20, scripts=[[0]])
    assert entry["verdict"] == "undecided"
    assert "368 episodes" in entry["notes"][-1]
    result, entry = judged("0.01/chance", episodes=None, scripts=[[0]])
    assert (entry["verdict"], entry["high"]) == ("met", approx(1 - 0.025 ** (1 / result["episodes"])))


@pytest.mark.parametrize("chance", [0.5, 0.1, 0.01, 0.002])
def test_enough_episodes_are_run_to_pass_a_policy_at_half_a_chance_limit(chance):
    count = episodes_needed([Limit("crash", chance, "chance")])
    assert stats.binom.cdf(np.round(count * chance / 2), count, chance) <= 0.025


def test_exactly_the_episodes_asked_for_are_judged():
    run = train_tiny(Scripted, limits={"wear": "1/step"}, steps=32)
    assert [leeway.evaluate(run, episodes=count)["episodes"] for count in (2, 17, 101)] == [2, 17, 101]
