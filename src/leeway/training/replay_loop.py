"""The loop that every replay learner trains in."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from leeway.agents import off_policy, stochastic
from leeway.core.limits import Limit
from leeway.core.network import Actor
from leeway.core.policy import Policy
from leeway.core.settings import Settings
from leeway.core.transition import Outcome, Transition
from leeway.envs.batched import Envs
from leeway.training import compilation, presets
from leeway.training.block import Block
from leeway.training.episodes import Episodes
from leeway.training.history import History
from leeway.training.loop import Gauges, Loop
from leeway.training.magnifier import Magnifier
from leeway.training.sizes import replay_capacity

# Of a learned noise, for each copy in turn. Those with none measure the policy, whatever the algorithm.
_NOISE_SHARES = 0.0, 0.3, 1.0, 1.0
_USUAL_NOISE = 0.3
_FIRST_LENGTH, _LENGTH_GROWTH = 100, 0.004  # Of an exploring episode, and for each step of training.


class _Learning(NamedTuple):
    device: off_policy.State
    block: Block
    actor: Actor
    magnifier: Magnifier


def _on_host(arrays: Any) -> Any:
    """Copies, since the learner reuses its arrays."""
    return jax.tree.map(np.array, jax.copy_to_host_async(arrays))


class ReplayLoop(Loop):
    def __init__(self, envs: Envs, limits: Sequence[Limit], settings: Settings) -> None:
        super().__init__(envs, limits, settings)
        spaces, count = envs.spaces, envs.count
        self.cycle, self._noise_shares = settings.n_step + 2 * settings.learn_every, np.resize(_NOISE_SHARES, count)
        self._quiet = self._noise_shares == 0
        nothing = Outcome.blank(self._observation, len(limits)).for_device()
        still = np.zeros((count, spaces.action_width), np.float32)
        example = Transition(self._observation, still, nothing, bonus=nothing.reward)
        self._block = Block.empty(example, settings.learn_every)
        self._magnifier = Magnifier.empty(on=settings.algo == "auto" and not settings.plain_rewards)
        # With no time limit on record it may be a vector environment, which cannot be reset at will.
        cuts = settings.algo == "auto" and not settings.whole_episodes and envs.episode_steps is not None
        self._cuttable = ~self._quiet & cuts

        self.algorithm = presets.off_policy(self.settings)
        weights = self.algorithm.learner.draw_weights(self._weights_rng, spaces.width, spaces.action_width)
        capacity = replay_capacity(settings, spaces.transition_width(len(limits)), count)
        init = compilation.jit(self.algorithm.init, static_argnames="capacity")
        self.state = init(weights, example, capacity=capacity)
        self._burst = math.ceil(settings.learn_every * count / settings.steps_per_update)  # Updates in a call.
        self._learn = compilation.jit(self.algorithm.learn, donate_argnums=0)
        self._step_size = compilation.jit(self.algorithm.agent.rule.step_size)
        self._acting = _on_host(self.state.acting)
        self._actor = self._latest_actor()
        self.history = History.empty(self.policy().actor)

    def policy(self) -> Policy:
        actor, spaces = self._latest_actor(), self.envs.spaces
        return Policy(actor._replace(network=actor.network.first_outputs(spaces.action_width)), spaces)

    def _latest_actor(self) -> Actor:
        """With any outputs that set its noise. This waits for the learner."""
        moments, network = _on_host(self._acting)
        return Actor(moments.scaler, network)

    def _act_and_learn(self) -> None:
        observation, action = self._observation, self._choose_actions()
        outcome = self._step(self.envs.spaces.to_actions(action))
        if self._block.add(Transition(observation, action, outcome, self._magnifier.bonus(outcome))):
            steps = jax.tree.map(np.copy, self._block.steps)
            due = self._bursts_by(self.steps) > self._bursts_by(self.steps - int(steps.outcome.valid.sum()))
            # NumPy draws these several times faster than JAX does on a CPU.
            draws = self.rng.integers(2**31, size=(self._burst, self.algorithm.draws_per_update), dtype=np.int32)
            # The next block is played with the weights from before this one. So a second core or a GPU
            # learns while the copies step, and the result is the same without.
            self.state, acting = self._learn(self.state, steps, self._feedback(), draws, np.bool_(due))
            self._actor, self._acting = self._latest_actor(), acting

    def _feedback(self) -> off_policy.Feedback:
        weight = self._magnifier.weight(self.ledger.quiet, self.steps)
        return self._steering.feedback(self.ledger, self.steps)._replace(bonus_weight=np.float32(weight))

    def _is_cut(self) -> np.ndarray:
        """A poor policy spends most of a long episode stuck, and learns to live there."""
        too_long = self._tally.totals.lengths >= _FIRST_LENGTH + _LENGTH_GROWTH * self.steps
        return super()._is_cut() | (too_long & self._cuttable)

    def _choose_actions(self) -> np.ndarray:
        outputs = self._actor(self._observation)
        self._check_finite(outputs)
        action, noise = np.tanh(outputs[:, : self.envs.spaces.action_width]), self.settings.noise
        if self.steps < self.settings.warmup_steps:
            explored = self.rng.uniform(-1, 1, action.shape)
        elif self.algorithm.learner.learns_noise:
            drive, spread = stochastic.split(outputs)
            explored = np.tanh(self.rng.normal(drive, spread * self._noise_shares[:, None]))
        else:
            explored = self.rng.normal(action, _USUAL_NOISE if noise is None else noise).clip(-1, 1)
        return np.where(self._quiet[:, None], action, explored)

    def _bursts_by(self, steps: int) -> int:
        return int(max(0, steps - self.settings.warmup_steps) / (self.settings.steps_per_update * self._burst))

    def _record(self, episodes: Episodes, copies: np.ndarray) -> None:
        self.ledger = self.ledger.add(episodes, self._quiet[copies], self.settings.recent_episodes)

    def _gauges(self) -> Gauges:
        agent = self.state.agent
        multipliers, support, diagnostics = _on_host(
            (agent.multipliers, agent.learner.critic.support, self.state.diagnostics)
        )
        step_sizes = self._step_size(multipliers, self._feedback().signal)
        figures = {**diagnostics._asdict(), "value_low": support.low, "value_high": support.high}
        return Gauges(multipliers.value, step_sizes, figures)

    def _learning(self) -> _Learning:
        stored = self.state.replay
        filled: Any = np.asarray(stored.rows)[: int(stored.size)]
        return _Learning(
            self.state._replace(replay=stored._replace(rows=filled)), self._block, self._actor, self._magnifier
        )

    def _restore_learning(self, learning: _Learning, same_episodes: bool) -> None:
        saved = learning.device.replay
        rows: Any = np.zeros(self.state.replay.rows.shape, np.float32)
        rows[: len(saved.rows)] = saved.rows
        self.state = jax.tree.map(jnp.array, learning.device._replace(replay=saved._replace(rows=rows)))
        self._acting = learning.device.acting
        self._actor, self._magnifier = learning.actor, learning.magnifier
        if same_episodes:
            self._block = learning.block
