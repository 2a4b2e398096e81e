"""Remakes src/ensemble/portfolio.json from the training rows of many tables.

It trains random candidates on each table, then variations of the best, and lists them greedily:
each is the one that most lowers the held-out error of a blend with those before it, for its cost.
"""

import argparse
import hashlib
import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpus import Sample, generated_samples, real_samples

Settings = dict[str, Any]

# A value that is listed twice is drawn twice as often. None leaves a setting out.
SPACES: dict[str, dict[str, list[Any]]] = {
    "dense": {
        "height": [48, 64, 96, 128, 128, 192],
        "depth": [1, 2, 2, 2, 3, 3, 4],
        "activation": ["relu", "silu"],
        "dropout": [0, 0, 0, 0.1, 0.2, 0.3],
        "input-dropout": [0, 0, 0, 0, 0.05, 0.15],
        "rate": [0.004, 0.007, 0.01, 0.015, 0.025, 0.04],
        "weight-decay": [0.01, 0.03, 0.1, 0.2, 0.4, 0.8, 1.5],
        "epochs": [8, 15, 27, 45, 80, 130, 200],
        "batch": [128, 256, 256],
        "bins": [0, 0, 0, 4, 8, 16, 48],
        "feature-height": [0.25, 0.5, 1, 2],
        "grid": [0, 0, 0, 16, 32, 64, 256, 1024],
        "date-grid": [0, 500, 2000],
        "grid-fade": [0, 0.25, 0.5, 0.75],
        "embedding": [4, 8, 16],
        "label-gain": [0.05, 0.15, 0.5, 1],
        "codes": [False, False, True],
        "waves": [0, 32, 32, 64],
        "place-frequency": [30, 100, 200],
        "time-frequency": [300, 1000, 2500],
        "linear-path": [False, False, False, True],
        "power": [1, 0.5, 0.5, 0],
        "loss": [None, None, "huber:0.05", "huber:0.2"],
    },
    "trees": {
        "leaves": [4, 7, 15, 31, 63],
        "leaf-rows": [3, 5, 10, 20, 40],
        "bins": [63, 127, 255, 255, 1023],
        "rate": [0.03, 0.06, 0.1, 0.15],
        "epochs": [300, 600, 1200],
        "column-share": [0.25, 0.4, 0.6, 1],
        "row-share": [0.6, 0.8, 1],
        "penalty": [0, 1, 10],
        "random-cuts": [False, False, True],
        "power": [1, 0.5, 0],
        "loss": [None, "huber:0.1", "huber:0.2", "huber:0.4"],
    },
    "linear": {
        "bins": [0, 4, 8, 16],
        "linear": [False, False, True],
        "codes": [False, True],
        "penalty": [3, 10, 30, 100, 300],
        "power": [1, 0.5, 0],
        "epochs": [6],
    },
    "second-order": {"height": [6, 10, 16, 24], "linear": [False, True], "epochs": [60, 120, 200]},
}
SHARES = {"dense": 0.66, "trees": 0.23, "linear": 0.06, "second-order": 0.05}
LISTED = 48


@dataclass
class Results:
    """All candidates on one table."""

    sample: Sample
    errors: Any  # [held-out rows, candidates]; NaN where a candidate did not run.
    runs: Any  # Each one's time, in runs of the usual network.

    def losses(self, errors: Any) -> Any:
        return np.abs(errors) if self.sample.loss == "mae" else errors**2

    def log_error(self, errors: Any) -> Any:
        return np.log(self.losses(errors).mean(0)) / (1 if self.sample.loss == "mae" else 2)

    def blend(self, chosen: list[int]) -> Any:
        """The errors of a greedy blend. Each half of the rows gets weights from the other."""
        errors = np.nan_to_num(self.errors[:, chosen], nan=1e30)
        result = np.empty(len(errors))
        for half in (0, 1):
            own, other = errors[half::2], errors[1 - half :: 2]
            total, picks = np.zeros((len(other), 1)), []
            for _ in range(12):
                picks.append(self.losses(total + other).mean(0).argmin())
                total += other[:, picks[-1:]]
            result[half::2] = own[:, picks].mean(1)
        return result


