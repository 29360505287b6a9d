"""The arithmetic of the rollout learners, against answers found another way."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from numpy.testing import assert_allclose
from pytest import approx
from scipy import optimize, special, stats

from leeway.agents import cpo
from leeway.agents.experience import Experience
from leeway.agents.impala import Impala
from leeway.agents.self_tuning import MetaImpala, Stac
from leeway.core.limits import Limit
from leeway.core.network import Actor
from leeway.core.settings import Settings
from leeway.core.spaces import Spaces
from leeway.maths.distributions import Categorical, Gaussian
from leeway.maths.returns import v_trace
from leeway.maths.trust_region import blend
from leeway.training import presets
from leeway.training.episodes import Episodes
from leeway.training.ledger import Ledger
from leeway.training.steering import Steering


@pytest.mark.parametrize(("clipping", "first"), [(1, 3.565), (0.5, 4.8475), (0, 6.13)])
def test_leaky_v_trace_on_a_worked_example(clipping, first):
    values = np.array([1.0, 2, 3])
    targets = values[:2] + v_trace(1 + 0.9 * values[1:] - values[:2], 0.9, 1, jnp.array([2, 0.5]), clipping)
    assert targets.tolist() == approx([first, 2.85])


@pytest.mark.parametrize("seed", range(3))
def test_advantages_are_lambda_returns_that_stay_within_an_episode(seed):
    rng, shape, discount, trace = np.random.default_rng(seed), (30, 1), 0.9, 0.7
    rewards, values, following = rng.normal(size=(3, *shape, 1))
    terminated, truncated, invalid = rng.random((3, *shape)) < 0.12
    ended = terminated | truncated | invalid
    following[:-1] = np.where(ended[:-1, :, None], following[:-1], values[1:])

    def lambda_return(time):
        last = ended[time] or time == len(rewards) - 1 or invalid[time + 1]
        onward = following[time] if last else (1 - trace) * following[time] + trace * lambda_return(time + 1)
        return rewards[time] + discount * (not terminated[time]) * onward

    expected = [0 * values[time] if invalid[time] else lambda_return(time) - values[time] for time in range(30)]
    steps = Experience(None, None, None, rewards, None, terminated, ended, ~invalid)
    assert_allclose(steps.advantages(values, following, discount, trace), expected, atol=1e-5)


def test_next_values_are_those_of_the_next_observations():
    rng = np.random.default_rng(0)
    observation, following = rng.normal(size=(2, 40, 3, 2))
    terminated, truncated = rng.random((2, 40, 3)) < 0.1
    ended = terminated | truncated
    following[:-1] = np.where(ended[:-1, :, None], following[:-1], observation[1:])
    steps = Experience(observation, None, None, None, following, terminated, ended, None)
    found = steps.next_values(jnp.sin(observation), jnp.sin)
    assert_allclose(found[~terminated], np.sin(following)[~terminated], atol=1e-6)


@pytest.mark.parametrize(("size", "limit"), [(1, "0.01/chance"), (50, "0.5/episode")])
def test_a_rare_cost_at_its_limit_leaves_the_multiplier_still_on_average(size, limit):
    steering, episodes = Steering([Limit.parse("rare", limit)], Settings.of(algo="rcpo-a2c")), np.arange(16)

    def push(ledger):
        signal = steering.rollout_signal(ledger, 0, np.zeros(1), per_step=False)
        return float(signal.excess[0] * signal.scale[0])

    def after(ledger, costly):
        costs = size * (episodes < costly)[:, None].astype(float)
        return ledger.add(Episodes(episodes, episodes, costs, costs, episodes, episodes), episodes >= 0, keep=16)

    pushes = np.array([push(after(after(Ledger.empty(1), 1), costly)) for costly in range(17)])
    assert stats.binom(16, 0.01).pmf(range(17)) @ pushes == approx(0, abs=0.001 * abs(pushes[0]))
    assert stats.binom(16, 0.02).pmf(range(17)) @ pushes == approx(-pushes[0], rel=0.01)


def test_v_trace_is_at_rest_on_the_value_of_the_clipped_policy():
    rng, discount = np.random.default_rng(0), 0.8
    moves, rewards = rng.dirichlet(np.ones(3), (3, 2)), rng.normal(size=(3, 2))
    behaviour, target = np.array([0.85, 0.15]), np.array([0.1, 0.9])
    states, actions = np.zeros((9, 20_000), int), rng.choice(2, (8, 20_000), p=behaviour)
    for time, action in enumerate(actions):
        states[time + 1] = (moves[states[time], action].cumsum(-1) < rng.random((20_000, 1))).sum(-1)

    def drift(policy):
        values = np.linalg.solve(np.eye(3) - discount * np.einsum("a,sat->st", policy, moves), rewards @ policy)
        errors = rewards[states[:-1], actions] + discount * values[states[1:]] - values[states[:-1]]
        return abs(v_trace(errors, discount, 1, (target / behaviour)[actions])[0].mean())

    assert drift(np.array([0.1, 0.15]) / 0.25) < 0.005 < 0.02 < drift(target)


def test_distributions_agree_with_scipy_and_with_the_actors_noise():
    rng = np.random.default_rng(0)
    ours, theirs, log_spread = rng.normal(size=(3, 4))
    draws = Actor(None, None).with_noise(np.tile(ours, (50_000, 1)), rng)
    chances = special.softmax(ours)
    assert np.bincount(draws.argmax(1)) / 50_000 == approx(chances, abs=0.01)
    assert Categorical(ours).log_probability(draws[0]) == approx(np.log(chances[draws[0].argmax()]))
    assert Categorical(ours).entropy() == approx(stats.entropy(chances))
    assert Categorical(ours).divergence(Categorical(theirs)) == approx(stats.entropy(chances, special.softmax(theirs)))

    draws = Actor(None, None, log_spread).with_noise(np.tile(ours, (200_000, 1)), rng)
    first, second = stats.norm(ours, np.exp(log_spread)), stats.norm(theirs, 1.5)
    gaussian = Gaussian(ours, log_spread)
    assert gaussian.log_probability(draws[0]) == approx(first.logpdf(draws[0]).sum())
    assert gaussian.entropy() == approx(first.entropy().mean())
    sampled = (first.logpdf(draws) - second.logpdf(draws)).sum(1).mean()
    assert gaussian.divergence(Gaussian(theirs, np.log(1.5))) == approx(sampled, rel=0.02)


def cpo_step(gradients, curvature, excess, radius):
    directions = np.linalg.solve(curvature, gradients.T).T
    return blend(gradients @ directions.T, np.array(excess, float), radius) @ directions


@pytest.mark.parametrize(("excess", "step"), [(-1, [0.7071, 0.7071]), (0, [0, 1]), (0.6, [-0.6, 0.8]), (2, [-1, 0])])
def test_cpos_step_on_a_worked_example(excess, step):
    assert cpo_step(np.array([[1.0, 1], [1, 0]]), np.eye(2), [excess], 0.5) == approx(step, abs=1e-4)


@pytest.mark.parametrize(
    ("gradients", "excess", "step"),
    [
        ([[1, 0]], [], [1, 0]),
        ([[1, 0], [0, 0]], [3], [1, 0]),  # A cost that the policy cannot change.
        ([[1, 0], [2, 0]], [1], [-0.5, 0]),  # A cost that is the reward.
        ([[0, 0], [2, 0]], [1], [-0.5, 0]),
        ([[0, 0], [0, 0]], [0], [0, 0]),
    ],
)
def test_cpos_step_stays_finite_in_degenerate_cases(gradients, excess, step):
    assert cpo_step(np.array(gradients, float), np.eye(2), excess, 0.5) == approx(step, abs=1e-3)


@pytest.mark.parametrize("limits", [1, 3])
def test_cpos_step_equals_scipys_in_every_case(limits):
    rng, cases = np.random.default_rng(limits), set()
    for _ in range(60):
        gradients, root, excess = rng.normal(size=(1 + limits, 6)), rng.normal(size=(6, 6)), rng.normal(-0.3, 1, limits)
        curvature = root @ root.T + np.eye(6)

        def size(x, curvature=curvature):
            return x @ curvature @ x / 2

        within = optimize.LinearConstraint(gradients[1:], ub=-excess)
        nearest = optimize.minimize(size, np.zeros(6), method="SLSQP", constraints=within, tol=1e-12).x
        if size(nearest) > 0.2:
            case, expected = "recovery", nearest * np.sqrt(0.2 / size(nearest))
        else:
            constraints = [within, optimize.NonlinearConstraint(size, -np.inf, 0.2)]
            expected = optimize.minimize(np.dot, nearest, -gradients[0], "SLSQP", constraints=constraints, tol=1e-12).x
            case = "bound" if (gradients[1:] @ expected + excess).max() > -1e-6 else "free"
        cases.add(case)
        assert cpo_step(gradients, curvature, excess, 0.2) == approx(expected, abs=1e-3)
    assert cases == {"recovery", "bound", "free"}


def test_cpo_finds_that_step_by_conjugate_gradients_and_backtracks_to_the_real_kl():
    rng = np.random.default_rng(0)
    gradients, root, start = rng.normal(size=(3, 4)), rng.normal(size=(4, 4)), jnp.zeros(4)
    curvature, excess = root @ root.T, jnp.array([0.05, -0.5])

    def measure(x, stiffness=1):
        return gradients @ x, stiffness * x @ curvature @ x / 2

    step = cpo.proposal(measure, measure, start, excess, 0.05)
    assert_allclose(step, cpo_step(gradients, curvature + 0.1 * np.eye(4), excess, 0.05), atol=1e-3)
    stiffness = 0.05 / measure(step)[1] / 0.6**2
    assert cpo.line_search(lambda x: measure(x, stiffness), start, step, excess, 0.05) == approx(0.8**3)
    assert cpo.line_search(measure, start, -step, excess, 0.05) == 0


def random_steps(rng, spaces):
    shape = 6, 5
    observation, following = rng.normal(size=(2, *shape, spaces.width))
    draw, terminated = rng.normal(size=(*shape, spaces.action_width)), rng.random(shape) < 0.1
    behaviour = rng.normal(-1 if spaces.discrete else -3, 0.6, shape)
    signals = rng.normal(size=(*shape, 1))
    return Experience(observation, draw, behaviour, signals, following, terminated, terminated, np.ones(shape, bool))


def warmed_up(learner, spaces, rng):
    weights = jax.tree.map(lambda array: array.astype(float), learner.draw_weights(rng, spaces, 1))
    state, update = learner.init(weights, random_steps(rng, spaces)), jax.jit(learner.update)
    for _ in range(4):
        state = update(state, random_steps(rng, spaces), None, None)[0]
    return state


SMALL = {"actor_layers": "6,5", "learning_rate": 0.02, "discount": 0.9, "trace": 0.8}
CHOICES, LEVERS = (Spaces(Box(-1, 1, (3,)), actions) for actions in (Discrete(3), Box(-1, 1, (2,))))


@pytest.mark.parametrize(
    ("learner", "spaces"),
    [
        (MetaImpala(Settings.of(algo="meta-impala", **SMALL)), CHOICES),
        (Stac(Settings.of(algo="stacx", **SMALL), heads=3), LEVERS),
    ],
    ids=["meta-impala", "stacx"],
)
def test_every_meta_gradient_equals_finite_differences(learner, spaces):
    with jax.enable_x64():
        rng = np.random.default_rng(0)
        state, training, validation = warmed_up(learner, spaces, rng), *(random_steps(rng, spaces) for _ in range(2))
        logits, unflatten = jax.flatten_util.ravel_pytree(state.tuning.logits)
        updated = jax.jit(lambda flat: learner.inner_update(state, unflatten(flat), training)[0])
        outer = jax.jit(lambda after, frozen: learner.outer_loss(state, after, validation, frozen))
        frozen, nudges = updated(logits), 1e-4 * np.eye(len(logits))
        differences = [(outer(updated(logits + h), frozen) - outer(updated(logits - h), frozen)) / 2e-4 for h in nudges]

        # Adam's first moment shows the gradient that `tune` used.
        before, after = (
            each.tuning.optimiser[0].mu for each in (state, jax.jit(learner.tune)(state, training, validation)[0])
        )
        used = jax.flatten_util.ravel_pytree(jax.tree.map(lambda old, new: (new - 0.9 * old) / 0.1, before, after))[0]
        assert_allclose(used, differences, rtol=1e-4, atol=1e-11)
        # An auxiliary head's Gaussian entropy depends on no shared weight, so two of STACX's 18 have no effect.
        assert np.count_nonzero(used) == (2 if isinstance(learner, MetaImpala) else 16)


def test_stac_with_its_hyperparameters_pinned_makes_impalas_update():
    rng, settings = np.random.default_rng(0), Settings.of(algo="stac", **SMALL)
    plain, tuned, steps = Impala(settings), Stac(settings), random_steps(rng, CHOICES)
    weights = plain.draw_weights(rng, CHOICES, 1)
    ours = jax.jit(tuned.update)(tuned.init(weights, steps), steps, None, None)[0]
    hyperparameters = plain.hyperparameters(())._replace(
        clipping=0.99, value_weight=0.25 * 0.99, policy_weight=0.99, entropy_weight=0.01 * 0.99
    )
    theirs = jax.jit(plain.descend)(plain.init(weights, steps), steps, hyperparameters)[0]
    for pair in zip(*(jax.tree.leaves(state.weights) for state in (ours, theirs)), strict=True):
        assert_allclose(*pair, atol=1e-4)


@pytest.mark.parametrize(
    ("prices", "settings", "sees_images", "algo"),
    [
        ([None, None], {}, False, "cpo"),
        ([None, 0.0], {}, False, "pid-ppo"),
        ([None], {"max_multiplier": 1}, False, "pid-ppo"),
        ([None], {"multiplier_rule": "gradient"}, False, "rcpo-ppo"),
        ([None], {}, True, "pid-ppo"),
        ([], {}, False, "pid-ppo"),
    ],
)
def test_auto_is_cpo_unless_it_needs_a_multiplier(prices, settings, sees_images, algo):
    def parts(algo):
        limits = [Limit("cost", 1, "step", price) for price in prices]
        built = presets.on_policy(Settings.of(algo=algo, **settings), limits, 2_048, sees_images)
        return type(built.learner), built.prices_costs, jax.tree.structure(built.rule.init(len(limits)))

    assert parts("auto") == parts(algo)
