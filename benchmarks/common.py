"""What the benchmark scripts share. Each exits 1 if it misses a target."""

import re
import sys
import time
from pathlib import Path

from leeway.storage.tables import csv_text

SEEDS = (1, 2, 3)
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def timed(function, *arguments, **keywords):
    """Its seconds, and its result."""
    began = time.perf_counter()
    result = function(*arguments, **keywords)
    return time.perf_counter() - began, result


def shown(figure, form=".0f"):
    """An estimate, with its interval if it has one."""
    if figure is None:
        return "not run"
    interval = "" if figure.low is None else f" ({figure.low:z{form}} to {figure.high:z{form}})"
    return re.sub(r"(?<!e)-", "\N{MINUS SIGN}", f"{figure.mean:z{form}}{interval}")


def table_row(cells):
    return f"| {' | '.join(map(str, cells))} |"


def table(header, rows):
    return "\n".join([table_row(header), "|---" * len(header) + "|", *map(table_row, rows)])


def filled(page, parts):
    return re.sub(r"(?s)(<!-- (.+?) -->\n).*?(<!-- end -->)", lambda at: f"{at[1]}{parts[at[2]]}\n\n{at[3]}", page)


def record(rows):
    """Write each row as it arrives, to the CSV file that the script was given."""
    done = []
    for row in rows:
        done.append(row)
        print(row, flush=True)
        Path(sys.argv[1]).write_text(csv_text(done))
    return done
