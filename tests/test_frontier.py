import json
from pathlib import Path

import numpy as np
import pytest
from conftest import TINY, TINY_FLAGS, TOYS
from toy_envs import OneStep

import leeway
from leeway.storage.tables import read_csv


def test_the_frontier_of_the_one_step_task_is_the_square_root():
    found = leeway.frontier(
        OneStep, limits={"square": "0.25,0.64,0.49/step"}, out="out", steps=40_000, steps_per_update=2, **TINY
    )
    entries = [point["constraints"]["square"] for point in found["points"]]
    assert [(entry["limit"], entry["verdict"]) for entry in entries] == [(0.64, "met"), (0.49, "met"), (0.25, "met")]
    assert [point["return"]["mean"] for point in found["points"]] == pytest.approx([0.8, 0.7, 0.5], rel=0.05)
    assert [point["steps"] for point in found["points"]] == [40_000, 50_000, 60_000]
    assert (found["lowest_cost"]["run"], found["lowest_cost"]["mean"]) == ("point-3", entries[2]["mean"])
    assert leeway.load("out/point-2").policy(np.zeros(1))[0] == pytest.approx(0.7, rel=0.05)


def test_a_stopped_frontier_carries_on_and_other_settings_are_refused(cli):
    def stop(progress):
        if progress.path.name == "point-2":
            raise KeyboardInterrupt

    limits = {"square": "0.3,0.2,0.1/step", "size": "2/step"}
    with pytest.raises(KeyboardInterrupt):
        leeway.frontier(f"{TOYS}:OneStep", limits=limits, out="out", steps=640, callback=stop, **TINY)
    leeway.report("out", "partial.html")
    assert "2 of 3 points are missing" in Path("partial.html").read_text()
    first = Path("out/point-1/result.json").read_text()

    command = ["frontier", f"{TOYS}:OneStep", "--limit=square=0.3,0.2,0.1/step", "--limit=size=2/step", "--out=out"]
    assert len(json.loads(cli(*command, "--steps=640", *TINY_FLAGS, "--json").out)["points"]) == 3
    assert "The lowest square reached" in cli(*command, "--steps=640", *TINY_FLAGS).out
    assert Path("out/point-1/result.json").read_text() == first
    assert read_csv(Path("out/results.csv"))[2]["limit"] == "square=0.1/step size=2/step"
    assert cli(*command, "--steps=960", *TINY_FLAGS).status == 2
    leeway.report("out", "whole.html")
    assert "lowest cost reached" in Path("whole.html").read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--limit=joint_angle=0.1/step", "NAME=A,B,C/UNIT"),
        ("--limit=joint_angle=0.1,0.2", "no unit"),
        ("--limit=joint_angle=0,1,0,2/step", ". for decimals"),
        ("--limit=joint_angle=0.1,x/step", "'x'"),
        ("--limit=joint_angle=0.1,0.2/step --algo=d4pg", "responds to limits"),
    ],
)
def test_a_bad_frontier_is_refused(cli, flags, words):
    refused = cli("frontier", "walker-walk", *flags.split(), "--out", "out")
    assert (refused.status, words in refused.err, Path("out").exists()) == (2, True, False)
