import numpy as np
import pytest
from toy_envs import Cliff, OneStep

from leeway.core.network import Actor, Layer, Network, Scaler
from leeway.core.policy import Policy
from leeway.core.spaces import Spaces
from leeway.envs.tasks import Task
from leeway.training.history import History
from leeway.training.selection import Candidate, Contest, select


def constant_policy(env, unit_action):
    one, zero = np.ones(1, np.float32), np.zeros(1, np.float32)
    layers = Layer(zero[None], zero), Layer(zero[None], one * np.arctanh(unit_action))
    actor = Actor(Scaler(zero, one), Network(layers, Layer(one, zero)))
    return Policy(actor, Spaces(env.observation_space, env.action_space))


def winner(env, actions, limits, prices=None, fallback=1.0):
    task = Task.define(env, limits=limits, prices=prices)
    candidates = [Candidate(50_000 + index, constant_policy(env, action)) for index, action in enumerate(actions)]
    contest = Contest(task.problem.limits, np.array([fallback]), 100)
    return actions[select(task, candidates, contest, affordable=2_000, seed=0)[0].steps - 50_000]


@pytest.mark.parametrize(
    ("limit", "price", "best"),
    [
        ("0.25/step", None, 0.45),  # The most that stays within a hard limit.
        ("0.25/step", 0.7, 0.7),  # At a price, a - 0.7 a^2 peaks near 0.7.
        ("-1/step", None, 0.51),  # Where none can meet it, a - a^2 peaks at 0.5.
    ],
)
def test_the_best_candidate_wins(limit, price, best):
    assert winner(OneStep, [0.1, 0.45, 0.9, 0.51, 0.7, 0.3, 0.2], {"square": limit}, price) == best


def test_a_candidate_too_close_to_a_noisy_limit_for_the_verdict_loses():
    # Acting 0.5 crashes in 0.276 of episodes, and acting 0.35 in 0.144.
    assert winner(Cliff, [0.0, -0.3], {"crash": "0.29/chance"}) == -0.3


@pytest.mark.parametrize("seed", range(6))
def test_one_lucky_round_does_not_knock_out_every_safe_candidate(seed):
    """Acting a crashes with chance a^2, and only the first candidate is well within the limit."""
    task = Task.define(OneStep, limits={"crash": "0.3/chance"})
    actions = [0.48, *np.linspace(0.56, 0.6, 15)]
    candidates = [Candidate(index, constant_policy(OneStep, action)) for index, action in enumerate(actions)]
    assert select(task, candidates, Contest(task.problem.limits, np.ones(1), 4_000), 4_000, seed)[0].steps == 0


def test_history_stays_small_and_even():
    policy = constant_policy(Cliff, 0)
    history = History.empty(policy.actor)
    for steps in range(0, 1_000_001, 100):
        if history.wants(steps):
            history = history.add(steps, policy.actor._replace(scaler=Scaler(np.full(1, steps), np.ones(1))))
    assert history.steps.tolist() == list(range(16_000, 1_000_000, 16_000))
    assert history.actor(3).scaler.mean == 64_000
