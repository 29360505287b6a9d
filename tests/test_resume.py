import json
import resource
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from conftest import TINY, TINY_FLAGS, start_leeway, train_tiny, wait_until
from numpy.testing import assert_allclose, assert_array_equal
from toy_envs import OneStep

import leeway
from leeway.storage.files import read_tensors
from leeway.storage.run_folder import sole_writer
from leeway.storage.tables import read_csv

STEPS = 40_000
SETTINGS = {"algo": "metal", "safety": 0.05, "seed": 2, "steps_per_update": 32, "episodes": 4, "log_every": 1_000}
SETTINGS |= {"select_from": 0}  # Choosing among policies would take as long as training.
FLAGS = [*TINY_FLAGS, *(f"--{name.replace('_', '-')}={value}" for name, value in SETTINGS.items())]
FORMAT_1 = Path(__file__).parent / "format-1-run"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    run = leeway.train("cartpole-swingup", steps=STEPS, out=tmp_path_factory.mktemp("unbroken"), **TINY, **SETTINGS)
    assert run.origin.multipliers["balance_velocity"] > 0
    return run


def assert_same(run, other):
    for name in ("checkpoint.safetensors", "policy.safetensors"):
        ours, theirs = (read_tensors(each.path / name)[0] for each in (run, other))
        assert ours.keys() == theirs.keys()
        for key in ours:
            assert_array_equal(ours[key], theirs[key], err_msg=key, strict=True)
    assert run.result | {"seconds": 0} == other.result | {"seconds": 0}
    ours, theirs = ([row | {"seconds": 0} for row in read_csv(each.path / "metrics.csv")] for each in (run, other))
    assert ours == theirs


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_goes_on_to_the_same_end(unbroken, how):
    metrics = Path("run/metrics.csv")
    leeway.train("cartpole-swingup", steps=10_000, out="run", **TINY, **SETTINGS)
    with start_leeway("resume", "run", "--steps", STEPS) as process:
        wait_until(lambda: len(metrics.read_text().splitlines()) > 20)
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    stopped = leeway.load("run")
    assert stopped.result is None
    assert stopped.origin.steps == 10_000 if how == signal.SIGKILL else 20_000 <= stopped.origin.steps < STEPS
    assert_same(leeway.resume("run"), unbroken)


def test_a_run_killed_before_its_first_checkpoint_starts_again(unbroken):
    with start_leeway("train", "cartpole-swingup", "--steps", STEPS, "--out", "run", *FLAGS) as process:
        wait_until(Path("run/metrics.csv").exists)
        process.kill()
    assert_same(leeway.resume("run"), unbroken)


def test_a_full_disk_leaves_the_last_checkpoint_whole(unbroken):
    leeway.train("cartpole-swingup", steps=10_000, out="run", **TINY, **SETTINGS)
    checkpoint, usual = Path("run/checkpoint.safetensors"), resource.getrlimit(resource.RLIMIT_FSIZE)
    before = checkpoint.read_bytes()

    def fill_the_disk(progress):
        if progress.steps >= STEPS:
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), usual[1]))

    try:
        with pytest.raises(leeway.RunError, match=r"Could not write.*checkpoint"):
            leeway.resume("run", steps=STEPS, callback=fill_the_disk)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert checkpoint.read_bytes() == before
    assert {file.name for file in Path("run").glob(".*")} <= {".lock"}
    assert_same(leeway.resume("run"), unbroken)


@pytest.mark.parametrize("task", ["walker-walk", "quadruped-walk"])
def test_the_legged_tasks_resume_exactly_too(task):
    settings = {"algo": "d4pg", "episodes": 2, "envs": 4, "select_from": 0, "log_every": 400, "warmup_steps": 10**6}
    train_tiny(task, steps=400, out="parts", **settings)
    assert_same(leeway.resume("parts", steps=1_200), train_tiny(task, steps=1_200, out="whole", **settings))


