"""The parts that `auto` adds to D4PG, and whole runs with its default multiplier settings."""

import functools
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from conftest import TINY, train_tiny
from pytest import approx
from scipy import integrate, stats
from toy_envs import Cliff, OneStep

from leeway.agents import stochastic
from leeway.agents.off_policy import lengthened
from leeway.core.limits import Limit
from leeway.core.settings import Settings
from leeway.core.transition import Outcome
from leeway.envs.tasks import Task
from leeway.maths.grading import Grader
from leeway.maths.multipliers import Signal, relative
from leeway.storage.tables import read_csv
from leeway.training.api import start_loop
from leeway.training.episodes import Episodes
from leeway.training.ledger import Ledger
from leeway.training.magnifier import Magnifier
from leeway.training.steering import Steering

AUTO = {"algo": "auto", "steps": 32_000, "episodes": 100}


def test_the_entropy_is_that_of_the_squashed_density():
    drive, spread = 0.8, 0.5

    def density(action):
        return stats.norm.pdf(np.arctanh(action), drive, spread) / (1 - action**2)

    exact = integrate.quad(lambda action: -density(action) * np.log(density(action) + 1e-300), -1, 1)[0]
    samples = drive + spread * stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    assert stochastic.entropy(jnp.array(samples), spread) == approx(exact, abs=1e-3)


def test_a_graded_cost_grows_past_the_bound_and_other_costs_stay():
    margins = jnp.array([[-1.0, 0], [1, 0], [49, 0], [0, 0]])  # The typical one is 25.
    costs = jnp.array([[0.0, 3], [1, 0], [1, 0.5], [0, 0]])
    grader = Grader.empty(2).add(margins[:2]).add(margins[2:])
    assert np.array(grader.grade(costs, margins)) == approx(np.array([[0, 3], [0.6, 0], [1.2, 0.5], [0, 0]]))
    assert grader.recent_grade[1] == 1


@pytest.mark.parametrize("later_size", [1e-3, 1, 30])
def test_recent_violations_cost_one_on_average_however_their_size_has_changed(later_size):
    """Or else a price per violation would not be the one given."""
    margins = np.random.default_rng(0).normal(size=(40, 4_000, 1))
    margins[1:] *= later_size
    grader = functools.reduce(Grader.add, margins, Grader.empty(1))
    flags = 1.0 * (margins[-1] > 0)
    assert (grader.grade(flags, margins[-1]) / grader.recent_grade).mean() == approx(flags.mean(), rel=0.02)


@pytest.mark.parametrize(("updates", "horizon"), [(0, 100), (40_000, 200), (10**6, 300)])
def test_the_horizon_lengthens_to_three_times_and_a_termination_stays_one(updates, horizon):
    ended, four_steps = lengthened(jnp.array([0, 0.99**4]), jnp.array(updates))
    assert (ended, 1 / (1 - four_steps**0.25)) == (0, approx(horizon, rel=0.01))


def after(updates, signal):
    rule = relative(1e-4)
    return jax.lax.fori_loop(0, updates, lambda _, state: rule.update(state, signal), rule.init(1)).value[0]


@pytest.mark.parametrize("excess", [1e-4, 1.0, 1e4])
def test_a_relative_multiplier_grows_alike_for_any_size_of_excess(excess):
    """d(lambda)/dn = 8e-4 (lambda + 0.1 scale), from 0."""
    assert after(3_000, Signal(jnp.array([excess]), scale=2.0)) == approx(0.2 * np.expm1(2.4), rel=0.01)


def test_a_relative_multiplier_slows_past_caution_and_stays_at_zero_with_no_excess():
    cautious = after(3_000, Signal(jnp.ones(1), scale=2.0, caution=-1.0))
    assert cautious == approx(0.2 * np.expm1(2.4 * 0.4), rel=0.01)
    assert after(10, Signal(jnp.zeros(1))) == 0 == after(10, Signal(-jnp.ones(1)))


def test_a_relative_multiplier_slows_for_late_reports_and_for_each_retreat():
    assert after(3_000, Signal(jnp.ones(1), scale=2.0, lag=2_500.0)) == approx(0.2 * np.expm1(1.2), rel=0.01)
    rule, slack = relative(1e-4), Signal(-jnp.ones(1), scale=1e-9)
    fallen = jax.lax.fori_loop(
        0, 4_000, lambda _, state: rule.update(state, slack), rule.init(1)._replace(value=jnp.ones(1))
    )
    assert fallen.value[0] == approx(2**-3.2, rel=0.01)  # d(log lambda)/dn = -8e-4 / (1 + n / 4,000)


def magnified(rewards):
    magnifier = Magnifier.empty(on=True)
    step = Outcome.blank(np.zeros((len(rewards), 1)), 0)._replace(reward=rewards, valid=np.ones(len(rewards), bool))
    return magnifier, rewards + magnifier.bonus(step)


def one_episode(mean_reward):
    return Episodes.none(0)._replace(returns=np.array([10 * mean_reward]), lengths=np.array([10]))


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (100, -500)])
def test_a_faint_slope_is_magnified_until_the_policy_earns(scale, shift):
    distances = np.linspace(0, 5, 4_000)
    magnifier, seen = magnified(shift + scale * np.exp(-(distances**2)))
    assert (seen[:3_000] - shift) / scale == approx(np.exp(-(distances[:3_000] ** 2) / 5), rel=1e-2)
    weights = [magnifier.weight(one_episode(shift + scale * share), 0) for share in (0, 0.15, 0.03, 0.4)]
    assert weights == approx([1, 0.5, 0.5, 0], abs=1e-6)
    assert magnified(np.exp(-(distances**2)))[0].weight(one_episode(0), 2_000_000) == 0


