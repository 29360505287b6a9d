"""Drives a loop to its step budget while keeping its run folder up to date."""

import time
import warnings
from contextlib import suppress
from dataclasses import replace

from leeway.core.errors import RunError
from leeway.core.machine import one_blas_thread
from leeway.core.progress import Callback, Progress
from leeway.envs.tasks import Task
from leeway.storage.policy_file import Origin, write_policy
from leeway.storage.run_folder import RunFolder
from leeway.training import checkpoint
from leeway.training.interrupts import deferred_signals
from leeway.training.loop import Loop
from leeway.training.selection import Candidate, Contest, select, selection_steps

_CHECKPOINT_SECONDS = 30.0
_CHECKPOINT_SHARE = 0.01


class Session:
    def __init__(self, loop: Loop, folder: RunFolder, started: float) -> None:
        self.loop, self.folder = loop, folder
        self._started = started  # Moved so that `seconds` takes in earlier sittings and leaves out callbacks.
        self._rows, self._lowest_costs = 0, dict[str, float]()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    def restore(self) -> None:
        """Go on from the folder's checkpoint, or from the start if it has none yet."""
        if self.folder.checkpoint.exists():
            record, exact = checkpoint.restore(self.folder.checkpoint, self.loop)
            self._started -= record["seconds"]
            self._rows, self._lowest_costs = record["rows"], record["lowest_costs"]
            if not exact:
                warnings.warn(
                    "This resume is not exact: the environment's state could not be saved, so the episodes "
                    "in progress start afresh. All that was learned is kept.",
                    stacklevel=2,
                )
        self.folder.keep_metrics(self._rows)

    def run(self, callback: Callback | None) -> None:
        loop, total = self.loop, self.loop.settings.steps
        save_at = self.seconds + _CHECKPOINT_SECONDS
        while True:  # It goes round again only if the program's own signal handler lets it live.
            with deferred_signals() as signals, one_blas_thread():
                while loop.steps < total and not signals:
                    self._advance(callback)
                    if self.seconds >= save_at and loop.steps < total:
                        began = self.seconds
                        self._save()
                        save_at = self.seconds + max(_CHECKPOINT_SECONDS, (self.seconds - began) / _CHECKPOINT_SHARE)
                self._save()
            if loop.steps >= total:
                return

    def ship_best(self, task: Task, verdict_episodes: int) -> None:
        loop, history = self.loop, self.loop.history
        first = (1 - loop.settings.select_from) * loop.steps
        latest = loop.policy()
        candidates = [
            Candidate(steps, replace(latest, actor=history.actor(index)))
            for index, steps in enumerate(history.steps.tolist())
            if first <= steps < loop.steps
        ]
        lengths = loop.ledger.quiet.lengths
        if candidates and len(lengths):
            candidates.append(Candidate(loop.steps, latest))
            contest = Contest(loop.limits, loop.ledger.natural_prices(loop.limits), verdict_episodes, lengths.max())
            affordable = selection_steps(loop.settings) / lengths.mean()
            self._save_policy(*select(task, candidates, contest, affordable, loop.settings.seed))

    def _advance(self, callback: Callback | None) -> None:
        loop, settings = self.loop, self.loop.settings
        before, between_steps = loop.steps, False
        try:
            loop.advance()
            between_steps = True
            if loop.steps // settings.log_every > before // settings.log_every or loop.steps >= settings.steps:
                self._log(callback)
        except Exception:
            with suppress(RunError):  # If the learner or the disk is at fault, the last checkpoint stands.
                self._save(with_envs=between_steps)
            raise

    def _log(self, callback: Callback | None) -> None:
        loop = self.loop
        metrics = loop.metrics()
        row = {"steps": loop.steps, "seconds": round(self.seconds, 3), **metrics}
        self.folder.append_metrics(row)
        self._rows += 1
        for name in (limit.name for limit in loop.limits):
            if (cost := metrics[f"cost_{name}"]) is not None:
                self._lowest_costs[name] = min(cost, self._lowest_costs.get(name, cost))
        if callback:
            paused = time.perf_counter()
            try:
                callback(Progress(self.folder.path, loop.steps, loop.settings.steps, row, loop.policy()))
            finally:
                self._started += time.perf_counter() - paused

    def _save(self, with_envs: bool = True) -> None:
        self.loop.metrics()  # It raises before a broken learner can replace a sound checkpoint.
        record = {"seconds": self.seconds, "rows": self._rows, "lowest_costs": self._lowest_costs}
        checkpoint.save(self.folder.checkpoint, self.loop, record, with_envs)
        self._save_policy(Candidate(self.loop.steps, self.loop.policy()), steps_spent=0)

    def _save_policy(self, chosen: Candidate, steps_spent: int) -> None:
        loop, metrics = self.loop, self.loop.metrics()
        multipliers = {limit.name: metrics[f"lambda_{limit.name}"] for limit in loop.limits}
        origin = Origin(loop.steps, self.seconds, multipliers, self._lowest_costs, chosen.steps, steps_spent)
        write_policy(self.folder.policy, chosen.policy, origin)
