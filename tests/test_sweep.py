import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import TINY, TOYS, start_leeway, wait_until, write_sweep

import leeway
from leeway.storage.tables import read_csv
from leeway.tools.sweep.grid import read_jobs

ONE_STEP = f'task = "{TOYS}:OneStep"\nlimit = {{square = "0.25/step"}}\n'


def jobs_of(text):
    return read_jobs(Path(write_sweep(text)))


def finish_times():
    return {path.parent.name: path.stat().st_mtime_ns for path in Path("out/runs").glob("*/result.json")}


def test_a_sweep_runs_its_grid_once_and_only_what_changed_after_that(cli):
    write_sweep(ONE_STEP + 'algo = "rc-d4pg"\nseed = [1, 2]')
    first = cli("sweep", "sweep.toml", "--out", "out")
    assert (first.status, "2 of 2 runs" in first.err) == (0, True)
    rows, before = read_csv(Path("out/results.csv")), finish_times()
    alone = leeway.train(f"{TOYS}:OneStep", limits={"square": "0.25/step"}, algo="rc-d4pg", seed=2, steps=640, **TINY)
    assert [(row["seed"], row["status"]) for row in rows] == [("1", "done"), ("2", "done")]
    assert float(rows[1]["return"]) == pytest.approx(alone.result["return"]["mean"], abs=1e-4)
    assert not list(Path("out").rglob("checkpoint.safetensors"))

    assert leeway.sweep("sweep.toml", "out") == rows
    write_sweep(ONE_STEP + 'algo = "rc-d4pg"\nseed = 1\nnoise = 0.2')
    (changed,) = leeway.sweep("sweep.toml", "out")
    assert finish_times().items() - before.items() == {(changed["run"], finish_times()[changed["run"]])}

    # The rows alone are enough, also those that a changed grid put aside.
    shutil.rmtree("out/runs")
    write_sweep(ONE_STEP + 'algo = "rc-d4pg"\nseed = [1, 2]')
    assert leeway.sweep("sweep.toml", "out") == rows
    assert not finish_times()


