"""The loop that every replay learner trains in."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from leeway.agents import off_policy, stochastic
from leeway.core.limits import Limit
from leeway.core.policy import Policy
from leeway.core.settings import Settings
from leeway.core.transition import Outcome, Transition
from leeway.envs.batched import Envs
from leeway.training import compilation, presets
from leeway.training.episodes import Episodes
from leeway.training.history import History
from leeway.training.loop import Gauges, Loop
from leeway.training.sizes import replay_capacity

_QUIET_EVERY = 4
_USUAL_NOISE = 0.3
_actor_outputs = compilation.jit(off_policy.actor_outputs)


class _Learning(NamedTuple):
    device: off_policy.State
    pending: Transition


class ReplayLoop(Loop):
    def __init__(self, envs: Envs, limits: Sequence[Limit], settings: Settings) -> None:
        super().__init__(envs, limits, settings)
        spaces, count = envs.spaces, envs.count
        self.cycle, self._quiet = settings.n_step + 2, np.arange(count) % _QUIET_EVERY == 0
        self._feedback = self._steering.feedback(self.ledger)
        nothing = Outcome.blank(self._observation, len(limits)).for_device()
        self._pending = Transition(self._observation, np.zeros((count, spaces.action_width), np.float32), nothing)

        self.algorithm = presets.off_policy(settings)
        weights = self.algorithm.learner.draw_weights(self._weights_rng, spaces.width, spaces.action_width)
        capacity = replay_capacity(settings, spaces.transition_width(len(limits)), count)
        init = compilation.jit(self.algorithm.init, static_argnames="capacity")
        self.state = init(weights, self._pending, capacity=capacity)
        self._draws_shape = int(count / settings.steps_per_update) + 1, self.algorithm.draws_per_update
        self._learn = compilation.jit(self.algorithm.learn, donate_argnums=0)
        self.history = History.empty(self.policy().actor)

    def policy(self) -> Policy:
        network, moments = jax.tree.map(np.array, (self.state.agent.learner.actor, self.state.moments))
        return Policy(off_policy.actor_of(network, moments, self.envs.spaces.action_width), self.envs.spaces)

    def _act_and_learn(self) -> None:
        observation, action = self._observation, self._choose_actions()
        before = self.steps - int(self._pending.outcome.valid.sum())
        updates = np.int32(self._updates_due(self.steps) - self._updates_due(before))
        # NumPy draws these several times faster than JAX does on a CPU.
        draws = self.rng.integers(2**31, size=self._draws_shape, dtype=np.int32)
        # This returns at once, so given a second core, learning from the last step overlaps this one.
        self.state = self._learn(self.state, self._pending, self._feedback, draws, updates)
        outcome = self._step(self.envs.spaces.to_actions(action))
        self._pending = Transition(observation, action.astype(np.float32), outcome)

    def _choose_actions(self) -> np.ndarray:
        outputs = np.asarray(_actor_outputs(self.state.agent.learner.actor, self.state.moments, self._observation))
        self._check_finite(outputs)
        action, noise = np.tanh(outputs[:, : self.envs.spaces.action_width]), self.settings.noise
        if self.steps < self.settings.warmup_steps:
            explored = self.rng.uniform(-1, 1, action.shape)
        elif self.algorithm.learner.learns_noise:
            explored = np.tanh(self.rng.normal(*stochastic.split(outputs)))
        else:
            explored = self.rng.normal(action, _USUAL_NOISE if noise is None else noise).clip(-1, 1)
        return np.where(self._quiet[:, None], action, explored)

    def _updates_due(self, steps: int) -> int:
        return int(max(0, steps - self.settings.warmup_steps) / self.settings.steps_per_update)

    def _record(self, episodes: Episodes, copies: np.ndarray) -> None:
        self.ledger = self.ledger.add(episodes, self._quiet[copies], self.settings.recent_episodes)
        self._feedback = self._steering.feedback(self.ledger)

    def _gauges(self) -> Gauges:
        agent = self.state.agent
        multipliers, support, diagnostics = jax.tree.map(
            np.array, (agent.multipliers, agent.learner.critic.support, self.state.diagnostics)
        )
        step_sizes = self.algorithm.agent.rule.step_size(multipliers, self._feedback.signal)
        figures = {**diagnostics._asdict(), "value_low": support.low, "value_high": support.high}
        return Gauges(multipliers.value, step_sizes, figures)

    def _learning(self) -> _Learning:
        stored = self.state.replay
        filled: Any = np.asarray(stored.rows)[: int(stored.size)]
        return _Learning(self.state._replace(replay=stored._replace(rows=filled)), self._pending)

    def _restore_learning(self, learning: _Learning, same_episodes: bool) -> None:
        saved = learning.device.replay
        rows: Any = np.zeros(self.state.replay.rows.shape, np.float32)
        rows[: len(saved.rows)] = saved.rows
        self.state = jax.tree.map(jnp.array, learning.device._replace(replay=saved._replace(rows=rows)))
        self._feedback = self._steering.feedback(self.ledger)
        if same_episodes:
            self._pending = learning.pending
