"""Times the estimator beside the command that it runs, at 1,000,000 x 10, and prints a Markdown table."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import gmm
from gmm._command import _program

ROWS, COLUMNS, CLUSTERS, REPEATS = 1_000_000, 10, 10, 3


def least_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    rng = np.random.default_rng(1)
    X = 3 * rng.normal(size=(CLUSTERS, COLUMNS))[rng.integers(CLUSTERS, size=ROWS)] + rng.normal(size=(ROWS, COLUMNS))
    frame = pd.DataFrame(X).add_prefix("v")
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "X.npy")
        np.save(data, X)
        command = [_program(), "fit", str(data), "-o", str(data.with_suffix(".json"))]
        alone = least_seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    print(f"| Fit | Seconds | Overhead |\n|---|---|---|\n| The command, on a .npy file | {alone:.2f} | |")
    for name, seconds in {
        "An array": least_seconds(lambda: gmm.Mixture().fit(X)),
        "A data frame": least_seconds(lambda: gmm.Mixture().fit(frame)),
    }.items():
        print(f"| {name} | {seconds:.2f} | {seconds / alone - 1:.0%} |")


if __name__ == "__main__":
    main()
