"""What the benchmark scripts share. Each takes the CSV file to write, and exits 1 if it misses a target."""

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


def record(rows):
    """Write each row as it arrives."""
    done = []
    for row in rows:
        done.append(row)
        print(row, flush=True)
        Path(sys.argv[1]).write_text(csv_text(done))
    return done
