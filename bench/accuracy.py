"""Test error and one-thread CPU time on real tables: architope beside boosted trees and AutoML."""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
import trees
from markdown_table import print_table
from tables import TABLES, Table, listed_tables, write_split

Score = dict[str, Any]  # The output of `evaluate --json`, with "seconds", "megabytes" and "error".
Scores = dict[str, dict[str, Score]]  # By contender, then by table.

PEERS = {
    "lightgbm": trees.tuned_lightgbm,
    "catboost": trees.default_catboost,
    "lightgbm-default": trees.default_lightgbm,
}
QUANTILES = "lightgbm-quantiles"
FITS = {
    "standard": [],
    "quick": ["--effort", "quick"],
    "thorough": ["--effort", "thorough"],
    "neighbours": ["--neighbours"],
    "one-part": ["--partition", "none"],
    "own-parts": ["--partition"],  # By the table's own column.
}
# The eight tables are fitted and judged by MAE, and the others by squared error.
SUITES = {
    "eight": [
        "lightgbm",
        "catboost",
        QUANTILES,
        "standard",
        "quick",
        "neighbours",
        "one-part",
        "own-parts",
    ],
    "forward": ["lightgbm-default", "standard"],
    "arena": ["catboost", QUANTILES, "standard", "quick", "thorough"],
    "more": [QUANTILES, "standard"],
}
LISTED = {"arena": ["autogluon", "catboost_default"], "more": ["lightgbm"]}
RATIOS = [  # Suite, measure, numerator, denominator, and the limits on the mean and on the worst.
    ("eight", "error", "standard", "lightgbm", 0.875, 1.02),
    ("eight", "seconds", "standard", "lightgbm", 0.75, None),
    ("eight", "error", "neighbours", "lightgbm", 0.85, None),
    ("eight", "error", "quick", "catboost", 0.92, None),
    ("eight", "seconds", "quick", "catboost", 1.00, None),
    ("eight", "error", "own-parts", "one-part", None, 1.01),
    ("eight", "error", "standard", "one-part", None, 1.01),
    ("eight", "seconds", "standard", "one-part", 1.50, None),
    ("forward", "error", "standard", "lightgbm-default", 1.10, None),
    ("arena", "error", "standard", "autogluon", 0.97, 1.03),
    ("arena", "error", "thorough", "standard", 1.00, None),
    ("arena", "error", "quick", "catboost_default", 1.00, None),
    ("arena", "seconds", "quick", "catboost", 0.60, None),
    ("more", "error", "standard", "lightgbm", None, 1.01),
    *(
        (suite, "interval", "standard", QUANTILES, 1.00, None)
        for suite in ("eight", "arena", "more")
    ),
]
MEASURES = {
    "error": "test error",
    "seconds": "CPU seconds",
    "megabytes": "model, MB",
    "interval": "interval score",
    "coverage": "coverage",
    "estimate": "estimated / test MAE",
}
LEAST_COUNT = 1e-3  # A predicted count of 0 would make the Poisson deviance infinite.


def suite_of(name: str) -> str:
    return name.split("/")[0] if "/" in name or name == "forward" else "eight"


def error_of(metric: str, predicted: Any, actual: Any) -> float:
    if metric == "poisson_deviance":
        mean = np.maximum(predicted, LEAST_COUNT)
        return float(2 * np.mean(actual * np.log(np.maximum(actual, 1) / mean) - actual + mean))
    gaps = np.abs(predicted - actual)
    return float(gaps.mean() if metric == "mae" else np.sqrt((gaps**2).mean()))


def interval_score(lower: Any, upper: Any, actual: Any) -> float:
    """Of 90% intervals: the width, and 20 times the distance of a target outside."""
    outside = np.maximum(lower - actual, 0) + np.maximum(actual - upper, 0)
    return float(np.mean(upper - lower + 20 * outside))


def run_peer(name: str, table: Table, train: Path, test: Path) -> tuple[Any, Score]:
    rows = pd.read_csv(train)
    start = time.process_time()
    model = trees.fit(PEERS[name], table, rows)
    seconds = time.process_time() - start
    return model.predict(pd.read_csv(test)), {"seconds": seconds}


def run_architope(binary: str, flags: list[str], train: Path, test: Path) -> tuple[Any, Score]:
    model = train.with_name("model.architope")

    def call(*words: object) -> bytes:
        done = subprocess.run([binary, *map(str, words)], capture_output=True)
        if done.returncode:
            raise RuntimeError(f"{words} exited with {done.returncode}:\n{done.stderr.decode()}")
        return done.stdout

    start = os.times()
    call("fit", train, *flags, "--threads", 1, "--out", model)
    end = os.times()
    seconds = end.children_user + end.children_system - start.children_user - start.children_system
    figures = json.loads(call("evaluate", model, test, "--json", "--interval", 0.9))
    predicted = pd.read_csv(io.BytesIO(call("predict", model, test, "--interval", 0.9)))
    figures["estimate"] = (
        json.loads(call("inspect", model, "--json"))["error"]["mae"] / figures["mae"]
    )
    return predicted, {**figures, "seconds": seconds, "megabytes": model.stat().st_size / 1e6}


