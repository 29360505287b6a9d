import os
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

import leeway
from leeway.cli import main

TOYS = Path(__file__).parent / "toy_envs.py"
# One shape of network for most tests, so that they share compiled code.
TINY = {"actor_layers": "32,32", "critic_layers": "32,32", "batch_size": 64, "validation_size": 16, "warmup_steps": 320}
TINY_FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in TINY.items()]


def pytest_configure(config):
    cache = config.cache.mkdir("compiled")
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(cache))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")


@pytest.fixture(autouse=True)
def scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train_tiny(task, **keywords):
    return leeway.train(task, **{"steps": 640, "episodes": 8, "algo": "rc-d4pg", **TINY, **keywords})


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        status = 0
        try:
            main.run([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def start_leeway(*arguments):
    command = [sys.executable, "-m", "leeway", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def write_sweep(text, name="sweep.toml"):
    """A sweep file of tiny runs, with `text` added."""
    settings = {"steps": 640, "episodes": 4, **TINY}
    given = tomllib.loads(text)
    Path(name).write_text("".join(f"{key} = {value!r}\n" for key, value in settings.items() if key not in given) + text)
    return name