def test_a_run_that_raises_or_dies_is_failed_and_stops_no_other(cli):
    troubles = ", ".join(f'{{trouble = "{trouble}", after = 20}}' for trouble in ["raise", "die", "=1+1"])
    write_sweep(ONE_STEP.replace("OneStep", "Troubled") + f'algo = "rc-d4pg"\nlabel = "=1+1"\nenv-arg = [{troubles}]')
    done = cli("sweep", "sweep.toml", "--out", "out", "--workers", 1)
    rows = read_csv(Path("out/results.csv"))
    assert (done.status, [row["status"] for row in rows]) == (1, ["failed", "failed", "done"])
    assert (rows[0]["error"], rows[0]["return"]) == ("ZeroDivisionError: the pump seized", "")
    assert "killed" in rows[1]["error"]
    assert "toy_envs.py" in Path("out/runs", rows[0]["run"], "error.txt").read_text()
    assert (rows[0]["label"], ",'=1+1," in Path("out/results.csv").read_text()) == ("=1+1", True)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_leaves_no_worker_and_carries_on(how):
    write_sweep('task = "cartpole-swingup"\nalgo = "rc-d4pg"\nsteps = 8_000\nlog_every = 500')
    with start_leeway("sweep", "sweep.toml", "--out", "out") as process:
        wait_until(lambda: list(Path("out").rglob("metrics.csv")))
        process.send_signal(how)
        process.communicate(timeout=60)  # Its pipes close only when its workers have gone too.
    assert [row["status"] for row in read_csv(Path("out/results.csv"))] == ["missing"]
    assert bool(list(Path("out").rglob("checkpoint.safetensors"))) == (how == signal.SIGINT)
    (row,) = leeway.sweep("sweep.toml", "out")
    logged = [int(line["steps"]) // 500 for line in read_csv(Path("out/runs", row["run"], "metrics.csv"))]
    assert (row["status"], logged) == ("done", list(range(1, 17)))


def test_lists_and_variants_make_the_grid():
    jobs = jobs_of(
        """
        task = "walker-walk"
        seed = [1, 2, 2]
        limit = [{joint_velocity = "0.1/step", joint_angle = "5/episode"}, "joint_velocity=0.2/step"]
        [[variant]]
        algo = ["metal", "rs-d4pg"]
        penalty = [0.1, 1]
        [[variant]]
        label = "capped"
        algo = "rc-d4pg"
        max-multiplier = 1
        seed = 7
        """
    )
    assert len({job.name for job in jobs}) == len(jobs) == 2 * 2 * 3 + 2
    assert {(job.label, job.settings.penalty) for job in jobs} == {
        ("metal", None),
        ("rs-d4pg", 0.1),
        ("rs-d4pg", 1),
        ("capped", None),
    }
    assert {job.problem.cost_names for job in jobs} == {("joint_velocity", "joint_angle"), ("joint_velocity",)}


def test_a_run_is_named_by_its_meaning_and_its_code_and_not_by_its_spelling():
    def name(text):
        return jobs_of(f'task = "plant.py:Plant"\n{text}')[0].name

    Path("plant.py").write_text("from toy_envs import OneStep as Plant\nimport gains_of_the_plant")
    Path("gains_of_the_plant.py").write_text("GAIN = 1")
    plain = name('limit = {square = "1/step"}')
    assert name('limit = "square = 1.0 / step"\nsteps = 6.4e2\nseed = 0') == plain
    assert name('limit = {square = "1/step"}\nprice = 1') != plain
    Path("gains_of_the_plant.py").write_text("GAIN = 2")
    assert name('limit = {square = "1/step"}') != plain


def test_a_file_saved_on_windows_gives_the_same_grid():
    clean = jobs_of('task = "walker-walk"\nseed = [1, 2]')
    Path("windows.toml").write_text(Path("sweep.toml").read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_jobs(Path("windows.toml")) == clean


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('task = "walker-walk"\nseeds = [1]', ["'seeds'", "Did you mean 'seed'"]),
        ('task = "walker-walk"\nalgo = ["metal", "metl"]', ["'metl'"]),
        ('task = ["walker-walk", "walkr-walk"]', ["'walkr-walk'"]),
        ('task = "walker-walk"\nsafety = [0.1, 2]', ["safety", "not 2"]),
        ('task = "walker-walk"\nseed = "1"', ["seed", "whole number"]),
        ('task = "walker-walk"\nseed = []', ["empty list"]),
        ('task = "walker-walk"\nlimit = {joint_angle = 3}', ["no unit"]),
        ('task = "walker-walk"\nlimit = {joint_angle = ["1/step", "2/step"]}', ["list of tables"]),
        ('task = "walker-walk"\nactor_layers = [64, 64]', ["actor_layers", "text"]),
        (ONE_STEP.replace("square", "sqare"), ["'square'"]),
        (f'task = "{TOYS}:OneStep"', ["--limit"]),
        ("seed = 1", ["needs a task"]),
        ("task = walker-walk", ["not valid TOML", "line 1"]),
        (f'task = "walker-walk"\nseed = {list(range(999))}\nsteps = {list(range(1, 999))}', ["997,002 runs", "10,000"]),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_grid_is_refused_before_anything_starts(cli, text, words):
    Path("sweep.toml").write_text(text)
    refused = cli("sweep", "sweep.toml", "--out", "out")
    assert (refused.status, len(refused.err.splitlines()), Path("out").exists()) == (2, 1, False)
    assert all(word in refused.err for word in words), refused.err


@pytest.mark.parametrize("table", ["name,value\nmine,1\n", "name,value\n"])
def test_someone_elses_results_are_not_overwritten(cli, table):
    Path("results.csv").write_text(table)
    assert cli("sweep", write_sweep(ONE_STEP), "--out", ".").status == 2
    assert Path("results.csv").read_text() == table


def has_private_network():
    command = ["unshare", "--map-root-user", "--net", "ip", "link", "set", "lo", "up"]
    return shutil.which("unshare") and subprocess.run(command, capture_output=True).returncode == 0


@pytest.mark.skipif(not has_private_network(), reason="needs unshare and ip, to keep Ray on loopback")
def test_a_sweep_on_ray_needs_no_shared_disk_and_survives_a_killed_worker():
    Path("driver").mkdir()
    Path("driver/helper.py").write_text("from toy_envs import Troubled")
    shutil.copy(TOYS, "driver")
    Path("driver/plant.py").write_text(
        f"""
import os, pathlib, signal
from helper import Troubled
RAY_WORKER = os.getpid()  # On a busy machine the plant counts as slow, and steps in processes of its own.
class Plant(Troubled):
    def step(self, action):
        assert self.steps < 20 or not os.listdir({str(Path("driver").resolve())!r})
        killed = pathlib.Path({str(Path("killed").resolve())!r})
        if self.steps == 30 and not killed.exists():
            killed.touch()
            os.kill(RAY_WORKER, signal.SIGKILL)
        return super().step(action)
"""
    )
    variants = '[[variant]]\nseed = [1, 2]\n[[variant]]\nseed = 3\nenv_arg = {trouble = "raise", after = 20}'
    write_sweep(
        f'task = "plant.py:Plant"\nlimit = "square=0.25/step"\nalgo = "rc-d4pg"\n{variants}', "driver/sweep.toml"
    )
    # The cluster sees an empty folder in place of the driver's. Everything ends with the namespace's first process.
    ray = Path(sys.executable).with_name("ray")
    script = f"""
        ip link set lo up
        unshare --mount sh -c 'mount -t tmpfs none driver && {ray} start --head --node-ip-address 127.0.0.1 \
            --port 6399 --num-cpus 2 --object-store-memory 100000000 --include-dashboard false --disable-usage-stats'
        cd driver && {sys.executable} -m leeway sweep sweep.toml --out out --ray 127.0.0.1:6399
    """
    isolated = [
        "unshare",
        "--map-root-user",
        "--net",
        "--pid",
        "--fork",
        "--kill-child",
        "--mount-proc",
        "sh",
        "-ec",
        script,
    ]
    environment = {**os.environ, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_TOKEN": secrets.token_hex()}
    done = subprocess.run(isolated, env=environment, capture_output=True, text=True, timeout=240)

    assert "2 of 3 runs done" in done.stdout, done.stderr
    rows = read_csv(Path("driver/out/results.csv"))
    assert [row["status"] for row in rows] == ["done", "done", "failed"]
    assert Path("killed").exists()
    assert "the pump seized" in rows[2]["error"]
    run = leeway.load(Path("driver/out/runs", rows[0]["run"]))
    assert run.problem.task == f"{Path('driver/plant.py').resolve()}:Plant"
    assert run.policy([0])[0] == pytest.approx(json.loads((run.path / "result.json").read_text())["return"]["mean"])