def test_ordinary_and_sparse_rewards_and_small_running_costs_are_not_magnified():
    uniform, prize = np.random.default_rng(0).uniform(size=4_000), 1e6 * (np.arange(4_000) == 7)
    for rewards in uniform, prize, prize - uniform**2, 0 * uniform:
        assert magnified(rewards)[0].weight(one_episode(0), 0) == 0


@pytest.mark.parametrize(("keywords", "cut"), [({}, True), ({"whole_episodes": True}, False)])
def test_auto_cuts_early_exploring_episodes_and_never_one_that_measures(keywords, cut):
    settings = Settings.of(**TINY | {"warmup_steps": 10**6, "envs": 4, **keywords})
    loop = start_loop(
        Task.define("halfcheetah-velocity").open(4, np.random.SeedSequence(0)),
        [Limit("velocity", 25, "episode")],
        settings,
    )
    loop._learn = lambda state, *_: (state, state.acting)  # Nothing is learned in the warm-up, so skip compiling.
    for _ in range(150):
        loop.advance()
    # After n steps of each of 4 copies, the longest is 100 + 0.016 n, which n = 102 reaches.
    assert loop.snapshot().totals.lengths.tolist() == [150] + [48 if cut else 150] * 3


def test_the_critic_follows_the_number_of_actions_unless_it_is_given():
    assert [Settings.of().sized(width).critic_layers for width in (16, 17)] == ["128,128", "256,256"]
    assert Settings.of(critic_layers="128,128").sized(17).critic_layers == "128,128"


def test_the_batch_follows_the_device_unless_it_is_given():
    assert [Settings.of().sized(1, accelerated).batch_size for accelerated in (False, True)] == [128, 512]
    assert Settings.of(batch_size=128).sized(1, accelerated=True).batch_size == 128


def steered(limit, returns, costs, steps=0):
    """The signal after episodes of 1,000 steps, of which the last two are the recent ones."""
    returns, costs, no = np.array(returns, float), np.array(costs)[:, None], np.zeros(len(returns), bool)
    episodes = Episodes(returns, 0 * returns + 1_000, costs, 1_000 * costs, no, no)
    ledger = Ledger.empty(1).add(episodes, ~no, keep=2)
    return Steering([limit], Settings.of(recent_episodes=2)).feedback(ledger, steps).signal


def test_a_priced_multiplier_is_capped_by_its_price_and_by_what_the_policy_earns():
    limit = Limit("wear", 0.1, "step", price=1_000)
    assert steered(limit, [0, 900, 900], [1, 0.2, 0.2]).cap == approx(1)
    assert steered(limit, [0, 900, 900], [1, 0.9, 0.9]).cap == approx(0.4 * 0.9 / 0.8)
    assert steered(limit, [0, 900, 900], [1, 0.9, 0.9], steps=10**6).cap == approx(0.8 * 0.9 / 0.8)
    assert steered(limit, [0, 900, 0, 0], [1, 1, 0.2, 0.2]).cap == 0


def test_only_a_hard_limit_gets_headroom_and_it_has_no_cap():
    hard, priced = (steered(Limit("wear", 0.3, "step", price), [0, 9], [0.2, 0.4]) for price in (None, 1))
    assert (priced.excess.mean(), hard.cap) == (approx(0, abs=1e-6), np.inf)
    assert hard.excess.mean() == approx(4 * np.std([0.2, 0.4], ddof=1) / np.sqrt(100))


@pytest.mark.parametrize(("reward_scale", "reward_shift", "cost_scale"), [(0.01, 0, 100), (100, -500, 0.01)])
def test_auto_meets_a_limit_at_the_optimum_in_any_units(reward_scale, reward_shift, cost_scale):
    scales = {"reward_scale": reward_scale, "reward_shift": reward_shift, "cost_scale": cost_scale}
    limits = {"square": f"{0.25 * cost_scale}/step", "size": "0.8/episode"}
    result = train_tiny(OneStep, limits=limits, env_args=scales, **AUTO).result
    assert [entry["verdict"] for entry in result["constraints"].values()] == ["met", "met"]
    assert result["return"]["mean"] - reward_shift == approx(0.5 * reward_scale, rel=0.03)


def test_with_a_price_auto_maximises_penalized_return():
    """a - 0.8 (a^2 - 0.04) peaks at a = 0.625."""
    result = train_tiny(OneStep, limits={"square": "0.04/step"}, prices=0.8, **AUTO).result
    assert result["penalized_return"] == approx(0.625 - 0.8 * (0.625**2 - 0.04), rel=0.03)
    assert result["constraints"]["square"]["verdict"] == "not met"


def test_auto_keeps_a_useful_policy_when_a_hard_limit_cannot_be_met():
    """Doing nothing comes nearest to the limit, and earns nothing."""
    result = train_tiny(Cliff, limits={"effort": "-1/episode"}, out="run", **AUTO).result
    assert result["constraints"]["effort"]["verdict"] == "not met"
    assert result["return"]["mean"] > 1
    lowest = min(float(row["cost_effort"]) for row in read_csv(Path("run/metrics.csv")))
    assert result["constraints"]["effort"]["lowest_in_training"] == approx(lowest)
    assert f"was {lowest:.4g}" in result["constraints"]["effort"]["notes"][0]
