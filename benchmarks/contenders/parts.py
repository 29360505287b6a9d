"""Leeway's parts, each timed against what the machine could do."""

import os
import time
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from course import calls_a_second, serve

from leeway.core.machine import one_blas_thread
from leeway.core.settings import Settings, widths
from leeway.envs.tasks import Task
from leeway.training import compilation
from leeway.training.api import start_loop
from leeway.training.sizes import physics_threads


def _started(task, seed, **settings):
    """A loop that has compiled, and is past its warm-up."""
    plant, chosen = Task.define(task).tried_out(), Settings.of(seed=seed, **settings)
    envs = plant.open(chosen.envs, np.random.SeedSequence(seed), physics_threads(chosen, plant.spaces))
    loop = start_loop(envs, plant.problem.limits, chosen)
    while loop.steps < chosen.warmup_steps + 2 * loop.cycle * chosen.envs:
        loop.advance()
    return loop


def _learner_alone(loop):
    """A function that repeats the loop's next call of its learner, and waits for it."""
    learn, calls = loop._learn, []
    loop._learn = lambda state, *arguments: calls.append(arguments) or learn(state, *arguments)
    while not calls:
        loop.advance()
    loop._learn = learn

    def call():
        loop.state, _ = jax.block_until_ready(learn(loop.state, *calls[0]))

    return call


def _fastest_seconds(*functions):
    """Each one's quickest spell. They take turns, so that a change in the machine's load falls on all."""
    return 1 / np.max([[calls_a_second(function, 0.1) for function in functions] for _ in range(15)], axis=0)


def update_ratio(task, seed, algo, base):
    seconds = _fastest_seconds(*(_learner_alone(_started(task, seed, algo=name)) for name in (algo, base)))
    return {"value": seconds[0] / seconds[1]}


def share_of_matrix_rate(task, seed, layers):
    """D4PG's products, counted as it must make them, against one large product in float32."""
    loop = _started(task, seed, algo="d4pg", actor_layers=layers, critic_layers=layers)
    observed, acted, hidden = loop.envs.spaces.width, loop.envs.spaces.action_width, widths(layers)
    actor, critic = (
        np.multiply(sizes[:-1], sizes[1:])
        for sizes in ([observed, *hidden, acted], [observed + acted, *hidden, loop.settings.atoms])
    )
    # Each network: its target, then forwards, back to the weights and back between layers. Then dQ/da.
    products = sum(4 * each.sum() - each[0] for each in (actor, critic)) + 2 * critic.sum()
    matrix, multiply = jnp.array(np.random.default_rng(seed).random((1024, 1024), np.float32)), compilation.jit(jnp.dot)
    burst, product = _fastest_seconds(_learner_alone(loop), lambda: multiply(matrix, matrix).block_until_ready())
    return {"value": products * loop.settings.batch_size * loop._burst / burst / (1024**3 / product)}


def _seconds_for(loop, steps):
    began = time.perf_counter()
    for _ in range(steps // loop.envs.count):
        loop.advance()
    jax.block_until_ready(loop.state)
    return time.perf_counter() - began


def training_steps(task, seed, **settings):
    """A second, once compiled."""
    return {"value": 6_400 / _seconds_for(_started(task, seed, **settings), 6_400)}


def overlap(task, seed):
    """The time that a second core saves, as a share of the host's or the learner's, whichever is less."""
    loop, cores = _started(task, seed), sorted(os.sched_getaffinity(0))
    learn = loop._learn

    def spell(core_count, learns=True):
        for thread in Path("/proc/self/task").iterdir():
            os.sched_setaffinity(int(thread.name), cores[:core_count])
        loop._learn = learn if learns else lambda state, *_: (state, loop._acting)
        return _seconds_for(loop, 1_024)

    host, one, two = np.transpose([[spell(1, learns=False), spell(1), spell(2)] for _ in range(10)])
    return {"value": np.median((one - two) / np.minimum(host, one - host))}


if __name__ == "__main__":
    one_blas_thread()  # As in a run.
    serve(update_ratio, share_of_matrix_rate, overlap, training_steps)
