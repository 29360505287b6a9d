import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from jax.flatten_util import ravel_pytree
from numpy.testing import assert_allclose, assert_array_equal

from leeway.agents import d4pg, replay
from leeway.agents.lagrangian import Lagrangian
from leeway.agents.networks import clipped
from leeway.agents.replay import Batch
from leeway.core.settings import Settings
from leeway.core.transition import Outcome, Transition
from leeway.maths import multipliers
from leeway.maths.multipliers import Signal

SMALL = Settings.of(actor_layers="8,8", critic_layers="8,8", atoms=11, learning_rate=0.02)


@pytest.fixture(autouse=True)
def double_precision():
    with jax.enable_x64():
        yield


def random_batch(rng, size=16, costs=2):
    return Batch(
        observation=rng.normal(size=(size, 3)),
        action=rng.uniform(-1, 1, (size, 2)),
        reward=rng.random(size),
        cost=rng.random((size, costs)),
        discount=rng.choice([0, 0.5], size),
        next_observation=rng.normal(size=(size, 3)),
    )


def warmed_up(agent, rng):
    """Adam's first step is nearly a sign function, which would hide the path through the critic."""
    weights = jax.tree.map(lambda leaf: jnp.array(leaf, float), agent.learner.draw_weights(rng, 3, 2))
    state, update = agent.init(weights, 2), jax.jit(agent.update)
    state = state._replace(learner=agent.learner.fit_support(state.learner, random_batch(rng), jnp.ones(2)))
    for _ in range(10):
        state, _ = update(state, random_batch(rng), random_batch(rng), Signal(jnp.array([0.3, 0.2])))
    return state


def meta_gradient_of(agent, state, *inputs):
    """With plain descent at rate 1, alpha_lambda moves by minus the gradient."""
    updated, _ = jax.jit(agent.update)(state, *inputs)
    return state.multipliers.log_rate - updated.multipliers.log_rate, updated


class LinearCritic:
    """Q = theta . observation on terminal steps, trained by plain descent on the squared error."""

    rate = 0.1

    def init(self, weights):
        return weights

    def update(self, theta, batch, lam):
        return theta - self.rate * jax.grad(lambda new: self.squared_td_error(theta, new, batch, lam))(theta), ()

    def squared_td_error(self, before, after, batch, lam):
        return jnp.mean((d4pg.penalised(batch, lam) - batch.observation @ after) ** 2)


def linear_metal(theta, lam, training, validation, excess):
    agent = Lagrangian(LinearCritic(), multipliers.gradient(0.1), optax.sgd(1.0))
    state = agent.init(jnp.array(theta), 1)
    state = state._replace(multipliers=state.multipliers._replace(value=jnp.array([lam])))
    return meta_gradient_of(agent, state, training, validation, Signal(jnp.array([excess])))


def test_metal_on_a_worked_example():
    sample = Batch(np.ones((1, 1)), None, np.array([2.0]), np.ones((1, 1)), None, None)
    gradient, state = linear_metal([1.0], 0.5, sample, sample, 0.2)
    assert_allclose([gradient, state.multipliers.value, state.learner], [[-0.012288], [0.52], [1.096]])


@pytest.mark.parametrize(("seed", "excess"), [(0, 0.4), (1, -0.7), (2, -9.0)])
def test_metal_equals_the_closed_form(seed, excess):
    rng = np.random.default_rng(seed)
    theta, train, held = rng.normal(size=3), random_batch(rng, costs=1), random_batch(rng, 5, costs=1)
    lam = max(0, 0.5 + 0.1 * excess)
    errors = train.reward - lam * train.cost[:, 0] - train.observation @ theta
    new_theta = theta + 0.2 * (errors[:, None] * train.observation).mean(0)
    pull = (train.cost * train.observation).mean(0)
    held_errors = held.reward - lam * held.cost[:, 0] - held.observation @ new_theta
    expected = -2 * 0.1 * excess * (lam > 0) * np.mean(held_errors * (held.cost[:, 0] - 0.2 * held.observation @ pull))
    assert_allclose(linear_metal(theta, 0.5, train, held, excess)[0], [expected], atol=1e-12)


def test_metal_on_d4pg_equals_finite_differences_and_needs_the_path_through_the_critic():
    rng, learner, rule = np.random.default_rng(0), d4pg.D4PG(SMALL), multipliers.gradient(0.1)
    agent = Lagrangian(learner, rule, optax.sgd(1.0))
    state = warmed_up(agent, rng)
    inputs = training, validation, signal = random_batch(rng), random_batch(rng), Signal(jnp.array([0.4, -0.3]))
    gradient, updated = meta_gradient_of(agent, state, *inputs)

    @jax.jit
    def outer_losses(shift):
        lam = state.multipliers.value + 0.1 * jnp.exp(state.multipliers.log_rate + shift) * signal.excess
        critics = learner.update(state.learner, training, lam)[0], updated.learner
        return jnp.array([learner.squared_td_error(state.learner, after, validation, lam) for after in critics])

    whole, direct_only = np.transpose([(outer_losses(h) - outer_losses(-h)) / 2e-5 for h in 1e-5 * np.eye(2)])
    assert_allclose(gradient, whole, rtol=1e-6)
    assert (np.abs(direct_only / whole - 1) > 1e-3).all()


