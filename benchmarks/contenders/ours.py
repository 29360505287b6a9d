"""Leeway's side of each comparison."""

import numpy as np
from course import COPIES, PPO, THREADS, calls_a_second, check_progress, python_env, serve

import leeway
from leeway.envs.tasks import Task
from leeway.training.evaluation import open_for, play


def race(task, score, seed, most_seconds, step_seconds=0.0, **settings):
    """Seconds to `score`, within the task's default limit unless it is unconstrained."""
    plant = Task.define(task, unconstrained=settings.get("unconstrained", False))
    limits = plant.problem.limits

    def check(progress):
        def qualifies(count):
            envs = open_for(plant, count, np.random.SeedSequence([seed, progress.steps, count]))
            episodes = play(envs, progress.policy, limits, count)
            return episodes.returns.mean() >= score and all(episodes.costs.mean(0) <= [each.amount for each in limits])

        check_progress(progress.metrics["seconds"], progress.steps, qualifies, most_seconds)

    if step_seconds:
        task, settings["env_args"] = python_env, {"task": task, "step_seconds": step_seconds}
    leeway.train(task, seed=seed, steps=10**7, callback=check, **settings)


def ppo(task, seed, steps):
    layers = dict.fromkeys(["actor_layers", "critic_layers"], f"{PPO['width']},{PPO['width']}")
    settings = {key: value for key, value in PPO.items() if key != "width"} | layers
    run = leeway.train(task, algo="ppo", seed=seed, steps=steps, episodes=2, select_from=0, **settings)
    return {"value": run.result["steps"] / run.result["seconds"]}


def env_steps(task, seed, bare=False):
    """Random actions, with new episodes where they end. `bare` is the physics of the same steps alone."""
    envs = Task.define(task).open(COPIES, np.random.SeedSequence(seed), THREADS)
    rng = np.random.default_rng(seed)
    envs.reset(np.ones(COPIES, bool))

    def step():
        actions = envs.spaces.to_actions(rng.uniform(-1, 1, (COPIES, envs.spaces.action_width)))
        if bare:
            envs.batch.ctrl[:] = actions
            envs.batch.step(nstep=envs.domain.substeps)
            return
        outcome = envs.step(actions)
        if (ended := outcome.terminated | outcome.truncated).any():
            envs.reset(ended)

    for _ in range(50):
        step()
    return {"value": COPIES * calls_a_second(step)}


if __name__ == "__main__":
    serve(race, ppo, env_steps)
