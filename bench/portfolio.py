"""Remakes a portfolio of src/ensemble from the training rows of many tables.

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
from corpus import Sample, generated_samples, likelihood_samples, real_samples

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
# A class or a count tells less than a measurement, so these are held back more. An empty list
# leaves a setting out.
LIKELIHOOD_CHANGES: dict[str, dict[str, list[Any]]] = {
    "dense": {
        "height": [32, 48, 64, 96, 128],
        "depth": [1, 2, 2, 3],
        "dropout": [0, 0.1, 0.2, 0.3, 0.5],
        "input-dropout": [0, 0, 0.05, 0.15, 0.3],
        "weight-decay": [0.03, 0.2, 0.4, 0.8, 1.5, 3],
        "epochs": [5, 8, 15, 27, 45],
        "grid": [0, 0, 0, 16, 64],
        "pairs": [0, 0, 0, 8, 16],
        "linear-path": [],
        "power": [],
        "loss": [],
    },
    "trees": {
        "leaves": [3, 5, 8, 15, 31, 63],
        "bins": [31, 63, 127, 255],
        "rate": [0.02, 0.04, 0.06, 0.1],
        "column-share": [0.15, 0.25, 0.4, 0.6, 1],
        "penalty": [1, 10, 30, 100],
        "counts": [False, True],
        "pairs": [0, 0, 8, 16, 32],
        "power": [],
        "loss": [],
    },
    "linear": {"penalty": [1, 3, 10, 30, 100], "pairs": [0, 0, 8, 32], "power": []},
}
LIKELIHOOD_SPACES = {
    family: {key: values for key, values in (SPACES[family] | own).items() if values}
    for family, own in LIKELIHOOD_CHANGES.items()
}
LIKELIHOOD_SHARES = {"dense": 0.46, "trees": 0.44, "linear": 0.1}
LISTED = 48


@dataclass
class Results:
    """All candidates on one table."""

    sample: Sample
    y: Any  # [held-out rows, 1]
    scores: Any  # [held-out rows, scores, candidates]; NaN where a candidate did not run.
    runs: Any  # Each one's time, in runs of the usual network.

    def losses(self, scores: Any, y: Any) -> Any:
        """[rows, candidates]"""
        first, loss = scores[:, 0], self.sample.loss
        if loss == "poisson":
            return y * (np.log(np.maximum(y, 1)) - first - 1) + np.exp(first)
        if loss == "gamma":
            return first - np.log(y) + y * np.exp(-first) - 1
        if loss != "log":
            return np.abs(first - y) ** (1 if loss == "mae" else 2)
        if scores.shape[1] == 1:
            return np.logaddexp(0, first * (1 - 2 * y))
        return np.log(np.exp(scores).sum(1)) - scores[np.arange(len(y)), y[:, 0].astype(int)]

    def log_error(self, scores: Any) -> Any:
        power = 1 if self.sample.loss in ("mae", "log") else 2
        return np.log(self.losses(scores, self.y).mean(0)) / power

    def blend(self, chosen: list[int]) -> Any:
        """The scores of a greedy blend. Each half of the rows gets weights from the other."""
        scores = self.scores[..., chosen]
        result = np.empty_like(scores[..., :1])
        for half in (0, 1):
            other, y = scores[1 - half :: 2], self.y[1 - half :: 2]
            total, picks = np.zeros_like(other[..., :1]), []
            for count in range(1, 13):
                errors = self.losses((total + other) / count, y).mean(0)
                picks.append(np.nan_to_num(errors, nan=np.inf).argmin())
                total += other[..., picks[-1:]]
            result[half::2] = scores[half::2][..., picks].mean(-1, keepdims=True)
        return result


def draw(rng: random.Random, likelihood: bool, parent: Settings | None = None) -> Settings:
    spaces, shares = (LIKELIHOOD_SPACES, LIKELIHOOD_SHARES) if likelihood else (SPACES, SHARES)
    family = parent["family"] if parent else rng.choices(list(shares), list(shares.values()))[0]
    space = spaces[family]
    changed = rng.sample(list(space), 1 + len(space) // 6) if parent else list(space)
    settings = {
        "family": family,
        **(parent or {}),
        **{key: rng.choice(space[key]) for key in changed},
    }
    too_dear = (
        family == "dense" and settings["height"] ** 2 * settings["depth"] * settings["epochs"] > 6e6
    )
    if too_dear:
        return draw(rng, likelihood, parent)
    return {key: value for key, value in settings.items() if value is not None}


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
    listed = json.loads(costs.read_text())
    cells = pd.read_parquet(held).to_numpy(float).reshape(-1, listed[0]["width"], len(listed) + 1)
    runs = np.array([own["seconds"] / own["unit"] for own in listed])
    return Results(sample, cells[:, 0, :1], cells[..., 1:], runs)


def choose(tables: list[Results], count: int) -> list[int]:
    weights = np.array([table.sample.weight for table in tables])
    runs = np.average([table.runs for table in tables], axis=0, weights=weights)
    alone = np.array([table.log_error(table.scores) for table in tables])
    # The first has to serve on every table, and soon.
    chosen = [int(np.nanargmin(np.average(alone, axis=0, weights=weights) + 0.015 * runs))]
    while len(chosen) < count:
        gains = []
        for table in tables:
            now = table.blend(chosen)
            mixed = [
                table.log_error(now + share * (table.scores - now)) for share in (0.1, 0.25, 0.5, 1)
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
    parser.add_argument("--likelihood", action="store_true", help="for classes and counts")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    folder = args.work.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    samples = (
        list(likelihood_samples(args.data))
        if args.likelihood
        else [*real_samples(args.data), *generated_samples(args.architope)]
    )
    rng = random.Random(0)
    candidates: list[Settings] = []
    tables = [Results(sample, None, None, np.empty(0)) for sample in samples]
    chosen: list[int] = []
    for count in map(int, args.draws.split(",")):
        fresh: list[Settings] = []
        for i in range(count):
            parent = candidates[chosen[i % 16]] if chosen else None
            # A candidate of few settings may have no variation left.
            drawn = (draw(rng, args.likelihood, parent) for _ in range(100))
            fresh += islice((own for own in drawn if own not in candidates + fresh), 1)
        candidates += fresh
        with ThreadPoolExecutor(args.jobs) as pool:
            futures = [pool.submit(train, args.bench, folder, sample, fresh) for sample in samples]
        for table, new in zip(tables, (future.result() for future in futures), strict=True):
            table.y = new.y
            table.scores = (
                new.scores if table.scores is None else np.dstack([table.scores, new.scores])
            )
            table.runs = np.hstack([table.runs, new.runs])
        chosen = choose(tables, min(LISTED, len(candidates)))
        lines = (json.dumps(candidates[i], separators=(",", ":")) for i in chosen)
        args.out.write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
