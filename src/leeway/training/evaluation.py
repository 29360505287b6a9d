"""Playing whole episodes with a fixed policy."""

from collections.abc import Sequence

import numpy as np

from leeway.core.errors import InputError
from leeway.core.limits import Limit
from leeway.core.machine import one_blas_thread, usable_cores
from leeway.core.policy import Controller, Policy
from leeway.envs.batched import Envs
from leeway.envs.tasks import Task
from leeway.training.episodes import Episodes, Tally

MAX_EPISODE_STEPS = 100_000
_BUILT_IN_COPIES, _USER_COPIES = 128, 16


def open_for(task: Task, episodes: int, seed: np.random.SeedSequence) -> Envs:
    """As few copies as finish in the fewest rounds, since a copy that is done still has to step."""
    rounds = -(-episodes // (_BUILT_IN_COPIES if task.is_built_in else _USER_COPIES))
    return task.open(-(-episodes // rounds), seed, threads=usable_cores())


def check_spaces(envs: Envs, policy: Policy | Controller) -> None:
    if envs.spaces.to_record() != policy.spaces.to_record():
        raise InputError(
            f"The environment's spaces, {envs.spaces.observations} and {envs.spaces.actions}, are not those "
            "that the policy was trained on. Use the same shapes and action range."
        )


def play(
    envs: Envs, policy: Policy | Controller, limits: Sequence[Limit], episodes: int, longest: float = np.inf
) -> Episodes:
    """An episode that reaches `longest` steps counts as it stands, and is the last that its copy owes."""
    check_spaces(envs, policy)
    # Each copy owes a fixed number. Taking the first to finish would favour short episodes.
    owed = np.bincount(np.arange(episodes) % envs.count, minlength=envs.count)
    tally, finished = Tally(limits, envs.count), []
    observation = envs.reset(np.ones(envs.count, bool))
    with one_blas_thread():
        while owed.any():
            outcome = envs.step(policy.act_on_rows(observation))
            tally.add(outcome)
            observation, ended = outcome.observation, outcome.terminated | outcome.truncated
            if ended.any():
                finished.append(tally.finish(ended, outcome).select(owed[ended] > 0))
                owed[ended] = np.maximum(owed[ended] - 1, 0)
                observation[ended] = envs.reset(ended)
            if (stuck := tally.totals.lengths >= longest).any():
                finished.append(tally.finish(stuck, outcome).select(owed[stuck] > 0))
                owed[stuck] = 0
            if envs.episode_steps is None and tally.totals.lengths.max() >= MAX_EPISODE_STEPS:
                raise InputError(
                    f"An episode ran for {MAX_EPISODE_STEPS:,} steps without ending. "
                    "Set a length with --max-episode-steps."
                )
    return Episodes.joined(finished)
