"""Checking a plant, and handing its controller over."""

import ctypes.util
import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import imageio.v2 as imageio
import jax.numpy as jnp
import numpy as np
import onnx
import onnxruntime
import pytest
from conftest import TINY, TINY_FLAGS, TOYS, train_tiny
from numpy.testing import assert_allclose, assert_array_equal
from toy_envs import Endless, OneStep, Scripted, Tank, Troubled

import leeway
from leeway.core.limits import Limit
from leeway.maths.moments import Moments
from leeway.storage.files import read_tensors
from leeway.tools.overlay import draw
from leeway.training import compilation


@pytest.fixture(scope="module")
def tank(tmp_path_factory):
    limits = {"level": "0.1/step", "pump": "2/episode"}
    out = tmp_path_factory.mktemp("tank")
    return train_tiny(Tank, limits=limits, bounds={"level": "..1000"}, out=out, steps=1_600, select_from=0)


@pytest.fixture(scope="module")
def cartpole(tmp_path_factory):
    return train_tiny("cartpole-swingup", safety=0.1, out=tmp_path_factory.mktemp("cartpole"), episodes=2)


@pytest.mark.parametrize("batch", [1, 7, 1_000])
def test_the_learner_the_loaded_policy_and_the_export_agree(cli, tank, batch):
    assert cli("export", tank.path, "--onnx", "new/tank.onnx").status == 0
    onnx.checker.check_model("new/tank.onnx", full_check=True)
    env, policy = Tank(), leeway.load(tank.path).policy
    observations = [env.reset(seed=seed)[0] for seed in range(batch)]
    rows = np.array([policy.spaces.flatten(observation) for observation in observations])

    (exported,) = onnxruntime.InferenceSession("new/tank.onnx").run(None, {"observation": rows})

    assert_allclose(exported, [policy(observation) for observation in observations], rtol=0, atol=1e-5)
    assert all(env.action_space.contains(action) for action in exported)
    saved = read_tensors(tank.path / "checkpoint.safetensors")[0]
    moments = Moments(*(saved[f"learning.device.moments.{field}"] for field in Moments._fields))
    learners = np.tanh(compilation.jit(policy.actor.network.__call__)(moments.scaler(jnp.array(rows))))
    assert_allclose((exported - [0, -5]) / [1, 2005] * 2 - 1, learners, atol=1e-3)


def test_an_export_takes_the_spaces_own_float_type_and_clips_wild_readings_as_the_policy_does(cartpole):
    for run, dtype in [(cartpole, np.float64), (train_tiny(OneStep, limits={"square": "1/step"}), np.float32)]:
        leeway.export(run, onnx="policy.onnx")
        rows = np.random.default_rng(0).normal(0, 100, (50, run.policy.spaces.width)).astype(dtype)
        (exported,) = onnxruntime.InferenceSession("policy.onnx").run(None, {"observation": rows})
        assert_allclose(exported, run.policy(rows), rtol=0, atol=1e-5)


def test_a_policy_acts_on_one_observation_or_a_batch_and_refuses_a_bad_one(cartpole):
    rows = np.random.default_rng(0).normal(size=(3, 8))
    assert_allclose(cartpole.policy(rows), [cartpole.policy(row.tolist()) for row in rows], atol=1e-7, strict=True)
    for bad, words in [(rows[0, :5], "has 5 numbers"), (rows[0] * np.nan, "NaN")]:
        with pytest.raises(leeway.InputError, match=words):
            cartpole.policy(bad)


