"""What the portfolio is chosen on: the training rows of real tables, and generated tables."""

import io
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tables import TABLES, listed_tables

MOST_ROWS = 12_000
MOST_ROWS_OF_CLASSES = 3000  # They only stand in for regressions, so they get less of the time.


@dataclass(frozen=True)
class Sample:
    name: str
    rows: Any  # A frame whose target is "y".
    loss: str
    weight: float = 1


def training_rows(path: Path, target: str, most: int = MOST_ROWS) -> Any:
    frame = pd.read_csv(path, keep_default_na=False, dtype=str)
    frame = frame[frame.pop("split") == "train"]
    frame = frame.rename(columns={"y": "y_"} if target != "y" else {}).rename(columns={target: "y"})
    return frame.sample(min(len(frame), most), random_state=0).sort_index()


def real_samples(data: Path) -> Iterator[Sample]:
    arena, more = listed_tables(data, "arena"), listed_tables(data, "more")
    # The diamonds are there twice, split in two ways. Only rows that train in both are used.
    twin = training_rows(data / arena.pop("arena/diamonds")[0].file, "price", 10**9)
    for name, table in TABLES.items():
        if name == "diamonds":
            own = training_rows(data / table.file, table.target, 10**9)
            keys = ["carat", "depth", "x", "y_", "z", "y"]
            both = pd.MultiIndex.from_frame(own[keys].astype(float)).isin(
                pd.MultiIndex.from_frame(twin[keys].astype(float))
            )
            for loss in ("mae", "mse"):
                yield Sample(f"{name}-{loss}", own[both].sample(MOST_ROWS, random_state=0), loss)
        elif not table.forward:
            yield Sample(name, training_rows(data / table.file, table.target), "mae")
    for name, (table, listed) in (arena | more).items():
        name = name.split("/")[1]
        if listed.get("task", "regression") == "regression":
            minor = listed.get("exposure") or "Review" in listed.get("text", "")
            rows = training_rows(data / table.file, table.target, 4000 if minor else MOST_ROWS)
            yield Sample(name, rows, "mse", 0.3 if minor else 1)
        else:
            rows = training_rows(data / table.file, table.target, MOST_ROWS_OF_CLASSES)
            yield Sample(name, rows.assign(y=1 * (rows.y == rows.y.mode()[0])), "mse", 0.3)
    for path in sorted((data / "regimes").glob("*.csv.gz")):
        rows = training_rows(path, "y", 4000).drop(columns="side")
        yield Sample(path.name.split(".")[0], rows, "mae", 0.15)


def likelihood_samples(data: Path) -> Iterator[Sample]:
    """Tables of classes, and others with a count, a price or a class made their target."""
    for name, (table, listed) in listed_tables(data, "arena").items():
        if listed["task"] != "regression":
            rows = training_rows(data / table.file, table.target)
            # Many labels need many rows before their crosses pay.
            most = MOST_ROWS if rows.nunique().max() > 1000 and rows.shape[1] < 12 else 6000
            yield Sample(
                name.split("/")[1], rows.sample(min(len(rows), most), random_state=0), "log"
            )
    for name, loss in (("bike_hour", "poisson"), ("ames", "gamma")):
        yield Sample(
            name, training_rows(data / TABLES[name].file, TABLES[name].target, 2000), loss, 0.3
        )
    for name in ("housing", "power_plant"):
        rows = training_rows(data / TABLES[name].file, TABLES[name].target, 3000)
        y = rows.y.astype(float)
        yield Sample(name, rows.assign(y=1 * (y > y.quantile(0.7))), "log", 0.5)


def generated_samples(architope: str) -> Iterator[Sample]:
    """Their errors differ far more between candidates than real ones do, so they weigh less."""
    for kind, size in (("smooth", 400), ("smooth", 3000), ("oblique", 4000), ("boxes", 2000)):
        text = subprocess.check_output([architope, "generate", "--kind", kind, "--rows", str(size)])
        yield Sample(
            f"{kind}{size}", pd.read_csv(io.BytesIO(text)).drop(columns="part"), "mae", 0.2
        )
    random = np.random.default_rng(1)

    def table(size: int, columns: int) -> Any:
        return pd.DataFrame(random.uniform(-1, 1, (size, columns)).round(4)).add_prefix("x")

    d = table(300, 4)
    yield Sample("formula", d.assign(y=np.exp(d.x0) * (2 + d.x1) / (3 + d.x2 * d.x3)), "mae", 0.1)
    d = table(2500, 5)
    steps = np.ceil(3 * d.x0) + 4 * (d.x1 > 0.2) * (d.x2 < 0.5) + random.normal(0, 0.15, len(d))
    yield Sample("steps", d.assign(y=steps), "mae", 0.2)
    d = table(8000, 3)
    first, second = random.integers(0, 40, len(d)), random.integers(0, 250, len(d))
    left, right = random.normal(size=(40, 3))[first], random.normal(size=(250, 3))[second]
    pairs = (left * right).sum(1) + left[:, 0] + right[:, 1] * d.x0 + random.normal(0, 0.3, len(d))
    labels = {"first": [f"a{i}" for i in first], "second": [f"b{i}" for i in second]}
    yield Sample("pairs", d.assign(y=pairs, **labels), "mae", 0.2)
    # Runs of small simulators, with no noise.
    d = table(160, 6)
    beam = (3 + d.x0) ** 3 * (2 + d.x1) / (4 + d.x2) / (5 + d.x3) ** 2 + d.x4
    yield Sample("beam", d.assign(y=beam), "mae", 0.1)
    d = table(500, 5)
    flow = np.sqrt(3 + d.x0 + d.x1 * d.x2) * np.log(4 + d.x3) + np.cos(d.x0 + d.x4)
    yield Sample("flow", d.assign(y=flow), "mse", 0.1)
