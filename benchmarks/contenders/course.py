"""What every contender shares: the finish line, the Python environments, and how a figure is handed back.

Peers import this from their own installations, so it needs only Gymnasium.
"""

import json
import sys
import time

import gymnasium

PPO = {"envs": 16, "unroll": 128, "batch_size": 256, "epochs": 5, "width": 64}
COPIES, THREADS = 64, 2  # For stepping environments alone.
_FIRST_EPISODES, _CONFIRMING_EPISODES = 8, 50


class Finished(Exception):
    """Stops training. Its argument is the figures."""


def check_progress(seconds, steps, qualifies, most_seconds):
    """A policy has finished if it qualifies on a few episodes, and then on more."""
    reached = qualifies(_FIRST_EPISODES) and qualifies(_CONFIRMING_EPISODES)
    if reached or seconds >= most_seconds:
        raise Finished({"value": seconds, "steps": steps, "reached": bool(reached)})


class Slowed(gymnasium.Wrapper):
    """Keeps its core busy, as a heavier simulator would."""

    def __init__(self, env, step_seconds):
        super().__init__(env)
        self._step_seconds = step_seconds

    def step(self, action):
        until = time.thread_time() + self._step_seconds
        result = self.env.step(action)
        while time.thread_time() < until:
            pass
        return result


def python_env(task, step_seconds=0.0):
    return Slowed(gymnasium.make(task), step_seconds) if step_seconds else gymnasium.make(task)


def calls_a_second(function, seconds=1.0):
    function()
    began, calls = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < seconds:
        function()
        calls += 1
    return calls / spent


def serve(*functions):
    """Call the function that the command line names, and print its figures."""
    name, keywords = sys.argv[1:]
    try:
        figures = {function.__name__: function for function in functions}[name](**json.loads(keywords))
    except Finished as finished:
        (figures,) = finished.args
    print(json.dumps(figures))
