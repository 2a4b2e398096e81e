"""Classes, counts, several quantiles and directions, beside boosted trees and AutoML."""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

import catboost
import numpy as np
import pandas as pd
import trees
from markdown_table import print_table
from tables import TABLES, Table, listed_tables, write_split

Figures = dict[str, float]
LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
PUBLISHED = ("autogluon", "catboost_tuned", "catboost_default")


class Bench:
    def __init__(self, binary: str, data: Path) -> None:
        self.binary, self.data = binary, data

    def split(self, table: Table) -> tuple[Any, Any]:
        with tempfile.TemporaryDirectory() as folder:
            train, test = write_split(table, self.data, Path(folder))
            return pd.read_csv(train), pd.read_csv(test)

    def fit(self, train: Any, target: str, *flags: str) -> tuple[Callable[..., Any], float]:
        """A function that predicts a frame, and the CPU seconds of the fit."""
        folder = tempfile.TemporaryDirectory()

        def call(command: str, rows: Any, *words: str) -> bytes:
            rows.to_csv(Path(folder.name) / "rows.csv", index=False)
            line = [self.binary, *command.split(), "rows.csv", "--threads", "1", *words]
            return subprocess.run(line, cwd=folder.name, capture_output=True, check=True).stdout

        def predict(rows: Any, *words: str) -> Any:
            return pd.read_csv(io.BytesIO(call("predict m", rows, *words)), dtype={"set": str})

        start = sum(os.times()[2:4])
        call("fit", train, "--target", target, "--out", "m", *flags)
        return predict, sum(os.times()[2:4]) - start

    def classes(self, name: str, contender: str) -> Figures:
        table, listed = listed_tables(self.data, "arena")[name]
        train, test = self.split(table)
        labels = sorted(train[table.target].astype(str).unique())
        actual = test[table.target].astype(str)
        if contender == "catboost":
            probabilities, figures = catboost_classes(table, train, test, labels)
        else:
            predict, seconds = self.fit(train, table.target, "--effort", contender)
            columns = predict(test, "--interval", "0.9")
            probabilities = columns[[f"probability_{label}" for label in labels]].to_numpy()
            inside = [y in own.split("|") for y, own in zip(actual, columns["set"], strict=True)]
            figures = {"seconds": seconds, "coverage": mean(inside)}
        hits = actual.to_numpy(str)[:, None] == np.array(labels)
        error = (
            -np.log(probabilities[hits]).mean()
            if listed["metric"] == "log_loss"
            else 1 - auc(probabilities[:, 1], hits[:, 1])
        )
        return figures | {"error": error, "calibration": calibration_error(probabilities, hits)}

    def means(self, name: str, contender: str) -> Figures:
        if name == "premium":
            train, test = (premiums(seed, 40_000) for seed in (1, 2))
            table, power, flags = Table("", "y"), 1.5, []
        else:
            table, listed = listed_tables(self.data, "more")[name]
            if contender == "lightgbm":
                return {"deviance": float(listed["lightgbm"])}
            (train, test), power, flags = self.split(table), 1, ["--exposure", listed["exposure"]]
        if contender == "lightgbm":
            return {"deviance": deviance(tweedie_lightgbm(train, test), test.y, power)}
        predict, _ = self.fit(train, table.target, *flags)
        return {
            "deviance": deviance(predict(test).prediction, test[table.target], power),
            "total": predict(train).prediction.sum() / train[table.target].sum(),
        }

    def quantiles(self, name: str, contender: str) -> Figures:
        table = TABLES[name]
        train, test = self.split(table)
        if contender == "lightgbm":
            ends = np.transpose(
                [trees.lightgbm_quantile(table, train, level).predict(test) for level in LEVELS]
            )
        else:
            loss = "quantile:" + ",".join(map(str, LEVELS))
            columns = self.fit(train, table.target, "--loss", loss)[0](test)
            ends = columns[[f"quantile_{level}" for level in LEVELS]].to_numpy()
        errors = ends - test[[table.target]].to_numpy()
        # A target that equals its quantile may count to either side.
        missed = np.maximum((errors > 0).mean(0) - LEVELS, LEVELS - (errors >= 0).mean(0))
        return {
            "pinball": (np.maximum(errors, 0) - errors * LEVELS).mean(),
            "level": max(missed.max(), 0),
            "crossings": (np.diff(ends) < 0).any(1).mean(),
        }

    def directions(self, name: str, contender: str) -> Figures:
        if name in LAWS:
            train, test = (rising(name, seed, size) for seed, size in ((1, 4000), (2, 20_000)))
            target, flags = "y", ["--increasing", "x0,x1", "--decreasing", "x2"]
        else:
            train, test = self.split(TABLES[name])
            target, flags = TABLES[name].target, ["--increasing", RISING_COLUMNS[name]]
        predict, _ = self.fit(train, target, *(flags if contender == "constrained" else []))
        return {"MAE": (predict(test).prediction - test[target]).abs().mean()}


