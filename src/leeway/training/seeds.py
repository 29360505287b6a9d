"""Separate random streams, so that no evaluation episode is one that training saw."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    WEIGHTS = 0
    EXPLORATION = 1
    TRAINING_EPISODES = 2
    EVALUATION_EPISODES = 3
    SELECTION_EPISODES = 4

    def of(self, *seeds: int) -> np.random.SeedSequence:
        return np.random.SeedSequence(seeds, spawn_key=(self.value,))
