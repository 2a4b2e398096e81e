"""What racing saves and what it costs, from the results of `compare` under each kind of search."""

import argparse
import csv
import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from markdown_table import print_table

NO_SETTINGS = {"status", "winner", "cv_error", "folds_run", "epochs_run", "epochs"}


@dataclass
class Search:
    error: float = float("nan")
    work: dict[tuple[str, ...], int] = field(default_factory=dict)  # Units x epochs, by run.


def read_searches(folder: Path) -> dict[str, Search]:
    searches: dict[str, Search] = defaultdict(Search)
    with (folder / "trials.csv").open() as file:
        for trial in csv.DictReader(file):
            if trial["status"] == "unopposed":
                continue
            search = searches[f"{trial['model']}, {trial['part']}"]
            # Trials that differ only in epochs share a run.
            run = tuple(value for key, value in trial.items() if key not in NO_SETTINGS)
            work = int(trial["height"]) * int(trial["epochs_run"]) * int(trial["folds_run"])
            search.work[run] = max(search.work.get(run, 0), work)
            if trial["winner"] == "true":
                search.error = float(trial["cv_error"])
    return searches


def read_seconds(folder: Path) -> dict[str, float]:
    models = json.loads((folder / "results.json").read_text())["models"]
    seconds = {name: model["t_time_s"] for name, model in models.items()}
    return seconds | {"all": sum(seconds.values())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exhaustive", type=Path, help="the --out of --search exhaustive")
    parser.add_argument("racing", type=Path, help="the --out of --search racing")
    args = parser.parse_args()

    rows = []
    raced = read_searches(args.racing)
    for name, whole in read_searches(args.exhaustive).items():
        part = raced[name]
        saving = sum(whole.work.values()) / sum(part.work.values())
        errors = f"{whole.error:.5g}", f"{part.error:.5g}", f"{part.error / whole.error - 1:+.1%}"
        rows.append([name, *errors, f"{saving:.1f}x"])
    print_table(["search", "exhaustive CV error", "racing", "change", "less work"], rows)

    before, after = read_seconds(args.exhaustive), read_seconds(args.racing)
    print_table(
        ["model", "exhaustive CPU seconds", "racing", "less time"],
        ([m, f"{s:.1f}", f"{after[m]:.1f}", f"{s / after[m]:.1f}x"] for m, s in before.items()),
    )


if __name__ == "__main__":
    main()