def test_loading_needs_neither_the_environment_nor_jax_and_writes_nothing(tank):
    before = {file: file.stat().st_mtime_ns for file in tank.path.iterdir()}
    code = (
        f"import sys, leeway; policy = leeway.load({str(tank.path)!r}).policy\n"
        "print(policy({'valve': 1, 'gauges': ([1000, 0], 0)}).tolist(),"
        "{'jax', 'mujoco', 'toy_envs'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed == f"{tank.policy({'valve': 1, 'gauges': ([1000, 0], 0)}).tolist()} set()\n"
    assert {file: file.stat().st_mtime_ns for file in tank.path.iterdir()} == before


@pytest.mark.parametrize(
    ("extra", "command"),
    [
        ("onnx", "export run --onnx a.onnx"),
        ("video", "video run --out a.gif"),
        ("ray", "sweep a.toml --out run --ray auto"),
        ("tensorboard", "train walker-walk --tensorboard"),
    ],
)
def test_a_missing_extra_is_named_with_its_install_command(cli, monkeypatch, extra, command):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    refused = cli(*command.split())
    assert (refused.status, f'pip install ".[{extra}]"' in refused.err) == (2, True)


def test_an_output_cannot_take_the_place_of_a_runs_own_file(cli, tank):
    for command, flag in [("export", "--onnx"), ("video", "--out"), ("report", "--out")]:
        assert cli(command, tank.path, flag, tank.path / "policy.safetensors").status == 2
    assert leeway.load(tank.path).result == tank.result


@pytest.mark.skipif(not ctypes.util.find_library("OSMesa"), reason="needs libosmesa6")
@pytest.mark.filterwarnings("ignore:os.fork")
def test_a_built_in_task_is_filmed_with_no_display(cli, cartpole, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert cli("video", cartpole.path, "--out", "pole.mp4", "--steps", 20).status == 0
    frames = imageio.mimread("pole.mp4")
    assert len(frames) == 5
    assert frames[0][:360].std() > 10


def test_with_no_way_to_draw_the_package_to_install_is_named(cli, cartpole, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "MUJOCO_GL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(ctypes.util, "find_library", lambda name: None)
    refused = cli("video", cartpole.path, "--out", "pole.mp4")
    assert (refused.status, "libosmesa6" in refused.err, "MUJOCO_GL" in refused.err) == (2, True, True)


def test_a_users_environment_is_filmed_if_it_draws(tank):
    leeway.video(tank, "tank.gif", steps=2, seed=1)
    assert [frame[0, 0, 0] for frame in imageio.mimread("tank.gif")] == [40, 80]
    with pytest.raises(leeway.InputError, match="draws no picture"):
        leeway.video(tank, "none.gif", task=lambda: Tank())
    assert list(Path().iterdir()) == [Path("tank.gif")]


def test_the_overlay_shows_red_only_for_a_cost():
    def red_pixels(costs):
        frame = draw(np.zeros((9, 9, 3)), [Limit("heat", 1, "episode")], np.c_[costs], [sum(costs)], 0.0, 4)
        return (frame == [0xF5, 0x65, 0x65]).all(-1).sum()

    assert 0 == red_pixels([0, 0]) < red_pixels([0, 1]) < red_pixels([1, 1])


def test_check_shows_the_spaces_keys_and_costs_and_writes_nothing(cli):
    arguments = ["check", f"{TOYS}:Cliff", "--limit", "effort=0.25/step", *TINY_FLAGS]
    found = json.loads(cli(*arguments, "--json").out)
    assert (found["info_keys"], found["zero"]["costs"], found["zero"]["mean_length"]) == (
        ["crash", "effort"],
        {"effort": 0},
        5,
    )
    assert found["random"]["costs"]["effort"] == pytest.approx(1 / 3, abs=0.08)
    assert ["--bound effort=" in advice for advice in found["advice"]] == [True]
    shown = cli(*arguments).out
    assert all(
        words in shown
        for words in ["Box(0.0, 1.0", "over its limit", "within its limit", "steps a second", "training time"]
    )
    assert cli("check", f"{TOYS}:Cliff", "--limit", "efort=1/step").status == 2
    assert not list(Path().iterdir())


class Unseeded(Scripted):
    def step(self, action):
        return np.random.default_rng().random(1, np.float32), *super().step(action)[1:]


@pytest.mark.parametrize(
    ("task", "env_args", "words"),
    [
        (Endless, {}, "--max-episode-steps"),
        (Troubled, {"delay": 0.02}, "--steps-per-update 1 "),
        (Unseeded, {}, "self.np_random"),
        (OneStep, {}, "No limit was given"),
    ],
)
def test_check_finds_what_would_spoil_a_run(task, env_args, words):
    assert words in " ".join(leeway.check(task, env_args=env_args, **TINY)["advice"])


def test_tensorboard_gets_the_rows_of_metrics(cli):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
    from tensorboard.util.tensor_util import make_ndarray

    flags = ["--steps=640", "--log-every=320", "--episodes=2", "--algo=rc-d4pg", "--tensorboard", "--out=run"]
    cli("train", f"{TOYS}:Scripted", "--limit=wear=1/episode", "--env-arg=scripts=[[3]]", *TINY_FLAGS, *flags)
    events = EventAccumulator(str(Path("run/tensorboard"))).Reload().Tensors("cost_wear")
    assert_array_equal([(event.step, make_ndarray(event.tensor_proto)) for event in events], [(320, 3), (640, 3)])
