"""The Python estimators beside the C++ calls and LightGBM's estimator: estimators.py BENCH."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from markdown_table import print_table

from architope import ArchitopeRegressor

REPEATS = 3


def table(rows: int) -> Any:
    random = np.random.default_rng(rows)
    frame = pd.DataFrame(random.normal(size=(rows, 8))).add_prefix("x")
    region = random.integers(0, 12, rows)
    frame["region"] = pd.Categorical.from_codes(region, [f"region {i}" for i in range(12)])
    law = np.sin(frame.x0 + region) + frame.x1 * frame.x2 + (frame.x3 > 0.5)
    return frame.assign(y=law + random.normal(0, 0.3, rows))


def cpu_seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def import_seconds() -> float:
    code = (
        "import sklearn.base, time; start = time.perf_counter(); import architope; "
        "print(time.perf_counter() - start)"
    )
    return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5))


def main(bench: str) -> None:
    def beside_cpp(what: str, call: Callable[[], object], *words: str) -> list[str]:
        pairs = [
            (cpu_seconds(call), float(subprocess.check_output([bench, *words])))
            for _ in range(REPEATS)
        ]
        ours, theirs = map(min, zip(*pairs, strict=True))
        return [what, f"{ours:.2f} s", f"C++: {theirs:.2f} s", f"{ours / theirs:.2f}"]

    rows = []
    known = table(5000)
    known.to_parquet("known.parquet")
    for effort in ("quick", "standard"):
        with open("options.json", "w") as file:
            json.dump({"target": "y", "effort": effort, "threads": 1}, file)
        model = ArchitopeRegressor(effort=effort, n_jobs=1)
        rows.append(
            beside_cpp(
                f"fit 5,000 rows, {effort}",
                partial(model.fit, known, "y"),
                "fit",
                "known.parquet",
                "options.json",
            )
        )
    model.save("model")
    new = table(1_000_000).drop(columns="y")
    new.to_parquet("new.parquet")
    # Linux then measures the peak from here.
    with open("/proc/self/clear_refs", "w") as file:
        file.write("5")
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    rows.append(
        beside_cpp(
            "predict 1,000,000 rows", lambda: model.predict(new), "predict", "new.parquet", "model"
        )
    )
    added = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1e3
    size = new.memory_usage().sum() / 1e6
    rows.append(
        [
            "the memory that adds",
            f"{added:.0f} MB",
            f"the frame: {size:.0f} MB",
            f"{added / size:.2f}",
        ]
    )

    peer = lightgbm.LGBMRegressor(n_jobs=1, verbose=-1).fit(known.drop(columns="y"), known.y)
    row = new[:1]
    ours, theirs = (
        1e6 * np.median([cpu_seconds(partial(own.predict, row)) for _ in range(1000)])
        for own in (model, peer)
    )
    rows.append(
        ["predict one row", f"{ours:.0f} µs", f"LightGBM: {theirs:.0f} µs", f"{ours / theirs:.2f}"]
    )
    rows.append(["`import architope`, after scikit-learn", f"{import_seconds():.3f} s", "", ""])
    print_table(["", "Python", "beside", "ratio"], rows)


if __name__ == "__main__":
    program = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(program)
