"""The manual's commands and the examples run as written, at a small size."""

import re
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import ale_py
import gymnasium
import pytest
from conftest import TINY_FLAGS

import leeway
from leeway.tools.sweep.grid import read_jobs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_tutorial_runs_from_check_to_onnx(cli, capsys):
    shutil.copytree(ROOT / "examples", "examples")
    commands = [shlex.split(block)[1:] for block in blocks("tutorial.md", "sh")]
    assert [command[0] for command in commands] == ["check", "train", "evaluate", "report", "evaluate", "export"]
    for command in commands:
        small = [*TINY_FLAGS, "--steps=3200", "--episodes=4"] * (command[0] in ("check", "train"))
        done = cli(*command, *small, *["--episodes=4"] * (command[0] == "evaluate"))
        assert done.status == 0, done.err

    exec(blocks("tutorial.md", "python")[0], {})
    exported, loaded = (float(line.strip("[]")) for line in capsys.readouterr().out.splitlines())
    assert exported == pytest.approx(loaded, abs=1e-5)


@pytest.mark.parametrize("name", ["building", "battery"])
def test_an_examples_own_controller_is_within_its_limits(name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.delitem(sys.modules, name, raising=False)
    train, evaluate = leeway.train, leeway.evaluate
    monkeypatch.setattr(
        leeway, "train", lambda *task, **keywords: train(*task, **keywords | {"steps": 16, "episodes": 2})
    )
    monkeypatch.setattr(
        leeway,
        "evaluate",
        lambda run, controller, **_: evaluate(run, controller=controller, episodes=400 if controller else 2),
    )
    by_hand, _ = __import__(name).compare().values()
    assert {entry["verdict"] for entry in by_hand["constraints"].values()} == {"met"}


def test_the_sweep_files_are_valid():
    Path("compare.toml").write_text(blocks("studies.md", "toml")[0])
    assert len(read_jobs(Path("compare.toml"))) == 12
    assert all(read_jobs(file) for file in (ROOT / "benchmarks").glob("*.toml") if file.stem != "atari")


def test_the_atari_protocol_has_ten_methods_on_57_known_games():
    text = (ROOT / "benchmarks/atari.toml").read_text()
    games = tomllib.loads(text)["task"]
    gymnasium.register_envs(ale_py)
    assert len(set(games) & gymnasium.registry.keys()) == 57
    # Trying out each game takes two seconds.
    Path("pong.toml").write_text(re.sub(r"task = \[[^]]*]", 'task = "ALE/Pong-v5"', text))
    assert len(read_jobs(Path("pong.toml"))) == 10


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, _, anchor in (link.partition("#") for link in re.findall(r"]\((?!http)(.*?)\)", page.read_text())):
        target = page.parent / file if file else page
        assert target.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