def catboost_classes(table: Table, train: Any, test: Any, labels: list[str]) -> tuple[Any, Figures]:
    def learn(x: Any, _: Any) -> list[Any]:
        model = catboost.CatBoostClassifier(
            thread_count=1, verbose=False, allow_writing_files=False
        )
        return [model.fit(trees.catboost_pool(x, codes))]

    codes = pd.Index(labels).get_indexer(train[table.target].astype(str))
    start = time.process_time()
    fitted = trees.fit(learn, table, train.assign(**{table.target: codes}))
    seconds = time.process_time() - start
    pool = trees.catboost_pool(fitted.features(test))
    return fitted.models[0].predict_proba(pool, thread_count=1), {"seconds": seconds}


def auc(scores: Any, hits: Any) -> float:
    ranks, count = pd.Series(scores).rank()[hits], hits.sum()
    return float((ranks.mean() - (count + 1) / 2) / (len(hits) - count))


def calibration_error(probabilities: Any, hits: Any) -> float:
    """In ten equal bins of the second class's probability or, of more classes, the highest."""
    rows = np.arange(len(hits))
    chosen = probabilities.argmax(1) if hits.shape[1] > 2 else 1
    own, found = probabilities[rows, chosen], hits[rows, chosen]
    return float(
        np.abs(np.bincount(np.minimum(10 * own, 9).astype(int), own - found)).sum() / len(rows)
    )


def deviance(predicted: Any, y: Any, power: float) -> float:
    if power == 1:
        return float(2 * np.mean(y * np.log(np.maximum(y, 1) / predicted) - y + predicted))
    low, high = 1 - power, 2 - power
    return float(
        2 * np.mean(y**high / low / high - y * predicted**low / low + predicted**high / high)
    )


def premiums(seed: int, size: int) -> Any:
    """The yearly cost of policies, of which 93% have no claim."""
    regions = np.random.default_rng(0).normal(0, 0.3, 20)
    random = np.random.default_rng(seed)
    age, region = random.integers(18, 85, size), random.integers(0, 20, size)
    power, value = random.lognormal(4.5, 0.3, size), random.lognormal(9.5, 0.6, size)
    young, urban = np.exp((18 - age) / 8), random.integers(0, 2, size)
    rate = 0.046 * np.exp(regions[region] + young * (0.8 + power / 200) + 0.35 * urban)
    claims = random.poisson(rate)
    return pd.DataFrame(
        {
            "age": age,
            "region": [f"r{i}" for i in region],
            "power": power.round(),
            "value": value.round(),
            "urban": urban,
            "idle": random.normal(size=size).round(3),
            "y": random.gamma(2 * claims, 8 * np.sqrt(value)).round(2),
        }
    )


def tweedie_lightgbm(train: Any, test: Any) -> Any:
    """The best of three sizes of tree, with the models of five folds averaged."""
    rows = pd.concat([train, test]).drop(columns="y").astype({"region": "category"})
    x, fold_of = rows[: len(train)], np.random.default_rng(0).permutation(len(train)) % 5
    tried = (
        [
            trees.stopped_early(
                {"objective": "tweedie", "num_leaves": leaves}, x, train.y, fold_of == k
            )
            for k in range(5)
        ]
        for leaves in (3, 7, 63)
    )
    best = min(tried, key=lambda models: sum(m.best_score["valid_0"]["tweedie"] for m in models))
    return np.mean([model.predict(rows[len(train) :], num_threads=1) for model in best], axis=0)


