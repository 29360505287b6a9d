"""The loop that every replay learner trains in."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from leeway.agents import off_policy, stochastic
from leeway.core.errors import RunError
from leeway.core.limits import Limit
from leeway.core.policy import Policy
from leeway.core.settings import Settings
from leeway.core.transition import Outcome, Transition
from leeway.envs.batched import Envs
from leeway.training import compilation, presets
from leeway.training.episodes import Episodes, Tally, Totals
from leeway.training.history import History
from leeway.training.ledger import Ledger
from leeway.training.seeds import Stream
from leeway.training.sizes import replay_capacity
from leeway.training.steering import Steering

_QUIET_EVERY = 4
_USUAL_NOISE = 0.3
_actor_outputs = jax.jit(off_policy.actor_outputs)


class Snapshot(NamedTuple):
    """All the arrays that training changes."""

    device: off_policy.State
    pending: Transition
    observation: np.ndarray
    totals: Totals
    cut_at: np.ndarray
    ledger: Ledger
    history: History


class ReplayLoop:
    def __init__(self, envs: Envs, limits: Sequence[Limit], settings: Settings) -> None:
        compilation.use_cache()
        self.envs, self.limits, self.settings = envs, limits, settings
        self.steps = 0
        self.rng = np.random.default_rng(Stream.EXPLORATION.of(settings.seed))
        self.ledger, self._steering = Ledger.empty(len(limits)), Steering(limits, settings)
        self._quiet = np.arange(envs.count) % _QUIET_EVERY == 0
        self._feedback = self._steering.feedback(self.ledger)

        count, width = envs.count, envs.spaces.action_width
        self._observation = envs.reset(np.ones(count, bool)).astype(np.float32)
        self._tally = Tally(limits, count)
        # First episodes are cut at staggered lengths, so that the copies do not all end together.
        self._cut_at = np.arange(count) * (envs.episode_steps or 0) // count
        self._cut_at[self._cut_at == 0] = -1
        nothing = Outcome.blank(self._observation, len(limits))
        self._pending = _for_device(self._observation, np.zeros((count, width)), nothing)

        self.algorithm = presets.build(settings)
        spaces = envs.spaces
        weights_rng = np.random.default_rng(Stream.WEIGHTS.of(settings.seed))
        weights = self.algorithm.learner.draw_weights(weights_rng, spaces.width, spaces.action_width)
        capacity = replay_capacity(settings, spaces.transition_width(len(limits)), count)
        init = jax.jit(self.algorithm.init, static_argnames="capacity")
        self.state = init(weights, self._pending, capacity=capacity)
        self._draws_shape = int(envs.count / settings.steps_per_update) + 1, self.algorithm.draws_per_update
        self._learn = jax.jit(self.algorithm.learn, donate_argnums=0, compiler_options=compilation.OPTIONS)
        self.history = History.empty(self.policy().actor)

    def advance(self) -> None:
        """Step every copy once."""
        action = self._choose_actions()
        before = self.steps - int(self._pending.outcome.valid.sum())
        updates = np.int32(self._updates_due(self.steps) - self._updates_due(before))
        # NumPy draws these several times faster than JAX does on a CPU.
        draws = self.rng.integers(2**31, size=self._draws_shape, dtype=np.int32)
        # This returns at once, so given a second core, learning from the last step overlaps this one.
        self.state = self._learn(self.state, self._pending, self._feedback, draws, updates)

        outcome = self.envs.step(self.envs.spaces.to_actions(action))
        self.steps += int(outcome.valid.sum())
        self._tally.add(outcome)
        ended = outcome.terminated | outcome.truncated
        over = ended | (self._tally.totals.lengths == self._cut_at)
        self._pending = _for_device(self._observation, action, outcome._replace(truncated=over))
        self._observation = outcome.observation.astype(np.float32)
        if over.any():
            self._record(self._tally.finish(over, outcome), self._quiet[over], (ended & outcome.valid)[over])
            self._cut_at[over] = -1
            self._observation[over] = self.envs.reset(over)
        if self.history.wants(self.steps):
            self.history = self.history.add(self.steps, self.policy().actor)

    @property
    def device(self) -> str:
        return str(self.state.moments.mean.device.device_kind)

    def policy(self) -> Policy:
        network, moments = jax.tree.map(np.array, (self.state.agent.learner.actor, self.state.moments))
        return Policy(off_policy.actor_of(network, moments, self.envs.spaces.action_width), self.envs.spaces)

    def metrics(self) -> dict[str, Any]:
        """Episode figures are None until an episode of their kind has ended."""
        agent, names = self.state.agent, [limit.name for limit in self.limits]
        multipliers, support, diagnostics = jax.tree.map(
            np.array, (agent.multipliers, agent.learner.critic.support, self.state.diagnostics)
        )
        if not np.isfinite(diagnostics.critic_loss):
            raise _not_finite("critic's loss", self.steps)
        if not all(np.isfinite(array).all() for array in jax.tree.leaves(self.policy().actor)):
            raise _not_finite("actor", self.steps)
        step_sizes = self.algorithm.agent.rule.step_size(multipliers, self._feedback.signal)
        return {
            "episodes": int(self.ledger.finished),
            **_episode_means(self.ledger.quiet, names, prefix=""),
            **_columns("lambda", names, multipliers.value.tolist()),
            **_columns("step_size", names, step_sizes.tolist()),
            **_episode_means(self.ledger.noisy, names, prefix="exploring_"),
            "critic_loss": float(diagnostics.critic_loss),
            "value_low": float(support.low),
            "value_high": float(support.high),
            "clipped_mass": float(diagnostics.clipped_mass),
        }

    def snapshot(self) -> Snapshot:
        stored = self.state.replay
        filled: Any = np.asarray(stored.rows)[: int(stored.size)]
        device = self.state._replace(replay=stored._replace(rows=filled))
        return Snapshot(
            device, self._pending, self._observation, self._tally.totals, self._cut_at, self.ledger, self.history
        )

    def restore(self, snapshot: Snapshot, steps: int, envs: dict[str, np.ndarray]) -> None:
        """With nothing saved of the environments, new episodes start."""
        saved = snapshot.device.replay
        rows: Any = np.zeros(self.state.replay.rows.shape, np.float32)
        rows[: len(saved.rows)] = saved.rows
        self.state = jax.tree.map(jnp.array, snapshot.device._replace(replay=saved._replace(rows=rows)))
        self.steps, self.ledger, self.history = steps, snapshot.ledger, snapshot.history
        self._feedback = self._steering.feedback(self.ledger)
        if envs:
            self.envs.restore(envs)
            _, self._pending, self._observation, self._tally.totals, self._cut_at, *_ = snapshot
        else:
            self.envs.seed(Stream.TRAINING_EPISODES.of(self.settings.seed, steps).generate_state(self.envs.count))
            self._observation = self.envs.reset(np.ones(self.envs.count, bool)).astype(np.float32)

    def _choose_actions(self) -> np.ndarray:
        outputs = np.asarray(_actor_outputs(self.state.agent.learner.actor, self.state.moments, self._observation))
        action = np.tanh(outputs[:, : self.envs.spaces.action_width])
        if not np.isfinite(action).all():
            self.metrics()  # It names the cause, if the loss shows it.
            raise _not_finite("action", self.steps)
        if self.steps < self.settings.warmup_steps:
            explored = self.rng.uniform(-1, 1, action.shape)
        elif self.algorithm.learner.learns_noise:
            explored = np.tanh(self.rng.normal(*stochastic.split(outputs)))
        else:
            explored = self.rng.normal(
                action, _USUAL_NOISE if self.settings.noise is None else self.settings.noise
            ).clip(-1, 1)
        return np.where(self._quiet[:, None], action, explored)

    def _updates_due(self, steps: int) -> int:
        return int(max(0, steps - self.settings.warmup_steps) / self.settings.steps_per_update)

    def _record(self, episodes: Episodes, quiet: np.ndarray, whole: np.ndarray) -> None:
        if whole.any():
            self.ledger = self.ledger.add(episodes.select(whole), quiet[whole], self.settings.recent_episodes)
            self._feedback = self._steering.feedback(self.ledger)


def _for_device(observation: np.ndarray, action: np.ndarray, outcome: Outcome) -> Transition:
    fields = (field if field.dtype == bool else field.astype(np.float32) for field in outcome)
    return Transition(observation, action.astype(np.float32), Outcome(*fields))


def _columns(kind: str, names: Sequence[str], values: Sequence[Any]) -> dict[str, Any]:
    return {f"{kind}_{name}": value for name, value in zip(names, values, strict=True)}


def _episode_means(episodes: Episodes, names: Sequence[str], prefix: str) -> dict[str, float | None]:
    figures = np.column_stack([episodes.returns, episodes.costs])
    mean_return, *costs = figures.mean(0).tolist() if len(figures) else [None] * figures.shape[1]
    return {f"{prefix}return": mean_return, **_columns(f"{prefix}cost", names, costs)}


def _not_finite(what: str, steps: int) -> RunError:
    return RunError(
        f"The {what} became NaN or infinite by step {steps:,}. Lower --learning-rate, or look for "
        "observations, rewards or costs too large for float32."
    )
