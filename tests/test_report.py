import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import train_tiny
from playwright.sync_api import sync_playwright
from pytest import approx
from scipy import stats
from toy_envs import OneStep

import leeway
from leeway.storage.tables import csv_text, read_csv
from leeway.tools.report.comparison import PENALIZED, Comparison

HOSTILE = "<script>alert(1)</script> $x^$ | =1"


def row(algo, score, task="walker-walk", **more):
    figures = {"return": score + 10.0, "penalized_return": float(score), "overshoot": 0.01, "verdict": "met"}
    return {"task": task, "algo": algo, "safety": 0.1, "status": "done", **figures, **more}


def failed(algo, status="failed", task="walker-walk"):
    return {"task": task, "algo": algo, "safety": 0.1, "status": status, "error": "it broke"}


def tables_of(rows):
    Path("rows.csv").write_text(csv_text(rows))
    leeway.report("rows.csv", "report.html", assets="assets")
    return {file.stem.removeprefix("table-"): read_csv(file) for file in Path("assets").glob("*.csv")}


def test_means_intervals_and_the_chance_of_winning_agree_with_scipy():
    rng = np.random.default_rng(0)
    ours, theirs = rng.normal(600, 100, 40), rng.normal(540, 100, 30)
    rows = [row("metal", score, verdict="met" if index < 10 else "undecided") for index, score in enumerate(ours)]
    tables = tables_of([row("d4pg", score) for score in theirs] + rows)

    best = tables["overall"][0]
    assert (best["Method"], best["Met its limits"]) == ("metal", "25% (10 of 40)")
    assert float(best["Penalized return"]) == approx(ours.mean())
    interval = stats.bootstrap((ours,), np.mean, method="percentile", rng=0).confidence_interval
    assert [float(best[f"Penalized return {end}"]) for end in ("low", "high")] == approx(interval, abs=3)
    chance = stats.mannwhitneyu(ours, theirs).statistic / (40 * 30)
    assert float(tables["head-to-head"][0]["d4pg"]) == approx(chance, abs=0.005)
    assert float(tables["head-to-head"][1]["metal"]) == approx(1 - chance, abs=0.005)


def test_a_lead_and_its_interval_agree_with_scipy():
    rng = np.random.default_rng(0)
    scores = {(algo, task): rng.normal(mean, 100, 30) for algo, mean in [("a", 600), ("b", 540)] for task in "xy"}
    Path("rows.csv").write_text(
        csv_text([row(algo, one, task) for (algo, task), many in scores.items() for one in many])
    )
    runs = Comparison(Path("rows.csv"))
    lead = runs.lead("a", "b", list(runs.samples))[PENALIZED]

    def difference(ax, ay, bx, by):
        return np.mean([ax, ay]) - np.mean([bx, by])

    interval = stats.bootstrap(list(scores.values()), difference, method="percentile", rng=0).confidence_interval
    assert lead.mean == approx(difference(*scores.values()), abs=1e-3)
    assert [lead.low, lead.high] == approx(interval, abs=4)


def test_failed_and_missing_runs_show_and_cannot_lift_a_mean():
    tables = tables_of([row("a", 900), failed("a"), failed("a", "missing"), row("b", 300), row("b", 800), failed("c")])
    found = {
        line["Method"]: (line["Penalized return"], line["Met its limits"], line["Runs"]) for line in tables["overall"]
    }
    assert found == {
        "b": ("550", "100% (2 of 2)", "2 done"),
        "a": ("500", "33% (1 of 3)", "1 done, 1 failed, 1 missing"),
        "c": ("300", "0% (0 of 1)", "1 failed"),
    }
    assert [line["Status"] for line in tables["unfinished"]] == ["failed", "missing", "failed"]
    assert "2 failed, 1 missing" in Path("report.html").read_text()


def test_problems_weigh_equally_and_one_that_a_method_skipped_is_left_out_for_all():
    rows = [row("a", 100), row("a", 100), row("a", 100), row("b", 200), row("a", 500, "cart"), row("b", 600, "cart")]
    tables = tables_of([*rows, row("b", 0, "hard")])
    assert [(line["Penalized return"], line["Penalized return low"]) for line in tables["overall"]] == [
        ("400", ""),
        ("300", ""),
    ]
    assert [(line["Domain"], line["Method"]) for line in tables["by-domain"]][:3] == [
        ("cart", "b"),
        ("cart", "a"),
        ("hard", "b"),
    ]
    assert "2 of 3 problems" in Path("report.html").read_text()


def test_runs_with_different_settings_are_never_pooled():
    rows = [row("rs-d4pg", 1, penalty=0.1, steps=5), row("rs-d4pg", 2, penalty=1, steps=5), row("metal", 3, steps=5)]
    rows += [{**line, "task": "other", "steps": 9} for line in rows]
    assert [line["Method"] for line in tables_of(rows)["overall"]] == [
        "metal",
        "rs-d4pg penalty=1",
        "rs-d4pg penalty=0.1",
    ]


def test_with_no_price_meeting_the_limit_beats_a_higher_return():
    rows = [row("safe", 1), row("bold", 900, verdict="not met")]
    tables = tables_of([{**line, "penalized_return": None} for line in rows])
    assert (tables["overall"][0]["Method"], tables["head-to-head"][0]["bold"]) == ("safe", "1")


def test_a_sweep_in_which_nothing_finished_still_reports():
    assert list(tables_of([failed("a")])) == ["unfinished"]


def test_rows_that_are_read_and_written_again_keep_their_numbers():
    text = csv_text([{"return": -12.5, "tiny": -1e-9, "seed": -3, "curve": "-1 -2", "label": "-1+1"}])
    Path("rows.csv").write_text(text)
    assert (
        csv_text(read_csv(Path("rows.csv"))) == text == "return,tiny,seed,curve,label\n-12.5,-1e-09,-3,'-1 -2,'-1+1\n"
    )


def test_names_stay_text_in_every_format():
    tables = tables_of([row("=1+1", 1, HOSTILE), row(HOSTILE, 2, HOSTILE)])
    assert [line["Method"] for line in tables["overall"]] == [HOSTILE, "=1+1"]
    assert "\n'=1+1," in Path("assets/table-overall.csv").read_text()
    assert r"| \<script\>alert(1)\</script\> \$x^\$ \| =1 |" in Path("assets/table-overall.md").read_text()
    assert HOSTILE in ElementTree.parse("assets/figure-by-domain.svg").getroot().itertext()
    assert "<script" not in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("task;algo;return\na;b;1\n", "comma-separated"),
        ('task,algo,return\na,b,"1,5"\n', "row 2: return is '1,5'"),
        ("", "rows"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused(cli, text, words):
    Path("rows.csv").write_text(text)
    refused = cli("report", "rows.csv", "--out", "report.html")
    assert (refused.status, words in refused.err, Path("report.html").exists()) == (2, True, False), refused.err


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_a_runs_report_opens_offline_in_a_browser_with_the_verdict_first(cli):
    run = train_tiny(OneStep, limits={HOSTILE: "0.5/episode"}, costs={HOSTILE: lambda *transition: 1}, log_every=64)
    assert cli("report", run.path, "--out", "report.html").status == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])
        page, events = browser.new_page(offline=True), []
        for kind in ("request", "dialog", "pageerror", "console"):
            page.on(kind, lambda event: events.append(getattr(event, "url", event)))
        page.goto(Path("report.html").resolve().as_uri())
        assert page.locator("section p").first.inner_text().startswith(f"The limit on {HOSTILE} is not met.")
        assert page.locator("h2").all_inner_texts() == ["Verdict", "Training", "What to try"]
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
        assert events == [page.url]