# Each rises with x0 and x1, and falls with x2.
LAWS: dict[str, Callable[[Any], Any]] = {
    "smooth": lambda d: np.exp(d.x0) + np.tanh(3 * d.x1) - d.x2**3 + np.sin(3 * d.x3),
    "products": lambda d: (1 + d.x0) * (1 + d.x1) * (1 + d.x3**2) - d.x2 * (1.2 + d.x4),
    "steps": lambda d: np.ceil(2 * d.x0) + (d.x1 > d.x3) - 2 * (d.x2 > 0.3) + np.abs(d.x4),
}
RISING_COLUMNS = {"housing": "median_income", "ames": "area,Overall.Qual"}


def rising(law: str, seed: int, size: int) -> Any:
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(-1, 1, (size, 6)).round(4)).add_prefix("x")
    return frame.assign(y=LAWS[law](frame) + random.normal(0, 0.3, size))


def all_runs(data: Path) -> Iterator[tuple[str, str, str]]:
    arena = listed_tables(data, "arena")
    for check, names, contenders in (
        (
            "classes",
            [name for name, (_, listed) in arena.items() if listed["task"] != "regression"],
            ("standard", "quick", "catboost"),
        ),
        ("means", ["more/car_claims", "premium"], ("fit", "lightgbm")),
        (
            "quantiles",
            [name for name, own in TABLES.items() if not own.forward],
            ("fit", "lightgbm"),
        ),
        ("directions", [*LAWS, *RISING_COLUMNS], ("constrained", "free")),
    ):
        yield from ((check, name, contender) for name in names for contender in contenders)


def run(bench: Bench, check: str, name: str, contender: str) -> Figures:
    figures = {key: float(value) for key, value in getattr(bench, check)(name, contender).items()}
    print(name, contender, figures, file=sys.stderr)
    return figures


def print_figure(figure: str, by_table: dict[str, dict[str, Figures]]) -> None:
    """Losses and times are also given over those of the last contender."""
    cells = {
        name: {who: own[figure] for who, own in row.items() if figure in own}
        for name, row in by_table.items()
    }
    contenders = list({who: None for row in cells.values() for who in row})
    cells = {name: row for name, row in cells.items() if len(row) == len(contenders)}
    rows = [[name, *(f"{row[who]:.5g}" for who in contenders)] for name, row in cells.items()]
    if figure in ("error", "seconds", "pinball", "deviance", "MAE"):
        last = contenders[-1]
        ratios = (
            geometric_mean(row[who] / row[last] for row in cells.values()) for who in contenders
        )
        rows.append([f"over {last}, geometric mean", *(f"{ratio:.3f}" for ratio in ratios)])
    else:
        rows.append(
            ["mean", *(f"{mean(row[who] for row in cells.values()):.4f}" for who in contenders)]
        )
    print_table([figure, *contenders], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architope", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--only",
        nargs="*",
        default=[],
        help="checks, tables or contenders to run, all of which a run must match",
    )
    parser.add_argument("--json", type=Path, help="keeps the figures, and gives those not run now")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    bench = Bench(str(args.architope.resolve()), args.data)
    found = json.loads(args.json.read_text()) if args.json and args.json.exists() else {}
    with ProcessPoolExecutor(args.jobs, max_tasks_per_child=1) as pool:
        wanted = [key for key in all_runs(args.data) if set(args.only) <= set(key)]
        for (check, name, contender), future in [
            (key, pool.submit(run, bench, *key)) for key in wanted
        ]:
            found.setdefault(check, {}).setdefault(name, {})[contender] = future.result()
            if args.json:
                args.json.write_text(json.dumps(found, indent=1))
    arena = listed_tables(args.data, "arena")
    for name, row in found.get("classes", {}).items():
        row.update({peer: {"error": float(arena[name][1][peer])} for peer in reversed(PUBLISHED)})
    for by_table in found.values():
        figures = {key: None for row in by_table.values() for own in row.values() for key in own}
        for figure in figures:
            print_figure(figure, by_table)


if __name__ == "__main__":
    main()
