import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from leeway.maths import multipliers
from leeway.maths.categorical import Support, _scatter, _weigh, project
from leeway.maths.intervals import bootstrap_mean, exact_binomial
from leeway.maths.moments import Moments
from leeway.maths.returns import n_step_sums
from leeway.training import compilation


def test_the_projection_for_a_gpu_equals_the_one_for_a_cpu():
    position, probabilities = np.random.default_rng(0).uniform(0, [[6], [1]], (2, 20))
    position[:3] = 0, 3, 6
    assert_allclose(*(way(7, jnp.array(position), jnp.array(probabilities)) for way in (_weigh, _scatter)), atol=1e-5)


def test_projection_of_a_worked_example():
    atoms = jnp.array([-1.0, 0, 1])
    assert_allclose(project(0.5 + atoms, jnp.array([0.2, 0.5, 0.3]), atoms), [0.1, 0.35, 0.55], atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_projection_equals_the_triangle_kernel(seed):
    rng = np.random.default_rng(seed)
    atoms, probabilities = np.linspace(-5, 5, 11), rng.dirichlet(np.ones(11))
    values = np.concatenate([rng.uniform(-8, 8, 8), [-5, 2, 5]])  # Some are clipped and some land on atoms.
    kernel = np.maximum(0, 1 - np.abs(values.clip(-5, 5)[:, None] - atoms))
    assert_allclose(project(*map(jnp.array, (values, probabilities, atoms))), probabilities @ kernel, atol=1e-5)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-100, 1), (49, 50), (-0.02, -0.01), (3, 3), (0, 0)])
def test_the_support_covers_every_return_and_little_else(low, high):
    support = Support(jnp.zeros(()), jnp.ones(())).follow(jnp.array([low, high], float), jnp.full(2, 0.99), 0)
    atoms = support.atoms(51)
    assert atoms[0] < 100 * low <= 100 * high < atoms[-1]
    assert atoms[-1] - atoms[0] <= 105 * (high - low) + 0.3 * abs(high) + 1e-9
    assert (np.diff(atoms) > 0).all()


def test_a_terminal_penalty_is_not_stretched_over_the_horizon():
    support = Support(jnp.zeros(()), jnp.ones(())).follow(jnp.array([-100, 0.5]), jnp.array([0, 0.99]), 0)
    assert_allclose(support, [-100, 50], rtol=1e-4)


@pytest.mark.parametrize("seed", range(30))
def test_n_step_sums_equal_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    signals, (terminated, truncated, invalid) = rng.normal(size=(5, 2)), rng.random((3, 5)) < 0.15
    invalid[0] = False
    total, discount = np.zeros(2), 1.0
    for step in range(5):
        if invalid[step]:
            break
        total, discount, last = (total + discount * signals[step], discount * 0.9 * (not terminated[step]), step)
        if terminated[step] or truncated[step]:
            break
    found = n_step_sums(*map(jnp.array, (signals, terminated, truncated, ~invalid)), 0.9)
    assert_allclose(np.hstack(found), [*total, discount, last], atol=1e-6)


def test_moments_equal_numpys_far_from_zero():
    rows = np.random.default_rng(0).normal([1000, 0], [0.5, 1e-3], (800, 2))
    moments = Moments.empty(2)
    for chunk in np.split(rows, 50):
        moments = jax.jit(Moments.add)(moments, chunk)
    assert_allclose(moments.mean, rows.mean(0), rtol=1e-5)
    assert_allclose(moments.variance, rows.var(0), rtol=1e-2)


def values_under(rule, excesses, **signal):
    state, values = rule.init(len(excesses[0])), []
    for excess in excesses:
        state = rule.update(state, multipliers.Signal(jnp.array(excess), **signal))
        values.append(state.value)
    return np.array(values)


def test_the_gradient_rule_rises_with_a_violation_and_stops_at_zero_and_its_cap():
    values = values_under(multipliers.gradient(0.1), [[0.3, -0.3]] * 4, cap=0.1)
    assert_allclose(values, [[0.03, 0], [0.06, 0], [0.09, 0], [0.1, 0]], atol=1e-7)


def test_compiled_sums_are_right_where_xla_has_got_them_wrong():
    # github.com/jax-ml/jax/issues/39103
    rows = np.arange(32_769, dtype=np.float32)[:, None] * np.float32([1, 0, 0])
    assert compilation.jit(jax.vmap(lambda row: jnp.sum((jnp.eye(3) @ row) ** 2)))(rows)[-1] == 2**30


def test_pid_on_a_worked_example():
    rule = multipliers.pid(1, 0.1, 0.5, smoothing=0, delay=1)
    assert_allclose(values_under(rule, [[0.3], [0.5], [-0.1]])[:, 0], [0.33, 0.68, 0], atol=1e-6)


def test_pid_with_only_an_integral_is_the_gradient_rule():
    excesses = np.random.default_rng(0).normal(size=(30, 2))
    assert_allclose(
        values_under(multipliers.pid(0, 0.1, 0, 0.9, 5), excesses), values_under(multipliers.gradient(0.1), excesses)
    )


def test_the_bootstrap_agrees_with_students_interval_on_normal_data():
    samples = np.random.default_rng(0).normal(5, 2, 400)
    assert_allclose(
        bootstrap_mean(samples)[1:], stats.t.interval(0.95, 399, samples.mean(), stats.sem(samples)), atol=0.015
    )


@pytest.mark.parametrize("events", [0, 1, 17, 50])
def test_the_exact_interval_is_scipys(events):
    assert_allclose(exact_binomial(events, 50)[1:], stats.binomtest(events, 50).proportion_ci(method="exact"))


def test_the_exact_interval_after_no_events():
    assert_allclose(exact_binomial(0, 20), [0, 0, 1 - 0.025 ** (1 / 20)])
