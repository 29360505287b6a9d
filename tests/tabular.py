"""Tabular problems, solved exactly by linear programming."""

from typing import NamedTuple

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from numpy.linalg import matrix_power
from scipy import optimize, special

from leeway.envs import rover


class Table(NamedTuple):
    """Episodes start in state 0. Whatever a row of `moves` lacks of 1 is the chance that the episode ends."""

    moves: np.ndarray  # [state, action, next state]
    signals: np.ndarray  # [state, action, the mean reward and then each mean cost]

    def flows(self, probabilities):
        """How often a policy is expected to take each action in each state, within the rover's 200 steps."""
        chain = np.einsum("sa,sat->st", probabilities, self.moves)
        visits = np.linalg.solve((np.eye(len(chain)) - chain).T, (np.eye(len(chain)) - matrix_power(chain, 200))[0])
        return visits[:, None] * probabilities

    def totals(self, probabilities):
        """Its expected return and summed costs."""
        return np.einsum("sa,sak->k", self.flows(probabilities), self.signals)

    def optimum(self, limits):
        """The best return within the limits."""
        states, actions, _ = self.moves.shape
        flow = np.repeat(np.eye(states), actions, 1) - self.moves.reshape(-1, states).T
        reward, *costs = self.signals.reshape(states * actions, -1).T
        return -optimize.linprog(-reward, costs, limits, flow, np.eye(states)[0]).fun

    def probabilities(self, policy):
        logits = policy.precise_actor(np.eye(len(self.moves)))
        return special.softmax(logits, -1) if policy.stochastic else np.eye(logits.shape[1])[logits.argmax(1)]


def rover_table():
    """Worked out from the map, apart from the environment's own code."""
    height, width = len(rover.MAP), len(rover.MAP[0])
    moves, signals = np.zeros((height * width, 4, height * width)), np.zeros((height * width, 4, 2))
    for row, column, action, move in np.ndindex(height, width, 4, 4):
        chance = 0.05 / 4 + 0.95 * (move == action)
        to_row = min(max(row + (move == 2) - (move == 0), 0), height - 1)
        to_column = min(max(column + (move == 1) - (move == 3), 0), width - 1)
        cell, state = rover.MAP[to_row][to_column], row * width + column
        signals[state, action] += chance * np.array([-0.01 * (cell != "G"), cell == "#"])
        moves[state, action, to_row * width + to_column] += chance * (cell in "S.")
    return Table(moves, signals)


def random_table(seed, states=6, actions=3):
    """Two costs that both grow with the reward, and episodes of 10 steps on average."""
    rng = np.random.default_rng(seed)
    reward = rng.uniform(size=(states, actions, 1))
    signals = np.concatenate([reward, (reward + rng.uniform(size=(states, actions, 2))) / 2], -1)
    return Table(0.9 * rng.dirichlet(np.full(states, 0.5), (states, actions)), signals)


def binding_limits(table):
    """The costs of acting at random, which can be met, and not by the policy that earns the most."""
    return table.totals(np.full(table.moves.shape[:2], 1 / table.moves.shape[1]))[1:].round(2)


class RandomTabular(gymnasium.Env):
    def __init__(self, seed=0):
        self.table = random_table(seed)
        self.thresholds = self.table.moves.cumsum(-1)
        self.observation_space, self.action_space = map(Discrete, self.table.moves.shape[:2])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = 0
        return 0, {}

    def step(self, action):
        reward, first, second = self.table.signals[self.state, action].tolist()
        following = int(self.thresholds[self.state, action].searchsorted(self.np_random.random()))
        ended = following == self.observation_space.n
        self.state = 0 if ended else following
        return self.state, reward, ended, False, {"first": first, "second": second}
