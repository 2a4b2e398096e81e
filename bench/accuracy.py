"""Test error and one-thread CPU time on real tables: architope beside boosted trees."""

import argparse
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

import pandas as pd
import trees
from markdown_table import print_table
from tables import TABLES, Table, write_split

Score = dict[str, Any]  # The output of `evaluate --json`, and "seconds".
Scores = dict[str, dict[str, Score]]  # By contender, then by table.

PEERS = {
    "lightgbm": trees.tuned_lightgbm,
    "catboost": trees.default_catboost,
    "lightgbm-default": trees.default_lightgbm,
}
OWN_PARTITION = "the table's"
FITS = {
    "standard": {"--effort": "standard", "--partition": OWN_PARTITION},
    "standard-none": {"--effort": "standard", "--partition": "none"},
    "standard-auto": {"--effort": "standard", "--partition": "auto"},
    "quick": {"--effort": "quick", "--partition": OWN_PARTITION},
    "quick-none": {"--effort": "quick", "--partition": "none"},
    "mse": {"--effort": "standard", "--partition": "none", "--loss": "mse"},
    "no-flags": {},
}
FORWARD_CONTENDERS = {"lightgbm-default", "no-flags"}
RATIOS = [  # Measure, numerator, denominator, and the limits on the mean and on the worst table.
    ("mae", "standard", "lightgbm", 0.90, 1.05),
    ("seconds", "standard-none", "lightgbm", 0.50, None),
    ("mae", "quick", "catboost", 0.92, None),
    ("seconds", "quick-none", "catboost", 1.00, None),
    ("rmse", "mse", "catboost", 0.92, None),
    ("mae", "standard", "standard-none", None, 1.01),
    ("mae", "quick", "quick-none", None, 1.01),
    ("mae", "standard-auto", "standard-none", None, 1.01),
    ("seconds", "standard-auto", "standard-none", 1.50, None),
    ("mae", "no-flags", "lightgbm-default", 1.10, None),
]
MEASURES = {"mae": "test MAE", "rmse": "test RMSE", "seconds": "CPU seconds"}


def score_peer(name: str, table: Table, train: Path, test: Path) -> Score:
    train_rows, test_rows = pd.read_csv(train), pd.read_csv(test)
    start = time.process_time()
    model = trees.fit(PEERS[name], table, train_rows)
    seconds = time.process_time() - start
    error = model.predict(test_rows) - test_rows[table.target]
    return {"mae": error.abs().mean(), "rmse": (error**2).mean() ** 0.5, "seconds": seconds}


def score_architope(binary: str, name: str, table: Table, train: Path, test: Path) -> Score:
    model = train.with_name("model.architope")
    command = [binary, "fit", str(train), "--target", table.target, "--threads", "1"]
    for flag, value in FITS[name].items():
        command += [flag, str(table.partition) if value == OWN_PARTITION else value]
    start = os.times()
    fit = subprocess.run([*command, "--out", model], capture_output=True, text=True)
    end = os.times()
    if fit.returncode:
        raise RuntimeError(f"{' '.join(command)} exited with {fit.returncode}:\n{fit.stderr}")
    seconds = end.children_user + end.children_system - start.children_user - start.children_system
    output = subprocess.check_output(
        [binary, "evaluate", model, test, "--json", "--interval", "0.9"]
    )
    return {**json.loads(output), "seconds": seconds}


def score(binary: str, data: Path, name: str, table: str) -> Score:
    with tempfile.TemporaryDirectory() as folder:
        files = write_split(TABLES[table], data, Path(folder))
        if name in PEERS:
            result = score_peer(name, TABLES[table], *files)
        else:
            result = score_architope(binary, name, TABLES[table], *files)
    print(f"{table}, {name}: {result['mae']:.5g} in {result['seconds']:.1f} s", file=sys.stderr)
    return result


def run_of(name: str, table: str) -> tuple[str, str]:
    """A table with no partition shares the run that has none."""
    shared = FITS.get(name, {}).get("--partition") == OWN_PARTITION and not TABLES[table].partition
    return (f"{name}-none" if shared else name), table


