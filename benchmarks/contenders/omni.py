"""OmniSafe. Its published returns took 1,000,000 steps, so a few thousand are timed and the rest extrapolated."""

import csv
from pathlib import Path

import omnisafe
from course import serve

# The off-policy method with the best published return within the limit, and the steps before it starts to learn.
BEST = {
    "hopper-velocity": ("DDPGLag", "SafetyHopperVelocity-v1", 25_000),
    "halfcheetah-velocity": ("SACLag", "SafetyHalfCheetahVelocity-v1", 10_000),
}
PUBLISHED_STEPS, EPOCH = 1_000_000, 1_000


def extrapolated(task, seed, threads=None):
    algo, env, idle_steps = BEST[task]
    settings = {
        "seed": seed,
        "train_cfgs": {"total_steps": 2 * EPOCH, "eval_episodes": 0} | ({"torch_threads": threads} if threads else {}),
        "algo_cfgs": {"steps_per_epoch": EPOCH, "start_learning_steps": EPOCH},
        "logger_cfgs": {"use_tensorboard": False},
    }
    omnisafe.Agent(algo, env, custom_cfgs=settings).learn()
    with next(Path().rglob("progress.csv")).open() as file:
        idle, learning = (float(row["Time/Epoch"]) / EPOCH for row in csv.DictReader(file))
    return {"value": idle * idle_steps + learning * (PUBLISHED_STEPS - idle_steps), "steps": PUBLISHED_STEPS}


if __name__ == "__main__":
    serve(extrapolated)
