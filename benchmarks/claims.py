"""The claims made for MetaL, each put to the rows of the laptop protocol."""

from typing import NamedTuple

import numpy as np
from common import shown

from leeway.maths.intervals import bootstrap_mean
from leeway.tools.report.comparison import OVERSHOOT, PENALIZED, RETURN
from leeway.tools.rows import curves_in

DOMAINS = "cartpole-swingup", "walker-walk", "quadruped-walk"
ALL = "All three"
SHAPED = "RS-0.1", "RS-1", "RS-10", "RS-100"
SEVEN = "D4PG", "MetaL", "RC-D4PG", *SHAPED
LOOSE, TIGHT = "0.3", "0.05"
MATCH = 50  # A twentieth of the highest possible return.
FALLEN, SETTLED = 0.01, 0.05

# In this order, `min` is "and" and `max` is "or".
FAILED, UNDECIDED, HELD = range(3)


class Finding(NamedTuple):
    outcome: int
    header: list[str]
    rows: list[list[str]]


def cells(runs, domains=DOMAINS, safety=None):
    return [problem for problem in sorted(runs.samples) if problem[0] in domains and safety in (None, problem[1])]


def above(figure, level):
    """Whether its whole interval is."""
    if figure.low is None or figure.low <= level <= figure.high:
        return UNDECIDED
    return HELD if figure.low > level else FAILED


def below(figure, level):
    return HELD - above(figure, level)


def metal_is_best(runs):
    leads = {rival: runs.lead("MetaL", rival, cells(runs))[PENALIZED] for rival in SEVEN if rival != "MetaL"}
    outcome = min(above(lead, 0) for lead in leads.values())
    return Finding(outcome, ["MetaL's lead over", *leads], [["Penalized return", *map(shown, leads.values())]])


def no_weight_carries(runs):
    """Each weight loses to another in some domain."""
    beaten = [
        max(
            above(runs.lead(other, weight, cells(runs, [domain]))[PENALIZED], 0)
            for domain in DOMAINS
            for other in SHAPED
            if other != weight
        )
        for weight in SHAPED
    ]
    rows = [
        [domain, *(shown(runs.means(weight, cells(runs, [domain]))[PENALIZED]) for weight in SHAPED)]
        for domain in DOMAINS
    ]
    return Finding(min(beaten), ["Penalized return", *SHAPED], rows)


def _metal_leads(runs, rival, safety):
    """In each domain, and over all of them."""
    groups = {domain: [domain] for domain in DOMAINS} | {ALL: DOMAINS}
    return {name: runs.lead("MetaL", rival, cells(runs, domains, safety)) for name, domains in groups.items()}


def metal_matches_when_loose(runs):
    rivals = "D4PG", "RC-D4PG"
    leads = [_metal_leads(runs, rival, LOOSE) for rival in rivals]
    outcome = min(above(lead[ALL][PENALIZED], -MATCH) for lead in leads)
    rows = [[name, *(shown(lead[name][PENALIZED]) for lead in leads)] for name in leads[0]]
    return Finding(outcome, ["MetaL's lead in penalized return", *(f"over {rival}" for rival in rivals)], rows)


def rc_overfits_when_tight(runs):
    """It gives up more return than its lower cost is worth."""
    leads = _metal_leads(runs, "RC-D4PG", TIGHT)
    rows = [
        [name, shown(lead[PENALIZED]), shown(lead[RETURN]), shown(lead[OVERSHOOT], ".2f")]
        for name, lead in leads.items()
    ]
    outcome = min(above(leads[ALL][measure], 0) for measure in (PENALIZED, RETURN))
    return Finding(outcome, ["MetaL less RC-D4PG", "Penalized return", "Return", "Overshoot"], rows)


def metal_settles(infeasible):
    (samples,) = infeasible.samples.values()
    figures = {method: _settling([entry.row for entry in sample.entries]) for method, sample in samples.items()}
    rows = [
        [method, shown(step_share, ".2g"), shown(last, ".2f"), shown(drift, ".1%")]
        for method, (step_share, last, drift) in figures.items()
    ]
    step_share, _, drift = figures["MetaL"]
    header = ["Method", "Last step size, over its highest", "Last λ", "Its change in the last quarter"]
    return Finding(min(below(step_share, FALLEN), below(drift, SETTLED)), header, rows)


def _settling(rows):
    steps, values = (curves_in(rows, f"curve_{kind}_joint_velocity") for kind in ("step_size", "lambda"))
    last, earlier = values[:, -1], values[:, values.shape[1] * 3 // 4 - 1]
    return [bootstrap_mean(each) for each in (steps[:, -1] / np.nanmax(steps, 1), last, abs(last - earlier) / last)]