def score(binary: str, data: Path, name: str, table: Table, metric: str) -> Score:
    with tempfile.TemporaryDirectory() as folder:
        train, test = write_split(table, data, Path(folder))
        actual = pd.read_csv(test)[table.target]
        if name == QUANTILES:
            lower, upper = trees.conformal_lightgbm(table, pd.read_csv(train), pd.read_csv(test))
            return {"interval": interval_score(lower, upper, actual)}
        if name in PEERS:
            predicted, result = run_peer(name, table, train, test)
        else:
            flags = [*FITS[name], *([table.partition or "none"] if name == "own-parts" else [])]
            flags += ["--target", table.target, *([] if metric == "mae" else ["--loss", "mse"])]
            columns, result = run_architope(binary, flags, train, test)
            predicted = columns.prediction
            result["interval"] = interval_score(columns.lower, columns.upper, actual)
        result["error"] = error_of(metric, predicted, actual)
    print(
        f"{table.file}, {name}: {result['error']:.5g} in {result['seconds']:.1f} s", file=sys.stderr
    )
    return result


def print_figures(scores: Scores, tables: list[str]) -> None:
    for measure, title in MEASURES.items():
        style = ".1f" if measure in ("seconds", "megabytes") else ".5g"
        shown = {
            name: {t: f"{own[t][measure]:{style}}" for t in tables if measure in own.get(t, {})}
            for name, own in scores.items()
        }
        if shown := {name: own for name, own in shown.items() if own}:
            print_table(
                [title, *shown], ([t, *(own.get(t, "") for own in shown.values())] for t in tables)
            )


def check(
    what: str, value: float, low: float | None = None, high: float | None = None
) -> list[str]:
    limits = [f"{word} {x:g}" for word, x in (("at least", low), ("at most", high)) if x]
    met = (low is None or value >= low) and (high is None or value <= high)
    return [what, f"{value:.3f}", ", ".join(limits), ("yes" if met else "**no**") if limits else ""]


def print_targets(scores: Scores) -> None:
    rows = []
    for suite, measure, name, other, mean_limit, worst_limit in RATIOS:
        ours, theirs = scores.get(name, {}), scores.get(other, {})
        both = [t for t in ours if t in theirs and suite_of(t) == suite]
        if ratios := {t: ours[t][measure] / theirs[t][measure] for t in both}:
            what = f"{suite}, {MEASURES[measure]}, {name} / {other}"
            mean, worst = geometric_mean(ratios.values()), max(ratios, key=lambda t: ratios[t])
            rows.append(check(f"{what}: geometric mean of {len(ratios)}", mean, high=mean_limit))
            rows.append(check(f"{what}: worst ({worst})", ratios[worst], high=worst_limit))
    if standard := {t: own for t, own in scores.get("standard", {}).items() if t != "forward"}:
        size, table = max((own["megabytes"], t) for t, own in standard.items())
        rows.append(check(f"model, MB: largest ({table})", size, high=15))
    if coverages := [(own["coverage"], t) for t, own in standard.items() if suite_of(t) == "eight"]:
        for word, (value, table) in (("lowest", min(coverages)), ("highest", max(coverages))):
            rows.append(check(f"eight, 90% coverage: {word} ({table})", value, 0.88, 0.95))
    if parts := [
        (part["coverage"], f"{table}, {name}")
        for table, own in scores.get("own-parts", {}).items()
        for name, part in own["parts"].items()
        if part["rows"] >= 200
    ]:
        value, where = min(parts)
        rows.append(check(f"eight, 90% coverage: worst part of 200+ rows ({where})", value, 0.85))
    if rows:
        print_table(["check", "measured", "target", "met"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architope")
    parser.add_argument("data", type=Path)
    parser.add_argument("--tables", default=",".join(SUITES), help="tables, or of %(default)s")
    parser.add_argument(
        "--only", default=",".join([*PEERS, QUANTILES, *FITS]), help="default: %(default)s"
    )
    parser.add_argument("--json", type=Path, help="write the scores here")
    parser.add_argument("--reuse", type=Path, help="an earlier --json, for whatever is not run")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    scores: Scores = json.loads(args.reuse.read_text()) if args.reuse else {}
    known = {name: (table, "mae") for name, table in TABLES.items()}
    for suite in (suite for suite in LISTED if (args.data / suite).exists()):
        for name, (table, row) in listed_tables(args.data, suite).items():
            if row.get("task", "regression") == "regression" and not row.get("text"):
                known[name] = table, row["metric"]
                for peer in LISTED[suite]:
                    scores.setdefault(peer, {})[name] = {"error": float(row[peer])}
    asked, names = set(args.tables.split(",")), set(args.only.split(","))
    if unknown := (asked - set(known) - set(SUITES)) | (names - {*PEERS, QUANTILES, *FITS}):
        parser.error(f"unknown: {', '.join(sorted(unknown))}; --help lists the names")

    with ProcessPoolExecutor(args.jobs, max_tasks_per_child=1) as pool:
        futures = {
            (name, table): pool.submit(score, args.architope, args.data, name, *known[table])
            for table in known
            for name in SUITES[suite_of(table)]
            if name in names and asked & {table, suite_of(table)}
        }
        try:
            for (name, subject), future in futures.items():
                scores.setdefault(name, {})[subject] = future.result()
                if args.json:
                    args.json.write_text(json.dumps(scores, indent=1))
        finally:
            pool.shutdown(cancel_futures=True)
    for suite in SUITES:
        print_figures(scores, [table for table in known if suite_of(table) == suite])
    print_targets(scores)


if __name__ == "__main__":
    main()
