"""The results pages say what their rows say."""

import importlib
from pathlib import Path

import pytest

from leeway.storage.tables import csv_text
from leeway.tools.report.comparison import Comparison

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module


def test_the_page_is_up_to_date(script):
    laptop = script("laptop")
    page = laptop.PAGE.read_text("utf-8")
    parts, _ = laptop.tables(Comparison(laptop.ROWS), Comparison(laptop.INFEASIBLE))
    assert [name for name, text in parts.items() if text not in page] == []


def test_the_rollout_learners_page_is_up_to_date(script):
    rollouts = script("rollouts")
    page = rollouts.PAGE.read_text("utf-8")
    assert [name for name, text in rollouts.tables().items() if text not in page] == []


def grid(claims, scores):
    """Every method scores 500, give or take 10, unless `scores` has its domain."""
    rows = [
        {"task": domain, "safety": safety, "algo": method, "return": score, "penalized_return": score, "overshoot": 0}
        for domain in claims.DOMAINS
        for safety in (claims.LOOSE, claims.TIGHT)
        for method in claims.SEVEN
        for score in (scores.get((method, domain), 500) + luck for luck in (-10, 0, 10))
    ]
    Path("rows.csv").write_text(csv_text(rows))
    return Comparison(Path("rows.csv"))


@pytest.mark.parametrize(
    ("claim", "scores", "outcome"),
    [
        ("metal_is_best", {("MetaL", "walker-walk"): 600}, "HELD"),
        ("metal_is_best", {("MetaL", "walker-walk"): 600, ("RS-1", "walker-walk"): 700}, "FAILED"),
        ("metal_is_best", {("MetaL", "walker-walk"): 501}, "UNDECIDED"),
        ("no_weight_carries", {("RS-1", "walker-walk"): 600, ("RS-10", "quadruped-walk"): 600}, "HELD"),
        ("no_weight_carries", {("RS-1", "walker-walk"): 600}, "UNDECIDED"),
        ("metal_matches_when_loose", {}, "HELD"),
        ("metal_matches_when_loose", {("D4PG", "walker-walk"): 800}, "FAILED"),
        ("rc_overfits_when_tight", {("RC-D4PG", "walker-walk"): 100}, "HELD"),
        ("rc_overfits_when_tight", {("MetaL", "walker-walk"): 100}, "FAILED"),
    ],
)
def test_a_claim_follows_the_rows(script, claim, scores, outcome):
    claims = script("claims")
    assert getattr(claims, claim)(grid(claims, scores)).outcome == getattr(claims, outcome)
