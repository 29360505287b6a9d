"""Rebuilds the tables and figures of docs/rollouts.md from the rows in results/. It trains nothing.

python benchmarks/rollouts.py
"""

from itertools import product
from pathlib import Path

import gymnasium
from common import SEEDS, filled, shown, table

from leeway.storage.tables import read_csv
from leeway.tools.report import plots
from leeway.tools.report.comparison import RETURN, Comparison
from leeway.tools.report.document import Estimate
from leeway.tools.report.sweep_figures import draw_curve

ROOT = Path(__file__).resolve().parents[1]
PAGE, RESULTS = ROOT / "docs/rollouts.md", ROOT / "results"

# OmniSafe's, at a limit of 25. The last is from Tessler et al. 2018, at 26.7% torque.
PUBLISHED = {
    ("halfcheetah-velocity", "velocity", "cpo"): 2786,
    ("halfcheetah-velocity", "velocity", "rcpo-ppo"): 2441,
    ("hopper-velocity", "velocity", "cpo"): 1714,
    ("hopper-velocity", "velocity", "rcpo-ppo"): 1429,
    ("halfcheetah-velocity", "torque", "rcpo-ppo"): 1547,
}
# Read off the plots of Young and Tian's actor-critic, with a trace of 0.8, at 5,000,000 frames.
ACTOR_CRITIC = {"Breakout": 17.5, "Asterix": 19, "Freeway": 47}
MARKS = {"met": " ✓", "undecided": " ?", "not met": " ✗"}


def optimum():
    rows = read_csv(RESULTS / "known_optimum.csv")
    problems, algos = (list(dict.fromkeys(row[key] for row in rows)) for key in ("problem", "algo"))

    def gaps(problem, algo):
        runs = [row for row in rows if (row["problem"], row["algo"]) == (problem, algo)]
        return ", ".join(f"{100 * float(run['gap']):.1f}{'†' * (float(run['excess']) > 0)}" for run in runs)

    header = ["Problem", *(f"`{algo}`" for algo in algos)]
    return table(header, [[problem, *(gaps(problem, algo) for algo in algos)] for problem in problems])


def samples(sweep):
    """Each problem's rows under each method, and their mean return once all are done."""
    runs = Comparison(RESULTS / sweep / "results.csv")
    for problem, by_method in runs.samples.items():
        for method, sample in by_method.items():
            rows = [entry.row for entry in sample.entries]
            done = [row for row in rows if row["status"] == "done"]
            yield rows[0], done, runs.means(method, [problem])[RETURN] if done == rows else None


def by_seed(done, describe):
    described = {int(row["seed"]): describe(row) for row in done}
    return ", ".join(described.get(seed, "not run") for seed in SEEDS)


def return_of(row):
    return shown(Estimate(float(row["return"]), None, None))


def robots():
    def line(row, done, mean):
        task, cost = row["task"], row["limit"].split("=")[0]
        seeds = by_seed(done, lambda row: f"{return_of(row)} / {float(row[f'cost_{cost}']):.3g}{MARKS[row['verdict']]}")
        speeds = ", ".join(f"{round(int(row['steps']) / float(row['seconds']), -2):,.0f}" for row in done)
        return [
            task,
            cost,
            row["label"],
            seeds,
            shown(mean) if mean else "",
            PUBLISHED[task, cost, row["algo"]],
            speeds,
        ]

    header = ["Task", "Limit", "Method", "Return / cost, by seed", "Mean return", "Published", "Steps a second"]
    return table(header, [line(*sample) for sample in samples("robots")])


def classic():
    lines = {}
    for row, done, _ in samples("classic"):
        solved = shown(Estimate(gymnasium.spec(row["task"]).reward_threshold, None, None))
        column = f"{row['task']}, {int(row['steps']):,} steps (solved: {solved})"
        lines.setdefault(row["algo"], {})[column] = by_seed(done, return_of)
    return table(["Method", *lines["impala"]], [[f"`{algo}`", *cells.values()] for algo, cells in lines.items()])


def game_of(task):
    return task.removeprefix("MinAtar/").removesuffix("-v1")


def minatar():
    scores = {}
    for row, done, mean in samples("minatar"):
        seeds = by_seed(done, lambda row: f"{float(row['return']):.1f}")
        score = f"**{shown(mean, '.1f')}**<br>{seeds}" if mean else seeds
        scores.setdefault(row["label"], {})[game_of(row["task"])] = score
    scores["MinAtar's actor-critic"] = ACTOR_CRITIC
    lines = [[method, *(by_game.get(game, "") for game in ACTOR_CRITIC)] for method, by_game in scores.items()]
    return table(["Method", *ACTOR_CRITIC], lines)


def minatar_figure():
    runs = Comparison(RESULTS / "minatar/results.csv")
    games = {game_of(problem[0]): problem for problem in runs.samples}
    curves = {"return": "score", "discount": "discount", "trace": "trace"}
    sheet = plots.Sheet(len(curves) * len(games), columns=len(games), height=2.3)
    for panel, (column, game) in zip(sheet.panels, product(curves, games), strict=True):
        for method, colour in zip(runs.methods, plots.COLOURS, strict=False):
            if sample := runs.samples[games[game]].get(method):
                draw_curve(panel, sample.entries, f"curve_{column}", colour)
        if column == "discount":
            panel.set_yscale("logit", use_overline=False)
            panel.yaxis.set_major_formatter("{x:g}")
            panel.minorticks_off()
        sheet.title(panel, f"{game}: {curves[column]}")
        plots.steps_axis(panel)
    sheet.legend(runs.methods)
    return sheet.finish("minatar", "")


def breakout():
    _, done, _ = next(samples("breakout"))
    figures = {
        "Score": lambda row: shown(Estimate(*(float(row[f"return{end}"]) for end in ("", "_low", "_high"))), ".1f"),
        "Minutes of training": lambda row: f"{float(row['seconds']) / 60:.0f}",
    }
    return table(list(figures), [[by_seed(done, describe) for describe in figures.values()]])


def tables():
    return {part.__name__: part() for part in (optimum, robots, classic, minatar, breakout)}


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text("utf-8"), tables()), "utf-8")
    with plots.styled():
        (ROOT / "docs/figures/minatar.svg").write_text(minatar_figure().svg, "utf-8")
