"""Whether fit's estimate and its 90% intervals come true on generated tables, and its forecasts."""

import argparse
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from kinds import KINDS, NEW_ROWS, Kind
from markdown_table import print_table


def fit_and_score(binary: str, known: Any, new: Any, *flags: str) -> tuple[Any, Any]:
    """What `inspect` says of the model, and `evaluate` of the new rows."""
    with tempfile.TemporaryDirectory() as folder:

        def call(*words: str) -> bytes:
            return subprocess.run(
                [binary, *words], cwd=folder, capture_output=True, check=True
            ).stdout

        known.to_csv(Path(folder) / "known.csv", index=False)
        new.to_csv(Path(folder) / "new.csv", index=False)
        call("fit", "known.csv", "--target", "y", "--threads", "1", "--out", "m", *flags)
        scores = call("evaluate", "m", "new.csv", "--interval", "0.9", "--json")
        return json.loads(call("inspect", "m", "--json")), json.loads(scores)


def calibration(binary: str, kind: Kind, seed: int) -> tuple[float, float]:
    """The estimated MAE over the true one, and the coverage."""
    random = np.random.default_rng(seed)
    if kind.later:
        table = kind.draw(random, kind.rows * 6 // 5)
        known, new = table[: kind.rows], table[kind.rows :]
    else:
        known, new = kind.draw(random, kind.rows), kind.draw(random, NEW_ROWS)
    card, scores = fit_and_score(binary, known, new, *kind.flags)
    estimate = card["latest" if kind.later and "--time" not in kind.flags else "error"]
    return estimate["mae"] / scores["mae"], scores["coverage"]


def forecast_row(binary: str, sales: Any, weeks_back: int) -> list[str]:
    dates = sorted(sales.Date.unique())
    ahead = dates[len(dates) - weeks_back :][:8]
    known, new = sales[sales.Date < ahead[0]], sales[sales.Date.isin(ahead)]
    year_before = sales.groupby("Store").y.shift(52)[new.index]
    errors = [(new.y - year_before).abs().mean()]
    errors += [
        fit_and_score(binary, known, new, *flags)[1]["mae"] for flags in ([], ["--time", "Date"])
    ]
    return [known.Date.max(), *(f"{error:,.0f}" for error in errors)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architope", type=Path)
    parser.add_argument("--kinds", default=";".join(KINDS), help="separated by ;")
    parser.add_argument("--seeds", default="101,102,103,104")
    parser.add_argument("--walmart", type=Path, help="its weekly sales, to forecast")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    binary, seeds = str(args.architope.resolve()), [int(seed) for seed in args.seeds.split(",")]

    def kind_row(name: str) -> list[str]:
        ratio, coverage = np.mean(
            [calibration(binary, KINDS[name], seed) for seed in seeds], axis=0
        )
        met = 0.85 <= ratio <= 1.25 and 0.87 <= coverage <= 0.95
        return [name, f"{ratio:.2f}", f"{coverage:.1%}", "yes" if met else "**no**"]

    with ThreadPoolExecutor(args.jobs) as pool:
        rows = pool.map(kind_row, filter(None, args.kinds.split(";")))
        print_table(["kind", "estimate / true error", "coverage", "met"], rows)
        if args.walmart:
            sales = pd.read_csv(args.walmart).rename(columns={"Weekly_Sales": "y"})
            rows = pool.map(lambda back: forecast_row(binary, sales, back), (8, 16, 24, 32))
            print_table(["trained up to", "a year before", "fit", "fit --time"], rows)


if __name__ == "__main__":
    main()
