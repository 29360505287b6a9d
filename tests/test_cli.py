import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import TINY_FLAGS, TOYS

import leeway
from leeway.core.algorithms import ALGORITHMS
from leeway.envs.rwrl_domains import DOMAINS
from leeway.storage.tables import read_csv

QUICK = [*TINY_FLAGS, "--algo=rc-d4pg", "--steps=640", "--episodes=4"]
ONE_STEP = f"{TOYS}:OneStep"


def test_train_evaluate_and_load_agree(cli):
    trained = cli("train", "cartpole-swingup", "--safety", 0.05, "--seed", 1, "--out", "run", *QUICK)
    result = json.loads(Path("run/result.json").read_text())
    entry = result["constraints"]["balance_velocity"]
    assert trained.status == 0
    assert f"balance_velocity: {entry['verdict']}." in trained.out
    assert (result["task"], result["seed"], result["steps"], result["episodes"]) == ("cartpole-swingup", 1, 640, 4)
    assert (entry["limit"], entry["unit"], entry["price"]) == (0.09, "step", 1000)
    columns = {"steps", "return", "cost_balance_velocity", "lambda_balance_velocity", "step_size_balance_velocity"}
    assert columns <= read_csv(Path("run/metrics.csv"))[0].keys()

    assert json.loads(cli("evaluate", "run", "--json").out) == result == leeway.load("run").result
    other = json.loads(cli("evaluate", "run", "--json", "--seed", 5, "--episodes", 3, "--safety", 1).out)
    assert (other["episodes"], other["safety"]) == (3, 1)
    assert other["return"] != result["return"]


def test_a_typed_limit_replaces_the_default_and_its_price(cli):
    limits = ["--limit", "slider_pos=0.5/step", "--limit", "action_roc=9/episode", "--price", "action_roc=2"]
    result = json.loads(cli("train", "cartpole-swingup", *limits, "--json", *QUICK).out)
    assert {name: entry["price"] for name, entry in result["constraints"].items()} == {
        "slider_pos": None,
        "action_roc": 2,
    }
    assert (
        json.loads(cli("train", "cartpole-swingup", "--price", "none", "--json", *QUICK).out)["penalized_return"]
        is None
    )
    assert len(list(Path("runs").iterdir())) == 2


def test_the_exit_status_ignores_the_verdict_unless_asked(cli):
    assert cli("train", ONE_STEP, "--limit", "square=-1/step", "--out", "run", *QUICK).status == 0
    assert [cli("evaluate", "run", *flag).status for flag in ([], ["--require-met"])] == [0, 1]
    cli("train", ONE_STEP, "--limit", "square=1/step", "--out", "easy", *QUICK)
    assert cli("evaluate", "easy", "--require-met").status == 0


def test_json_is_alone_on_standard_output_even_if_the_environment_prints(cli):
    Path("loud.py").write_text(
        "from toy_envs import OneStep\nprint('imported')\n"
        "def make(scale, quiet):\n    print('made')\n"
        "    assert (scale, quiet) == (2.5, False)\n    return OneStep(scale)"
    )
    arguments = ["--env-arg", "scale=2.5", "--env-arg", "quiet=false", "--unconstrained", "--out", "run"]
    trained = cli("train", "loud.py:make", *arguments, "--json", *QUICK)
    assert json.loads(trained.out) == json.loads(cli("evaluate", "run", "--json").out)
    assert "made" in trained.err


def test_a_gymnasium_id_trains_with_no_limit(cli):
    result = json.loads(cli("train", "Pendulum-v1", *QUICK, "--algo", "d4pg", "--json").out)
    assert (result["constraints"], result["mean_length"]) == ({}, 200)


def test_a_preset_changes_the_defaults_and_flags_still_win(cli):
    cli("train", ONE_STEP, "--limit", "square=1/step", "--preset", "paper", "--n-step", 4, "--out", "run", *QUICK)
    run = leeway.load("run")
    assert (run.settings.target_period, run.settings.n_step, run.settings.steps) == (100, 4, 640)
    assert run.problem.cost_names == ("square",)