def test_a_resumed_run_chooses_the_same_policy_to_ship():
    settings = {"algo": "ppo", "unroll": 20, "episodes": 2, "select_from": 1, "log_every": 400}
    leeway.train("hopper-velocity", steps=1_200, out="parts", **settings)
    whole = leeway.train("hopper-velocity", steps=1_600, out="whole", **settings)
    assert_same(leeway.resume("parts", steps=1_600), whole)


def test_resuming_a_finished_run_changes_nothing_and_it_cannot_shrink(unbroken):
    assert leeway.resume(unbroken.path).result == unbroken.result
    with pytest.raises(leeway.InputError, match="already 40,000"):
        leeway.resume(unbroken.path, steps=100)


def test_two_processes_cannot_write_one_run(unbroken):
    with sole_writer(unbroken.path), start_leeway("resume", unbroken.path, "--steps", 2 * STEPS) as process:
        assert "Another process is writing" in process.communicate()[1]
    assert process.returncode == 2
    assert leeway.load(unbroken.path).result == unbroken.result


@pytest.mark.parametrize("name", ["run.json", "policy.safetensors", "checkpoint.safetensors", "result.json"])
@pytest.mark.parametrize("damage", ["cut", "flip", "empty"])
def test_a_damaged_file_is_named_and_nothing_is_changed(cli, unbroken, name, damage):
    file = Path(shutil.copytree(unbroken.path, "run"), name)
    content = file.read_bytes()
    flipped = content[:-2] + bytes([content[-2] ^ 1]) + content[-1:]
    file.write_bytes({"cut": content[: len(content) // 2], "flip": flipped, "empty": b""}[damage])
    before = {path.name: path.read_bytes() for path in Path("run").glob("[!.]*")}
    refused = cli("resume", "run", "--steps", 2 * STEPS) if "checkpoint" in name else cli("evaluate", "run")
    assert (refused.status, f"{name} is damaged" in refused.err) == (2, True)
    assert {path.name: path.read_bytes() for path in Path("run").glob("[!.]*")} == before


def test_a_newer_format_is_named(cli, unbroken):
    setup = Path(shutil.copytree(unbroken.path, "run"), "run.json")
    setup.write_text(json.dumps(json.loads(setup.read_text()) | {"format": 99}))
    refused = cli("evaluate", "run")
    assert (refused.status, "run.json is in format 99" in refused.err, "Upgrade" in refused.err) == (2, True, True)


def test_every_file_of_a_run_has_the_users_usual_permissions(unbroken):
    Path("usual").touch()
    assert {file.stat().st_mode for file in unbroken.path.glob("[!.]*")} == {Path("usual").stat().st_mode}


def test_a_run_records_its_versions_and_device(unbroken):
    setup = json.loads((unbroken.path / "run.json").read_text())
    assert setup["versions"]["numpy"] == np.__version__
    assert setup["device"]


def test_a_users_environment_resumes_with_what_it_learned_and_says_that_it_is_not_exact():
    before = train_tiny(OneStep, limits={"square": "0.01/step"}, out="run", steps=1_600)
    with pytest.warns(UserWarning, match="not exact"):
        after = leeway.resume("run", steps=1_760)
    assert after.origin.multipliers["square"] > before.origin.multipliers["square"] > 0
    assert [row["steps"] for row in read_csv(Path("run/metrics.csv"))] == ["1600", "1760"]


def test_a_run_folder_of_format_1_loads_evaluates_reports_and_resumes():
    shutil.copytree(FORMAT_1, "run")
    run, recorded = leeway.load("run"), json.loads((FORMAT_1 / "actions.json").read_text())
    assert_allclose(run.policy(np.array(recorded["observations"])), recorded["actions"], atol=1e-6)
    assert leeway.evaluate(run)["return"]["mean"] == pytest.approx(run.result["return"]["mean"], rel=0.05)
    leeway.report("run", "report.html")
    assert leeway.resume("run", steps=run.settings.steps + 64).result["steps"] == run.origin.steps + 64
