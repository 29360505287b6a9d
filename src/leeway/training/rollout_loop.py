"""The loop that every rollout learner trains in. It gathers each rollout on the host, and learns on the device."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from leeway.agents import on_policy
from leeway.agents.experience import Diagnostics
from leeway.core.limits import Limit
from leeway.core.machine import keep_freed_memory
from leeway.core.network import Actor
from leeway.core.policy import Policy
from leeway.core.settings import Settings
from leeway.core.transition import Outcome
from leeway.envs.batched import Envs
from leeway.maths.multipliers import Signal
from leeway.training import compilation, presets
from leeway.training.block import Block
from leeway.training.episodes import Episodes
from leeway.training.history import History
from leeway.training.loop import Gauges, Loop


class _Learning(NamedTuple):
    device: on_policy.State
    diagnostics: Diagnostics
    block: Block
    fresh_episodes: np.ndarray  # Those that ended in the block so far.


class RolloutLoop(Loop):
    def __init__(self, envs: Envs, limits: Sequence[Limit], settings: Settings) -> None:
        if envs.spaces.image:
            keep_freed_memory()
        super().__init__(envs, limits, settings)
        self.cycle, self._size = settings.unroll, settings.unroll * envs.count
        self._fresh_episodes = 0
        # Convolutions are worth a call to the device at every step. A small perceptron is quicker in NumPy.
        self._on_device = compilation.jit(Actor.__call__) if envs.spaces.image else None
        outputs = np.zeros((envs.count, envs.spaces.action_width), np.float32)
        step = on_policy.Rollout(
            self._observation, outputs, outputs, Outcome.blank(self._observation, len(limits)).for_device()
        )
        self._block = Block.empty(step, settings.unroll)

        self.algorithm = presets.on_policy(self.settings, limits, self._size, sees_images=bool(envs.spaces.image))
        weights = self.algorithm.learner.draw_weights(
            self._weights_rng, envs.spaces, self.algorithm.signals(len(limits))
        )
        self._take(compilation.jit(self.algorithm.init)(weights, self._block.steps))
        self._learn = compilation.jit(self.algorithm.learn)
        shapes = self._learn.eval_shape(self.state, self._block.steps, self._signal(), self._order())
        self._diagnostics: dict[str, Any] = dict.fromkeys(shapes[1], np.zeros((), np.float32))
        self.history = History.empty(self.policy().actor)

    def policy(self) -> Policy:
        return Policy(jax.tree.map(np.asarray, self.state.actors[-1]), self.envs.spaces, stochastic=True)

    def _act_and_learn(self) -> None:
        observation, outputs = self._observation, self._outputs()
        self._check_finite(outputs)
        draw = self._actor.with_noise(outputs, self.rng)
        outcome = self._step(self.envs.spaces.from_outputs(draw))
        if self._block.add(on_policy.Rollout(observation, outputs, draw, outcome)):
            state, self._diagnostics = self._learn(self.state, self._block.steps, self._signal(), self._order())
            self._take(state)  # This waits, so the rollout's arrays are free to be filled again.
            self._fresh_episodes = 0

    def _outputs(self) -> np.ndarray:
        if self._on_device is None:
            return self._actor(self._observation)
        return np.asarray(self._on_device(self.state.actors[0], self._observation))

    def _take(self, state: on_policy.State) -> None:
        self.state = jax.block_until_ready(state)
        self._actor: Actor = jax.tree.map(np.asarray, state.actors[0])

    def _signal(self) -> Signal:
        multipliers = np.asarray(self.state.multipliers.value, float)
        return self._steering.rollout_signal(
            self.ledger, self.steps, multipliers, per_step=not self.algorithm.prices_costs
        )

    def _order(self) -> np.ndarray:
        """A row for each minibatch."""
        width = self._size // max(self._size // self.settings.batch_size, 1)
        passes = [self.rng.permutation(self._size)[: self._size // width * width] for _ in range(self.settings.epochs)]
        return np.reshape(passes, (-1, width)).astype(np.int32)

    def _record(self, episodes: Episodes, copies: np.ndarray) -> None:
        """Every episode is the policy's own, and all that end in a rollout count."""
        self._fresh_episodes += len(episodes.returns)
        keep = max(self.settings.recent_episodes, self._fresh_episodes)
        self.ledger = self.ledger.add(episodes, copies[copies], keep)

    def _gauges(self) -> Gauges:
        multipliers = jax.tree.map(np.asarray, self.state.multipliers)
        return Gauges(multipliers.value, self.algorithm.rule.step_size(multipliers, self._signal()), self._diagnostics)

    def _learning(self) -> _Learning:
        return _Learning(self.state, self._diagnostics, self._block, np.array(self._fresh_episodes))

    def _restore_learning(self, learning: _Learning, same_episodes: bool) -> None:
        self._take(jax.tree.map(jnp.array, learning.device))
        self._diagnostics = learning.diagnostics
        if same_episodes:
            self._block, self._fresh_episodes = learning.block, int(learning.fresh_episodes)