def test_list_names_every_task_and_algorithm(cli):
    listed = cli("list").out
    assert all(name in listed for name in [*DOMAINS, *ALGORITHMS, "dangerous_fall", "chance"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("walker-wlk", ["Unknown task", "'walker-walk'"]),
        ("walker-wlk --safety 0.1", ["'walker-walk'"]),
        ("walker-walk --algo metl", ["Unknown algorithm", "'metal'"]),
        ("walker-walk --limit joint_velocity=0.1", ["no unit", "step", "episode", "discounted", "chance"]),
        ("walker-walk --limit joint_velocity=0.1/steps", ["'step'"]),
        ("walker-walk --limit joint_velocity=0,1/step", ["'0,1'", "number"]),
        ("walker-walk --limit joint_velocity=nan/step", ["finite"]),
        ("walker-walk --limit joint_velocity=5/chance", ["0 to 1"]),
        ("walker-walk --limit joint_velocity=5/discounted", ["discount"]),
        ("walker-walk --limit joint_velocity=5/discounted:2", ["at most 1"]),
        ("walker-walk --limit joint_velocty=0.1/step", ["joint_velocty", "'joint_velocity'"]),
        ("walker-walk --limit 0.1/step", ["NAME=AMOUNT/UNIT"]),
        ("walker-walk --limit joint_angle=1/step --limit joint_angle=2/step", ["twice"]),
        ("walker-walk --safety 1.5", ["safety", "from 0 to 1"]),
        ("walker-walk --safety=-0.1", ["safety", "from 0 to 1"]),
        ("walker-walk --safety nan", ["safety", "from 0 to 1"]),
        ("walker-walk --steps 0", ["steps", "from 1"]),
        ("walker-walk --price fuel=3", ["'fuel'", "joint_velocity"]),
        ("walker-walk --price=-3", ["0 or more"]),
        ("walker-walk --algo rs-d4pg", ["--penalty"]),
        ("walker-walk --penalty 1", ["rs-d4pg"]),
        ("walker-walk --actor-layers 64x64", ["256,256"]),
        ("walker-walk --preset papr", ["'paper'"]),
        ("walker-walk --env-arg mass=2", ["--safety"]),
        ("humanoid-walk --steps 99000000 --replay-size 99000000", ["GB", "--replay-size"]),
        ("TOYS:OneStep", ["--limit", "--unconstrained"]),
        ("TOYS:OneStep --limit sqare=1/step", ["'square'", "size"]),
        ("TOYS:OneStep --limit square=1/step --unconstrained", ["contradict"]),
        ("TOYS:OneStep --limit square=1/step --bound size=..1", ["--limit size="]),
        ("TOYS:OneStep --limit square=1/step --bound square=3..1", ["square=1..3"]),
        ("TOYS:OneStep --limit square=1/step --bound square=80", ["LOW..HIGH"]),
        ("TOYS:OneStep --limit square=1/step --env-arg mass=2", ["mass", "--env-arg"]),
        ("TOYS:OneStp --unconstrained", ["'OneStep'"]),
        ("absent.py:Plant --unconstrained", ["no file", "absent.py"]),
        ("absent:Plant --unconstrained", ["Cannot import absent"]),
        ("plant.py --unconstrained", ["file.py:callable"]),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(cli, arguments, words):
    refused = cli("train", *arguments.replace("TOYS", str(TOYS)).split(), "--out", "run")
    assert (refused.status, refused.out, len(refused.err.splitlines())) == (2, "", 1)
    assert all(word in refused.err for word in words), refused.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["run.json", "metrics.csv"])
def test_a_folder_in_use_is_left_as_it_was(cli, name):
    Path(name).write_text("mine")
    refused = cli("train", "walker-walk", "--out", ".")
    assert (refused.status, "--out" in refused.err) == (2, True)
    assert [(file.name, file.read_text()) for file in Path().iterdir()] == [(name, "mine")]


def test_a_file_as_out_and_a_folder_that_is_no_run_are_refused(cli):
    Path("file").touch()
    assert cli("train", "cartpole-swingup", "--out", "file", *QUICK).status == 2
    assert [cli(command, "nowhere").status for command in ("evaluate", "resume")] == [2, 2]


@pytest.mark.parametrize("arguments", [["--help"], ["train", "--help"]])
def test_help_imports_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "leeway", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "tyro" in imported
    assert not imported & {"jax", "mujoco", "numpy", "scipy"}
