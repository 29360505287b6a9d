"""Fresh episodes of the policy that ships."""

import os
from contextlib import closing

import numpy as np

from leeway.core.errors import InputError
from leeway.core.policy import Policy
from leeway.envs.tasks import Task
from leeway.training.episodes import Episodes, Tally
from leeway.training.seeds import Stream

MAX_EPISODE_STEPS = 100_000
_BUILT_IN_COPIES, _USER_COPIES = 128, 16


def run_episodes(task: Task, policy: Policy, episodes: int, seed: int) -> Episodes:
    count = _copies(episodes, _BUILT_IN_COPIES if task.is_built_in else _USER_COPIES)
    with closing(task.open(count, Stream.EVALUATION_EPISODES.of(seed), threads=usable_cores())) as envs:
        if envs.spaces.to_record() != policy.spaces.to_record():
            raise InputError(
                f"The spaces of {task.problem.task} are not those that the policy was trained on: it has "
                f"{envs.spaces.observations} and {envs.spaces.actions}. Use the same shapes and action range."
            )
        # Each copy owes a fixed number. Taking the first to finish would favour short episodes.
        owed = np.bincount(np.arange(episodes) % count)
        tally, finished = Tally(task.problem.limits, count), []
        observation = envs.reset(np.ones(count, bool))
        while owed.any():
            outcome = envs.step(policy.act_on_rows(observation))
            tally.add(outcome)
            observation, ended = outcome.observation, outcome.terminated | outcome.truncated
            if ended.any():
                finished.append(tally.finish(ended, outcome).select(owed[ended] > 0))
                owed[ended] = np.maximum(owed[ended] - 1, 0)
                observation[ended] = envs.reset(ended)
            if envs.episode_steps is None and tally.totals.lengths.max() >= MAX_EPISODE_STEPS:
                raise InputError(
                    f"An episode ran for {MAX_EPISODE_STEPS:,} steps without ending. "
                    "Set a length with --max-episode-steps."
                )
        return Episodes.joined(finished)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _copies(episodes: int, most: int) -> int:
    """As few as finish in the fewest rounds, since a copy that is done still has to step."""
    rounds = -(-episodes // most)
    return -(-episodes // rounds)