def test_metal_with_a_meta_rate_of_zero_is_rc_d4pg():
    learner, rule = d4pg.D4PG(SMALL), multipliers.gradient(0.1)
    metal, plain = (
        warmed_up(Lagrangian(learner, rule, meta), np.random.default_rng(0)) for meta in (optax.adam(0.0), None)
    )
    assert_allclose(ravel_pytree(metal[:2])[0], ravel_pytree(plain[:2])[0], atol=1e-10)


def test_the_actors_gradient_is_that_of_the_critics_value(monkeypatch):
    rng = np.random.default_rng(0)
    state = warmed_up(Lagrangian(d4pg.D4PG(SMALL), multipliers.fixed(0.5)), rng).learner
    span = float(np.ptp(state.critic.atoms))
    monkeypatch.setattr(d4pg, "_NOMINAL_VALUE_SPAN", span)  # Leaves dQ/da as it is, and here under the clip.
    observation, (weights, rebuild) = jnp.array(rng.normal(size=(6, 3))), ravel_pytree(state.actor)
    gradient = ravel_pytree(jax.grad(d4pg.actor_loss)(state.actor, state.critic, observation))[0]

    def loss(flat):
        return -float(state.critic.value(observation, jnp.tanh(rebuild(flat)(observation))).mean()) / 2

    for direction in 1e-6 * rng.normal(size=(3, len(weights))):
        assert float(2 * gradient @ direction) == pytest.approx(
            loss(weights + direction) - loss(weights - direction), rel=1e-5
        )


def test_hard_target_copies_come_once_a_period():
    rng = np.random.default_rng(0)
    learner = d4pg.D4PG(SMALL.changed(target_rate=1, target_period=11))
    state = warmed_up(Lagrangian(learner, multipliers.fixed(0.0)), rng).learner
    first = learner.draw_weights(np.random.default_rng(0), 3, 2)[0]
    assert_array_equal(ravel_pytree(state.target_actor)[0], ravel_pytree(first)[0])
    state, _ = jax.jit(learner.update)(state, random_batch(rng), jnp.zeros(2))
    assert_array_equal(ravel_pytree(state.target_actor)[0], ravel_pytree(state.actor)[0])


def test_clipping_is_optaxs_and_can_be_differentiated_at_a_gradient_of_zero():
    def change(gradient):
        optimiser = clipped(optax.identity(), 2.0)
        return optimiser.update(gradient, optimiser.init(gradient))[0]

    for gradient in jnp.array([[0.3, -0.4], [30.0, -40.0]]):
        assert_allclose(change(gradient), optax.clip_by_global_norm(2.0).update(gradient, ())[0], rtol=1e-6)
    assert_array_equal(jax.jacrev(change)(jnp.zeros(2)), np.eye(2))


def test_replay_keeps_episodes_apart_and_drops_steps_that_did_not_happen():
    def step(time, ending=""):
        number = np.full((1, 1), float(time))
        flags = [np.array([flag]) for flag in (ending == "terminated", ending == "truncated", ending != "diverged")]
        reward = np.array([np.nan if ending == "diverged" else 1.0])
        return Transition(
            number, -number, Outcome(number + 0.5, reward, 10 * reward[None], number, *flags), 100 * reward
        )

    store = replay.init(8, 2, step(0))
    for time, ending in enumerate(["", "terminated", "", "truncated", "", "diverged", "", ""]):
        store = replay.add(store, step(time, ending), discount=0.5)

    assert store.size == 6
    assert_array_equal(
        np.column_stack(replay.sample(store, jnp.arange(6))),
        [  # observation, action, reward, cost, discount, next observation
            [0, 0, 1.5, 15, 0, 1.5],
            [1, -1, 1, 10, 0, 1.5],
            [2, -2, 1.5, 15, 0.25, 3.5],
            [3, -3, 1, 10, 0.5, 3.5],
            [4, -4, 1, 10, 0.5, 4.5],
            [6, -6, 1.5, 15, 0.25, 7.5],
        ],
    )
    assert_array_equal(replay.sample(store, jnp.arange(2), bonus_weight=0.5).reward, [1.5 + 75, 1 + 50])
    for time in range(8, 12):
        store = replay.add(store, step(time), discount=0.5)
    assert sorted(replay.sample(store, jnp.arange(8)).observation[:, 0]) == [2, 3, 4, 6, 7, 8, 9, 10]
