"""Choosing the policy that ships. A Lagrangian learner circles its optimum, so the last is rarely the best."""

import math
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from leeway.core.limits import Limit
from leeway.core.policy import Policy
from leeway.envs.tasks import Task
from leeway.training.episodes import Episodes
from leeway.training.evaluation import open_for, play
from leeway.training.seeds import Stream

SHARE_OF_TRAINING = 0.15
_STANDARD_ERRORS = 2.0


class Candidate(NamedTuple):
    steps: int
    policy: Policy


class Contest(NamedTuple):
    """What candidates are ranked by."""

    limits: Sequence[Limit]
    fallback_prices: np.ndarray  # For limits with no price, when no candidate meets them.
    verdict_episodes: int

    def rank(self, episodes: Episodes) -> tuple[bool, float]:
        """Greater is better: first whether the verdicts should find the hard limits met, then the earnings."""
        hard = np.array([limit.price is None for limit in self.limits], bool)
        prices = np.where(hard, self.fallback_prices, [limit.price or 0.0 for limit in self.limits])
        doubt = episodes.costs.std(0, ddof=1) * math.sqrt(1 / len(episodes.costs) + 1 / self.verdict_episodes)
        cost = episodes.costs.mean(0) + hard * _STANDARD_ERRORS * doubt
        excess = np.maximum(cost - [limit.allowed for limit in self.limits], 0)
        return not excess[hard].any(), float(episodes.returns.mean() - prices @ excess)


def select(
    task: Task, candidates: Sequence[Candidate], contest: Contest, episode_length: float, seed: int
) -> tuple[Candidate, int]:
    """Race the candidates, dropping the worse half each round. Returns the winner and the steps it took.

    They all play the same episodes, which are neither training's nor the verdict's.
    """
    rounds = math.ceil(math.log2(len(candidates)))
    affordable = SHARE_OF_TRAINING * candidates[-1].steps / episode_length
    played = {entrant.steps: Episodes.none(len(contest.limits)) for entrant in candidates}
    left = list(reversed(candidates))  # Ties go to the later policy.
    for round_ in range(rounds):
        count = int(np.clip(affordable / rounds / len(left), 2, 4 * contest.verdict_episodes))
        seeds = Stream.SELECTION_EPISODES.of(seed, round_)
        with closing(open_for(task, count, seeds)) as envs:
            for entrant in left:
                envs.seed(seeds.generate_state(envs.count))
                fresh = play(envs, entrant.policy, contest.limits, count)
                played[entrant.steps] = Episodes.joined([played[entrant.steps], fresh])
        left.sort(key=lambda entrant: contest.rank(played[entrant.steps]), reverse=True)
        del left[math.ceil(len(left) / 2) :]
    return left[0], int(sum(episodes.lengths.sum() for episodes in played.values()))
