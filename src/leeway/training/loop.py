"""What the replay loop and the rollout loop share: stepping the copies, and keeping account of their episodes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from leeway.core.errors import RunError
from leeway.core.limits import Limit
from leeway.core.policy import Policy
from leeway.core.settings import Settings
from leeway.core.transition import Outcome
from leeway.envs.batched import Envs
from leeway.training import compilation
from leeway.training.episodes import Episodes, Tally, Totals
from leeway.training.history import History
from leeway.training.ledger import Ledger
from leeway.training.seeds import Stream
from leeway.training.sizes import learner_threads
from leeway.training.steering import Steering


class Snapshot(NamedTuple):
    """All the arrays that training changes."""

    learning: Any
    observation: np.ndarray
    totals: Totals
    cut_at: np.ndarray
    ledger: Ledger
    history: History


class Gauges(NamedTuple):
    """The learner's part of a row of metrics."""

    multipliers: np.ndarray
    step_sizes: np.ndarray
    diagnostics: dict[str, Any]  # "critic_loss" is one.


class Loop(ABC):
    state: Any
    history: History
    cycle: int  # After this many calls of `advance`, past any warm-up, it has learned at least once.

    def __init__(self, envs: Envs, limits: Sequence[Limit], settings: Settings) -> None:
        compilation.prepare(learner_threads(settings, envs.spaces))
        self.envs, self.limits = envs, limits
        self.settings = settings.sized(envs.spaces.action_width, accelerated=jax.default_backend() != "cpu")
        self.steps, count = 0, envs.count
        self.rng = np.random.default_rng(Stream.EXPLORATION.of(settings.seed))
        self._weights_rng = np.random.default_rng(Stream.WEIGHTS.of(settings.seed))
        self.ledger, self._steering = Ledger.empty(len(limits)), Steering(limits, settings)
        self._observation = envs.reset(np.ones(count, bool)).astype(np.float32)
        self._tally = Tally(limits, count)
        # First episodes are cut at staggered lengths, so that the copies do not all end together.
        self._cut_at = np.arange(count) * (envs.episode_steps or 0) // count
        self._cut_at[self._cut_at == 0] = -1

    @abstractmethod
    def policy(self) -> Policy: ...

    @abstractmethod
    def _act_and_learn(self) -> None: ...

    @abstractmethod
    def _record(self, episodes: Episodes, copies: np.ndarray) -> None:
        """Put whole `episodes`, which these `copies` played, in the ledger."""

    @abstractmethod
    def _gauges(self) -> Gauges: ...

    @abstractmethod
    def _learning(self) -> Any:
        """The rest of a snapshot."""

    @abstractmethod
    def _restore_learning(self, learning: Any, same_episodes: bool) -> None: ...

    def advance(self) -> None:
        """Step every copy once."""
        self._act_and_learn()
        if self.history.wants(self.steps):
            self.history = self.history.add(self.steps, self.policy().actor)

    @property
    def device(self) -> str:
        return str(self.state.moments.mean.device.device_kind)

    def metrics(self) -> dict[str, Any]:
        """Episode figures are None until an episode of their kind has ended."""
        gauges, names = self._gauges(), [limit.name for limit in self.limits]
        if not np.isfinite(gauges.diagnostics["critic_loss"]):
            raise self._not_finite("critic's loss")
        if not all(np.isfinite(array).all() for array in jax.tree.leaves(self.policy().actor)):
            raise self._not_finite("actor")
        return {
            "episodes": int(self.ledger.finished),
            **_episode_means(self.ledger.quiet, names, prefix=""),
            **_columns("lambda", names, np.asarray(gauges.multipliers).tolist()),
            **_columns("step_size", names, np.asarray(gauges.step_sizes).tolist()),
            **_episode_means(self.ledger.noisy, names, prefix="exploring_"),
            **{name: float(value) for name, value in gauges.diagnostics.items()},
        }

    def snapshot(self) -> Snapshot:
        return Snapshot(
            self._learning(), self._observation, self._tally.totals, self._cut_at, self.ledger, self.history
        )

    def restore(self, snapshot: Snapshot, steps: int, envs: dict[str, np.ndarray]) -> None:
        """With nothing saved of the environments, new episodes start."""
        self.steps, self.ledger, self.history = steps, snapshot.ledger, snapshot.history
        self._restore_learning(snapshot.learning, same_episodes=bool(envs))
        if envs:
            self.envs.restore(envs)
            _, self._observation, self._tally.totals, self._cut_at, *_ = snapshot
        else:
            self.envs.seed(Stream.TRAINING_EPISODES.of(self.settings.seed, steps).generate_state(self.envs.count))
            self._observation = self.envs.reset(np.ones(self.envs.count, bool)).astype(np.float32)

    def _step(self, actions: np.ndarray) -> Outcome:
        """Also starts new episodes where they ended."""
        outcome = self.envs.step(actions)
        self.steps += int(outcome.valid.sum())
        self._tally.add(outcome)
        ended = outcome.terminated | outcome.truncated
        over = ended | self._is_cut()
        self._observation = outcome.observation.astype(np.float32)
        if over.any():
            episodes, whole = self._tally.finish(over, outcome), ended & outcome.valid
            if whole.any():
                self._record(episodes.select(whole[over]), whole)
            self._cut_at[over] = -1
            self._observation[over] = self.envs.reset(over)
        return outcome._replace(truncated=over)

    def _is_cut(self) -> np.ndarray:
        """The copies whose episodes stop here, though they have not ended."""
        return self._tally.totals.lengths == self._cut_at

    def _check_finite(self, outputs: np.ndarray) -> None:
        if not np.isfinite(outputs).all():
            self.metrics()  # It names the cause, if the loss shows it.
            raise self._not_finite("action")

    def _not_finite(self, what: str) -> RunError:
        return RunError(
            f"The {what} became NaN or infinite by step {self.steps:,}. Lower --learning-rate, or look for "
            "observations, rewards or costs too large for float32."
        )


def _columns(kind: str, names: Sequence[str], values: Sequence[Any]) -> dict[str, Any]:
    return {f"{kind}_{name}": value for name, value in zip(names, values, strict=True)}


def _episode_means(episodes: Episodes, names: Sequence[str], prefix: str) -> dict[str, float | None]:
    figures = np.column_stack([episodes.returns, episodes.costs])
    mean_return, *costs = figures.mean(0).tolist() if len(figures) else [None] * figures.shape[1]
    return {f"{prefix}return": mean_return, **_columns(f"{prefix}cost", names, costs)}