def draw(rng: random.Random, parent: Settings | None = None) -> Settings:
    family = parent["family"] if parent else rng.choices(list(SHARES), list(SHARES.values()))[0]
    space = SPACES[family]
    changed = rng.sample(list(space), 1 + len(space) // 6) if parent else list(space)
    settings = {
        "family": family,
        **(parent or {}),
        **{key: rng.choice(space[key]) for key in changed},
    }
    too_dear = (
        family == "dense" and settings["height"] ** 2 * settings["depth"] * settings["epochs"] > 6e6
    )
    return draw(rng, parent) if too_dear else {k: v for k, v in settings.items() if v is not None}


def train(bench: str, folder: Path, sample: Sample, candidates: list[Settings]) -> Results:
    """Results are kept in `folder`, so an interrupted run goes on where it was."""
    rows = len(sample.rows) / sample.weight
    configuration = {
        "data": f"{sample.name}.csv",
        "target": "y",
        "loss": sample.loss,
        "trials": 4 if rows < 1500 else 2 if rows < 3000 else 1,
        "candidates": candidates,
    }
    key = hashlib.sha256(json.dumps(configuration).encode()).hexdigest()[:12]
    held, costs, config = (folder / f"{key}.{end}" for end in ("parquet", "costs", "json"))
    if not costs.exists():
        sample.rows.to_csv(folder / f"{sample.name}.csv", index=False)
        config.write_text(json.dumps({**configuration, "out": str(held)}))
        costs.write_bytes(
            subprocess.check_output([bench, "trials", config], stderr=subprocess.DEVNULL)
        )
        print(f"{sample.name}: {len(candidates)} candidates", file=sys.stderr)
    predictions = pd.read_parquet(held).to_numpy(float)
    runs = np.array([own["seconds"] / own["unit"] for own in json.loads(costs.read_text())])
    return Results(sample, predictions[:, 1:] - predictions[:, :1], runs)


def choose(tables: list[Results], count: int) -> list[int]:
    weights = np.array([table.sample.weight for table in tables])
    runs = np.average([table.runs for table in tables], axis=0, weights=weights)
    alone = np.array([table.log_error(table.errors) for table in tables])
    # The first has to serve on every table, and soon.
    chosen = [int(np.nanargmin(np.average(alone, axis=0, weights=weights) + 0.015 * runs))]
    while len(chosen) < count:
        gains = []
        for table in tables:
            now = table.blend(chosen)[:, None]
            mixed = [
                table.log_error(now + share * (table.errors - now)) for share in (0.1, 0.25, 0.5, 1)
            ]
            gains.append(np.nan_to_num(table.log_error(now) - np.min(mixed, axis=0)).clip(0))
        # The more has been spent, the less one candidate's cost matters.
        worth = np.average(gains, axis=0, weights=weights) / np.sqrt(
            1 + runs + runs[chosen].sum() / 4
        )
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architope")
    parser.add_argument("bench")
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--work", type=Path, default=Path("out/portfolio"))
    parser.add_argument("--draws", default="72,32,32", help="by generation; default: %(default)s")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    folder = args.work.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    samples = [*real_samples(args.data), *generated_samples(args.architope)]
    rng = random.Random(0)
    candidates: list[Settings] = []
    tables = [Results(sample, None, np.empty(0)) for sample in samples]
    chosen: list[int] = []
    for count in map(int, args.draws.split(",")):
        fresh: list[Settings] = []
        for i in range(count):
            # A candidate of few settings may have no variation left.
            drawn = (draw(rng, candidates[chosen[i % 16]] if chosen else None) for _ in range(100))
            fresh += islice((own for own in drawn if own not in candidates + fresh), 1)
        candidates += fresh
        with ThreadPoolExecutor(args.jobs) as pool:
            futures = [pool.submit(train, args.bench, folder, sample, fresh) for sample in samples]
        for table, new in zip(tables, (future.result() for future in futures), strict=True):
            table.errors = (
                new.errors if table.errors is None else np.hstack([table.errors, new.errors])
            )
            table.runs = np.hstack([table.runs, new.runs])
        chosen = choose(tables, min(LISTED, len(candidates)))
        lines = (json.dumps(candidates[i], separators=(",", ":")) for i in chosen)
        args.out.write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
