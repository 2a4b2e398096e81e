"""`fit` on simulators whose laws jump, beside one model for all rows and tuned LightGBM.

Each table of the folder has the inputs, `y`, the true `side` and a `split` column.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from accuracy import run_architope, run_peer
from markdown_table import print_table
from scipy.spatial import KDTree
from tables import Table, write_split


def nearest_the_border(test: pd.DataFrame) -> Any:
    """The 2% of rows nearest to a row of the other side, in standardised logarithms."""
    inputs = test.drop(columns=["y", "side"])
    numbers = inputs.select_dtypes("number")
    logs = np.log(numbers.loc[:, numbers.min() > 0])
    labels = pd.get_dummies(inputs.drop(columns=numbers.columns).assign(all=""), dtype=float)
    points = np.c_[(logs - logs.mean()) / logs.std(), 1000 * labels]
    distances = np.zeros(len(test))
    for side in test.side.unique():
        own = (test.side == side).to_numpy()
        distances[own] = KDTree(points[~own]).query(points[own])[0]
    return np.argsort(distances)[: len(test) // 50]


def score(binary: str, path: Path, contender: str) -> dict[str, float]:
    table = Table(path.name, "y")
    with tempfile.TemporaryDirectory() as folder:
        files = write_split(table, path.parent, Path(folder))
        test = pd.read_csv(files[1])
        for file in files:
            pd.read_csv(file, dtype=str).drop(columns="side").to_csv(file, index=False)
        if contender == "lightgbm":
            return {"mae": np.abs(run_peer(contender, table, *files)[0] - test.y).mean()}
        rows, figures = run_architope(binary, ["--target", "y", "--partition", contender], *files)
    inside = ((rows.lower <= test.y) & (test.y <= rows.upper)).to_numpy()
    return figures | {"parts": rows.part.nunique(), "near": inside[nearest_the_border(test)].mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architope")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--beside", nargs="*", default=["none", "lightgbm"])
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    paths = sorted(args.folder.glob("*.csv*"))
    with ProcessPoolExecutor(args.jobs) as pool:
        futures = [
            [pool.submit(score, args.architope, path, name) for name in ("auto", *args.beside)]
            for path in paths
        ]
    rows = []
    for path, pending in zip(paths, futures, strict=True):
        own, *others = (future.result() for future in pending)
        figures = [own[key] for key in ("parts", "mae", "coverage", "near", "seconds")]
        figures += [own["mae"] / other["mae"] for other in others]
        rows.append([path.name.split(".")[0], *(f"{figure:.3g}" for figure in figures)])
    titles = ["table", "parts", "MAE", "coverage", "near the border", "CPU seconds"]
    print_table(titles + [f"MAE over {name}" for name in args.beside], rows)


if __name__ == "__main__":
    main()
