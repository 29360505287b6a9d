"""The parts that `auto` adds to D4PG, and whole runs with its default multiplier settings."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from conftest import train_tiny
from pytest import approx
from scipy import integrate, stats
from toy_envs import Cliff, OneStep

from leeway.agents import stochastic
from leeway.core.limits import Limit
from leeway.core.settings import Settings
from leeway.maths.grading import Grader
from leeway.maths.multipliers import Signal, relative
from leeway.training.episodes import Episodes
from leeway.training.ledger import Ledger
from leeway.training.steering import Steering

AUTO = {"algo": "auto", "steps": 32_000, "steps_per_update": 4, "episodes": 100}


def test_the_entropy_is_that_of_the_squashed_density():
    drive, spread = 0.8, 0.5

    def density(action):
        return stats.norm.pdf(np.arctanh(action), drive, spread) / (1 - action**2)

    exact = integrate.quad(lambda action: -density(action) * np.log(density(action) + 1e-300), -1, 1)[0]
    samples = drive + spread * stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    assert stochastic.entropy(jnp.array(samples), spread) == approx(exact, abs=1e-3)


def test_a_graded_cost_grows_past_the_bound_and_a_typical_violation_costs_one():
    margins = jnp.array([[-1.0, 0], [20, 0], [60, 0], [0, 0]])
    costs = jnp.array([[0.0, 3], [1, 0], [1, 0.5], [0, 0]])
    graded = Grader.empty(2).add(margins[:2]).add(margins[2:]).grade(costs, margins)
    assert np.array(graded) == approx(np.array([[0, 3], [0.75, 0], [1.25, 0.5], [0, 0]]))


def after(updates, signal):
    rule = relative(1e-4)
    return jax.lax.fori_loop(0, updates, lambda _, state: rule.update(state, signal), rule.init(1)).value[0]


@pytest.mark.parametrize("excess", [1e-4, 1.0, 1e4])
def test_a_relative_multiplier_grows_alike_for_any_size_of_excess(excess):
    """d(lambda)/dn = 8e-4 (lambda + 0.1 scale) / (1 + n / 30,000), from 0."""
    assert after(3_000, Signal(jnp.array([excess]), scale=2.0)) == approx(0.2 * (1.1**24 - 1), rel=0.01)


def test_a_relative_multiplier_slows_past_caution_and_stays_at_zero_with_no_excess():
    cautious = after(3_000, Signal(jnp.ones(1), scale=2.0, caution=-1.0))
    assert cautious == approx(0.2 * (1.1 ** (24 * 0.4) - 1), rel=0.01)
    assert after(10, Signal(jnp.zeros(1))) == 0 == after(10, Signal(-jnp.ones(1)))


def steered(limit, returns, costs):
    """The signal after episodes of 1,000 steps, of which the last two are the recent ones."""
    returns, costs, no = np.array(returns, float), np.array(costs)[:, None], np.zeros(len(returns), bool)
    episodes = Episodes(returns, 0 * returns + 1_000, costs, 1_000 * costs, no, no)
    ledger = Ledger.empty(1).add(episodes, ~no, keep=2)
    return Steering([limit], Settings.of(recent_episodes=2)).feedback(ledger).signal


def test_a_priced_multiplier_is_capped_by_its_price_and_by_what_the_policy_earns():
    limit = Limit("wear", 0.1, "step", price=1_000)
    assert steered(limit, [0, 900, 900], [1, 0.2, 0.2]).cap == approx(1)
    assert steered(limit, [0, 900, 900], [1, 0.9, 0.9]).cap == approx(0.4 * 0.9 / 0.8)
    assert steered(limit, [0, 900, 0, 0], [1, 1, 0.2, 0.2]).cap == 0


def test_only_a_hard_limit_gets_headroom_and_it_has_no_cap():
    hard, priced = (steered(Limit("wear", 0.3, "step", price), [0, 9], [0.2, 0.4]) for price in (None, 1))
    assert (priced.excess.mean(), hard.cap) == (approx(0, abs=1e-6), np.inf)
    assert hard.excess.mean() == approx(4 * np.std([0.2, 0.4], ddof=1) / np.sqrt(100))


@pytest.mark.parametrize(("reward_scale", "cost_scale"), [(0.01, 100), (100, 0.01)])
def test_auto_meets_a_limit_at_the_optimum_in_any_units(reward_scale, cost_scale):
    scales = {"reward_scale": reward_scale, "cost_scale": cost_scale}
    limits = {"square": f"{0.25 * cost_scale}/step", "size": "0.8/episode"}
    result = train_tiny(OneStep, limits=limits, env_args=scales, **AUTO).result
    assert [entry["verdict"] for entry in result["constraints"].values()] == ["met", "met"]
    assert result["return"]["mean"] == approx(0.5 * reward_scale, rel=0.03)


def test_with_a_price_auto_maximises_penalized_return():
    """a - 0.8 (a^2 - 0.04) peaks at a = 0.625."""
    result = train_tiny(OneStep, limits={"square": "0.04/step"}, prices=0.8, **AUTO).result
    assert result["penalized_return"] == approx(0.625 - 0.8 * (0.625**2 - 0.04), rel=0.03)
    assert result["constraints"]["square"]["verdict"] == "not met"


def test_auto_keeps_a_useful_policy_when_a_hard_limit_cannot_be_met():
    """Doing nothing comes nearest to the limit, and earns nothing."""
    result = train_tiny(Cliff, limits={"effort": "-1/episode"}, **AUTO).result
    assert result["constraints"]["effort"]["verdict"] == "not met"
    assert result["return"]["mean"] > 1
