"""SBX, Stable-Baselines3 and EnvPool. The learners step their MuJoCo tasks in EnvPool, the fastest that they have."""

import importlib
import time
from functools import partial

import envpool
import numpy as np
from course import COPIES, PPO, THREADS, calls_a_second, check_progress, python_env, serve

POOLED = {
    "cartpole-swingup": "CartpoleSwingup-v1",
    "walker-walk": "WalkerWalk-v1",
    "quadruped-walk": "QuadrupedWalk-v1",
    "humanoid-walk": "HumanoidWalk-v1",
    "hopper-velocity": "Hopper-v4",
    "walker2d-velocity": "Walker2d-v4",
    "halfcheetah-velocity": "HalfCheetah-v4",
    "swimmer-velocity": "Swimmer-v4",
    "ant-velocity": "Ant-v4",
    "humanoid-velocity": "Humanoid-v4",
}


def env_steps(task, seed):
    pool = envpool.make_gymnasium(POOLED[task], num_envs=COPIES, num_threads=THREADS, seed=seed)
    rng, space = np.random.default_rng(seed), pool.action_space
    pool.reset()

    def step():
        pool.step(rng.uniform(space.low, space.high, (COPIES, *space.shape)))

    for _ in range(50):
        step()
    return {"value": COPIES * calls_a_second(step)}


def vector_env(task, count, seed, step_seconds=0.0, processes=False):
    from pool_adapter import PoolAdapter
    from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

    if task in POOLED:
        return PoolAdapter(envpool.make_gymnasium(POOLED[task], num_envs=count, seed=seed), count)
    makers = [partial(python_env, task, step_seconds)] * count
    envs = SubprocVecEnv(makers, "fork") if processes else DummyVecEnv(makers)
    envs.seed(seed)
    return envs


def race(task, score, seed, most_seconds, log_every, step_seconds=0.0, envs=1, processes=False, **settings):
    """SBX's SAC. As on our side, the clock runs from opening the environments."""
    import sbx
    from stable_baselines3.common.evaluation import evaluate_policy

    def check(*_):
        nonlocal began
        steps, paused = model.num_timesteps, time.perf_counter()

        def qualifies(count):
            return evaluate_policy(model, vector_env(task, count, seed + steps + count), count, warn=False)[0] >= score

        if steps // log_every > (steps - envs) // log_every:
            check_progress(paused - began, steps, qualifies, most_seconds)
            began += time.perf_counter() - paused
        return True

    began = time.perf_counter()
    model = sbx.SAC("MlpPolicy", vector_env(task, envs, seed, step_seconds, processes), seed=seed, **settings)
    model.learn(10**7, check)


def ppo(task, seed, steps, library):
    learner = importlib.import_module(library).PPO
    settings = {"n_steps": PPO["unroll"], "batch_size": PPO["batch_size"], "n_epochs": PPO["epochs"]}
    began = time.perf_counter()
    envs, network = vector_env(task, PPO["envs"], seed), {"net_arch": [PPO["width"]] * 2}
    model = learner("MlpPolicy", envs, seed=seed, policy_kwargs=network, **settings).learn(steps)
    return {"value": model.num_timesteps / (time.perf_counter() - began)}


if __name__ == "__main__":
    serve(race, ppo, env_steps)
