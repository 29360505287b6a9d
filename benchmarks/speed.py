"""Times Leeway beside its peers, on the same cores, with nothing compiled yet. It needs two quiet cores.

    make peers
    python benchmarks/speed.py results/speed.csv [PART ...]

Every figure comes from a process of its own. Naming parts replaces only their rows in the file.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from common import SEEDS, record

from leeway.envs.built_in import TASKS
from leeway.storage.tables import read_csv

HERE = Path(__file__).resolve().parent
PEERS = Path(os.environ.get("LEEWAY_PEERS", HERE.parent / ".peers"))
PYTHONS = {"baselines": PEERS / "baselines/bin/python", "omni": PEERS / "omnisafe/bin/python"}
CORES = sorted(os.sched_getaffinity(0))
ROBOTS = [task for task in TASKS if task != "mars-rover"]
LEGGED = ["walker-walk", "quadruped-walk", "humanoid-walk"]

# A race is stopped at `most_seconds`, by when a peer has lost by about the target.
WALKER = {"task": "walker-walk", "score": 900, "cores": 1, "log_every": 8_000, "most_seconds": 300}
# For SBX's SAC, the better of two settings tried on another seed.
SMALL_SAC = {"learning_rate": 1e-3, "tau": 0.02, "n_steps": 3, "batch_size": 128, "learning_starts": 1_000}
WALKER_SAC = SMALL_SAC | {"envs": 16, "gradient_steps": 2, "policy_kwargs": {"net_arch": [128, 128]}}
WALKER_SAC |= {"n_steps": 5, "batch_size": 256, "gamma": 0.98, "ent_coef": "auto_0.1"}
PENDULUM_SAC = SMALL_SAC | {"envs": 8, "gradient_steps": 4, "policy_kwargs": {"net_arch": [64, 64]}}


def measure(work, contender, script, function, *, cores=2, device="cpu", **keywords):
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            [PYTHONS.get(script, sys.executable), HERE / "contenders" / f"{script}.py", function, json.dumps(keywords)],
            cwd=scratch,
            env=os.environ | {"JAX_COMPILATION_CACHE_DIR": f"{scratch}/cache", "JAX_PLATFORMS": device},
            stdout=subprocess.PIPE,
            stderr=errors,
            preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]),
        )
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{contender} failed on {work}:\n{errors.read()}")
    row = {"work": work, "contender": contender, "seed": keywords["seed"], "cores": cores}
    return row | json.loads(printed.splitlines()[-1]) | {"peak_gb": round(usage.ru_maxrss * 1024 / 1e9, 2)}


def walker(seed):
    for algo in "auto", "d4pg":
        yield measure("walker", algo, "ours", "race", **WALKER, seed=seed, algo=algo, unconstrained=True)
    yield measure("walker", "SBX tuned", "baselines", "race", **WALKER, seed=seed, **WALKER_SAC)


def walker_defaults(seed):
    yield measure("walker", "SBX defaults", "baselines", "race", **WALKER | {"log_every": 4_000}, seed=seed)


def cartpole(seed):
    race = {"task": "cartpole-swingup", "score": 850, "seed": seed, "cores": 1, "log_every": 8_000, "most_seconds": 90}
    yield measure("cartpole", "d4pg", "ours", "race", **race, algo="d4pg", unconstrained=True)


def velocity(seed):
    for task, score in ("hopper-velocity", 1093), ("halfcheetah-velocity", 2834):
        yield measure(
            task, "auto", "ours", "race", task=task, score=score, seed=seed, log_every=8_000, most_seconds=400
        )
        for label, threads in ("OmniSafe defaults", None), ("OmniSafe tuned", 1):
            yield measure(task, label, "omni", "extrapolated", task=task, seed=seed, threads=threads)


def python_envs(seed):
    for work, step_seconds in ("Pendulum", 0), ("Pendulum at 1 ms", 1e-3):
        race = {"task": "Pendulum-v1", "score": -200, "seed": seed, "log_every": 1_000, "most_seconds": 60}
        race["step_seconds"] = step_seconds
        yield measure(work, "auto", "ours", "race", **race, unconstrained=True)
        yield measure(work, "SBX tuned", "baselines", "race", **race, **PENDULUM_SAC, processes=bool(step_seconds))
        yield measure(work, "SBX defaults", "baselines", "race", **race)


def _ppo(task, seed):
    run = {"task": task, "seed": seed, "steps": 204_800}
    yield measure(f"PPO on {task}", "Leeway", "ours", "ppo", **run)
    for label, library in ("SBX", "sbx"), ("SB3", "stable_baselines3"):
        yield measure(f"PPO on {task}", label, "baselines", "ppo", **run, library=library)


def ppo_python(seed):
    return _ppo("Pendulum-v1", seed)


def ppo_built_in(seed):
    return _ppo("halfcheetah-velocity", seed)


def stepping(seed):
    for task in ROBOTS:
        yield measure(f"stepping {task}", "Leeway", "ours", "env_steps", task=task, seed=seed)
        yield measure(f"stepping {task}", "EnvPool", "baselines", "env_steps", task=task, seed=seed)
        if task in LEGGED:
            yield measure(f"stepping {task}", "bare", "ours", "env_steps", task=task, seed=seed, bare=True)


def updates(seed):
    alone = {"task": "walker-walk", "seed": seed, "cores": 1}
    yield measure("update, 256 wide", "share", "parts", "share_of_matrix_rate", **alone, layers="256,256")
    yield from _update_ratios(**alone)


def _update_ratios(**keywords):
    for algo, base in ("metal", "rc-d4pg"), ("stac", "impala"):
        yield measure(f"update of {algo}", "ratio", "parts", "update_ratio", **keywords, algo=algo, base=base)


def overlap(seed):
    for task in "walker-walk", "humanoid-walk":
        yield measure(f"overlap on {task}", "gain", "parts", "overlap", task=task, seed=seed)


def scaling(seed):
    """One seed is enough: the work does not depend on it."""
    if seed == SEEDS[0]:
        for label, sizes in [
            ("usual", {}),
            ("width", {"width": 320}),
            ("costs", {"costs": 20}),
            ("envs", {"envs": 160}),
        ]:
            yield measure("ten times the size", label, "scaling", "run", seed=seed, steps=40_000, **sizes)
        for label, steps in ("usual", 400_000), ("steps", 4_000_000):
            yield measure("ten times the steps", label, "scaling", "run", seed=seed, steps=steps, steps_per_update=64)


def gpu(seed):
    whole = {"seed": seed, "cores": len(CORES)}
    for task, preset in ("walker-walk", "laptop"), ("humanoid-walk", "laptop"), ("humanoid-walk", "paper"):
        for device in "cuda", "cpu":
            work = f"{task}, {preset} sizes"
            yield measure(work, device, "parts", "training_steps", **whole, device=device, task=task, preset=preset)
    if seed == SEEDS[0]:
        yield from _update_ratios(**whole, device="cuda", task="walker-walk")


CPU_PARTS = [
    walker,
    walker_defaults,
    cartpole,
    velocity,
    python_envs,
    ppo_python,
    ppo_built_in,
    stepping,
    updates,
    overlap,
    scaling,
]


def figures(rows):
    """Each headline figure that the rows allow, with its least or most."""
    values = {}
    for row in rows:
        values.setdefault(row["work"], {}).setdefault(row["contender"], []).append(float(row["value"]))
    medians = {work: {name: statistics.median(each) for name, each in sides.items()} for work, sides in values.items()}
    leads, speedups = [], {"walker": 5, "Pendulum": 2, "Pendulum at 1 ms": 2, **dict.fromkeys(ROBOTS, 50)}
    for work, side in medians.items():
        if work in speedups:
            fastest = min(seconds for name, seconds in side.items() if name not in ("auto", "d4pg"))
            yield f"{work}: times faster than the better peer", fastest / side["auto"], speedups[work], None
        if work == "walker":
            yield "walker: seconds", side["auto"], None, 20
        elif work == "cartpole":
            yield "cartpole: seconds", side["d4pg"], None, 25
        elif work.startswith("PPO"):
            yield f"{work}: times the faster peer", side["Leeway"] / max(side["SBX"], side["SB3"]), 2, None
        elif work.startswith("stepping"):
            leads.append(side["Leeway"] / side["EnvPool"])
            yield f"{work}: times EnvPool", leads[-1], 1, None
            if "bare" in side:
                yield f"{work}: share of bare physics", side["Leeway"] / side["bare"], 0.85, None
        elif "share" in side:
            yield f"{work}: share of the matrix rate", side["share"], 0.75, None
        elif "ratio" in side:
            yield f"{work}: times its base's", side["ratio"], None, 2.5 if "stac" in work else 1.5
        elif "gain" in side:
            yield f"{work}: share of the possible gain", side["gain"], 0.9, None
        elif "usual" in side:
            yield f"{work}: the most times as long", max(side.values()) / side["usual"], None, 10
    if leads:
        yield "stepping: times EnvPool, on average", statistics.mean(leads), 1.5, None


def main():
    known = {part.__name__: part for part in [*CPU_PARTS, gpu]}
    parts = [known[name] for name in sys.argv[2:]] or CPU_PARTS
    earlier = read_csv(Path(sys.argv[1])) if Path(sys.argv[1]).exists() else []

    def all_rows():
        yield from (row for row in earlier if known[row["part"]] not in parts)
        yield from ({"part": part.__name__, **row} for part in parts for seed in SEEDS for row in part(seed))

    missed = False
    for name, value, least, most in figures(record(all_rows())):
        met = value >= least if most is None else value <= most
        print(f"{name}: {value:.3g} (target {least or most}{'' if met else ', MISSED'})")
        missed |= not met
    return missed


if __name__ == "__main__":
    sys.exit(main())