def print_figures(scores: Scores) -> None:
    tables = [table for table in TABLES if any(table in row for row in scores.values())]
    for measure, title in MEASURES.items():
        style = ".1f" if measure == "seconds" else ".5g"
        rows = (
            [
                table,
                *(f"{s[table][measure]:{style}}" if table in s else "" for s in scores.values()),
            ]
            for table in tables
        )
        print_table([title, *scores], rows)


def check(
    what: str, value: float, low: float | None = None, high: float | None = None
) -> list[str]:
    limits = [f"{word} {x:.2f}" for word, x in (("at least", low), ("at most", high)) if x]
    met = (low is None or value >= low) and (high is None or value <= high)
    return [what, f"{value:.3f}", ", ".join(limits), ("yes" if met else "**no**") if limits else ""]


def print_targets(scores: Scores) -> None:
    rows = []
    for measure, name, other, mean_limit, worst_limit in RATIOS:
        ours, theirs = scores.get(name, {}), scores.get(other, {})
        if ratios := {t: ours[t][measure] / theirs[t][measure] for t in ours if t in theirs}:
            what = f"{MEASURES[measure]}, {name} / {other}"
            mean, worst = geometric_mean(ratios.values()), max(ratios, key=lambda t: ratios[t])
            rows.append(check(f"{what}: geometric mean of {len(ratios)}", mean, high=mean_limit))
            rows.append(check(f"{what}: worst ({worst})", ratios[worst], high=worst_limit))
    standard = scores.get("standard", {})
    if housing := standard.get("housing"):
        rows.append(check("test MAE, standard: housing, $100,000", housing["mae"] / 1e5, high=0.24))
    if coverages := [(s["coverage"], table) for table, s in standard.items()]:
        for word, (value, table) in (("lowest", min(coverages)), ("highest", max(coverages))):
            rows.append(check(f"90% coverage, standard: {word} ({table})", value, 0.88, 0.95))
    if parts := [
        (part["coverage"], f"{table}, {name}")
        for table, s in standard.items()
        for name, part in s["parts"].items()
        if part["rows"] >= 200
    ]:
        value, where = min(parts)
        rows.append(
            check(f"90% coverage, standard: worst part of 200+ rows ({where})", value, 0.85)
        )
    if rows:
        print_table(["check", "measured", "target", "met"], rows)


def main() -> None:
    contenders = [*PEERS, *FITS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architope")
    parser.add_argument("data", type=Path)
    parser.add_argument("--tables", default=",".join(TABLES), help="default: %(default)s")
    parser.add_argument("--only", default=",".join(contenders), help="default: %(default)s")
    parser.add_argument("--json", type=Path, help="write the scores here")
    parser.add_argument("--reuse", type=Path, help="an earlier --json, for whatever is not run")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    tables, names = args.tables.split(","), args.only.split(",")
    if unknown := (set(tables) - set(TABLES)) | (set(names) - set(contenders)):
        parser.error(f"unknown: {', '.join(sorted(unknown))}; --help lists the names")

    earlier: Scores = json.loads(args.reuse.read_text()) if args.reuse else {}
    scores = {name: {t: s[t] for t in tables if t in s} for name, s in earlier.items()}
    wanted = [
        (name, table)
        for table in tables
        for name in names
        if TABLES[table].forward == (name in FORWARD_CONTENDERS)
    ]
    with ProcessPoolExecutor(args.jobs, max_tasks_per_child=1) as pool:
        runs = dict.fromkeys(run_of(*pair) for pair in wanted)
        futures = {run: pool.submit(score, args.architope, args.data, *run) for run in runs}
        try:
            for name, table in wanted:
                scores.setdefault(name, {})[table] = futures[run_of(name, table)].result()
                if args.json:
                    args.json.write_text(json.dumps(scores, indent=1))
        finally:
            pool.shutdown(cancel_futures=True)
    scores = {name: scores[name] for name in contenders if scores.get(name)}
    print_figures(scores)
    print_targets(scores)


if __name__ == "__main__":
    main()
