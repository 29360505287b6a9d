"""Choosing the policy that ships. A Lagrangian learner circles its optimum, so the last is rarely the best."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from leeway.core.limits import Limit
from leeway.core.policy import Policy
from leeway.core.settings import Settings
from leeway.envs.tasks import Task
from leeway.training.episodes import Episodes
from leeway.training.evaluation import open_for, play
from leeway.training.seeds import Stream

_EPISODES_EACH, _FEWEST_CANDIDATES = 8, 4
_VERDICT_ERRORS, _LUCK_ERRORS = 2.0, 1.0
_STUCK_LENGTHS, _NEVER_STUCK_STEPS = 5, 1_000


def selection_steps(settings: Settings) -> float:
    """About how many environment steps choosing may take."""
    return 0.8 * settings.select_from * settings.steps


class Candidate(NamedTuple):
    steps: int
    policy: Policy


class Contest(NamedTuple):
    """What candidates are ranked by."""

    limits: Sequence[Limit]
    fallback_prices: np.ndarray  # For limits with no price, when no candidate meets them.
    verdict_episodes: int
    usual_length: float = math.inf  # Of the longest recent episode in training.

    def rank(self, episodes: Episodes, trusted_episodes: float) -> tuple[int, float]:
        """Greater is better. Candidates that the verdict should find within the hard limits come first."""
        hard = np.array([limit.price is None for limit in self.limits], bool)
        prices = np.where(hard, self.fallback_prices, [limit.price or 0.0 for limit in self.limits])
        excess = episodes.costs.mean(0) - [limit.allowed for limit in self.limits]
        earnings = float(episodes.returns.mean() - prices @ np.maximum(excess, 0))
        # The verdict's interval has to clear the limit, and the mean seen here may have been lucky.
        errors = _VERDICT_ERRORS / math.sqrt(self.verdict_episodes) + _LUCK_ERRORS / math.sqrt(trusted_episodes)
        doubt = errors * episodes.costs.std(0, ddof=1)
        if (excess + doubt <= 0)[hard].all():
            return 2, earnings
        if (excess <= doubt)[hard].all():
            return 1, -float((excess / np.where(doubt > 0, doubt, np.inf) - (doubt == 0))[hard].max())
        return 0, earnings


def select(
    task: Task, candidates: Sequence[Candidate], contest: Contest, affordable: float, seed: int
) -> tuple[Candidate, int]:
    """The best candidate after about `affordable` episodes, and the steps that those took."""
    kinds = [candidates]
    if candidates[0].policy.stochastic:
        # Where the optimum does not randomise, a policy usually does better without its noise. Each kind has its
        # own race, or one unlucky round could knock out every stochastic policy.
        kinds.insert(0, [Candidate(steps, replace(policy, stochastic=False)) for steps, policy in candidates])
    races = [_race(task, kind, contest, affordable / len(kinds), seed) for kind in kinds]
    return max(races, key=lambda race: race.rank).winner, sum(race.steps for race in races)


class _Race(NamedTuple):
    winner: Candidate
    rank: tuple[int, float]
    steps: int


def _race(task: Task, candidates: Sequence[Candidate], contest: Contest, affordable: float, seed: int) -> _Race:
    """The worse half drops out each round. All play the same episodes, which are not training's or the verdict's."""
    most = max(int(affordable / _EPISODES_EACH), _FEWEST_CANDIDATES)
    spread_out = np.linspace(len(candidates) - 1, 0, min(most, len(candidates))).round().astype(int)
    left = [candidates[index] for index in spread_out]  # Latest first, so that it wins ties.
    fields = [len(left)]
    while fields[-1] > 2:
        fields.append(math.ceil(fields[-1] / 2))
    counts = [int(np.clip(affordable / len(fields) / field, 2, 4 * contest.verdict_episodes)) for field in fields]
    # Without its noise a policy can get stuck, as when it never serves the ball, until a very distant time limit.
    longest = max(_STUCK_LENGTHS * contest.usual_length, _NEVER_STUCK_STEPS)
    played = {entrant.steps: Episodes.none(len(contest.limits)) for entrant in left}
    for round_, (field, count) in enumerate(zip(fields, counts, strict=True)):
        del left[field:]
        seeds = Stream.SELECTION_EPISODES.of(seed, round_)
        with closing(open_for(task, count, seeds)) as envs:
            for entrant in left:
                envs.seed(seeds.generate_state(envs.count))
                fresh = play(envs, entrant.policy.seeded(seeds), contest.limits, count, longest)
                played[entrant.steps] = Episodes.joined([played[entrant.steps], fresh])
        # Luck is shared, and a lucky round would keep only the riskiest. So every other place goes by a wary ranking.
        so_far = sum(counts[: round_ + 1])
        hopeful, wary = (
            sorted(left, key=lambda entrant: contest.rank(played[entrant.steps], trusted), reverse=True)
            for trusted in (sum(counts), so_far / 4)
        )
        left = list({entrant.steps: entrant for pair in zip(hopeful, wary, strict=True) for entrant in pair}.values())
    steps = int(sum(episodes.lengths.sum() for episodes in played.values()))
    return _Race(left[0], contest.rank(played[left[0].steps], sum(counts)), steps)
