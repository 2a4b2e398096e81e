"""Prediction on the housing table, on one thread: architope beside tuned LightGBM."""

import argparse
import ctypes
import multiprocessing
import pickle
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
import trees
from markdown_table import print_table
from measure import measure
from tables import TABLES, write_split


def resample(source: Path, rows: int, out: Path) -> None:
    header, *lines = source.read_bytes().splitlines(keepends=True)
    out.write_bytes(header + b"".join(random.Random(0).choices(lines, k=rows)))


def architope_file(binary: str, model: Path, data: Path, out: Path) -> tuple[float, float]:
    """Wall seconds and peak megabytes."""
    cost = measure(binary, "predict", model, data, "--out", out, "--threads", "1")
    return cost.wall, cost.megabytes


def lightgbm_file(model: Path, data: Path, out: Path) -> tuple[float, float]:
    """The same, in a process of its own. Starting Python is not charged to LightGBM's time."""
    pyarrow.set_cpu_count(1)
    start = time.perf_counter()
    prediction = pickle.loads(model.read_bytes()).predict(pd.read_csv(data, engine="pyarrow"))
    pyarrow.csv.write_csv(pyarrow.table({"prediction": prediction}), out)
    seconds = time.perf_counter() - start
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return seconds, float(kilobytes) / 1024


def lightgbm_row(peer: trees.Trees, frame: Any) -> float:
    """Microseconds for one encoded row through every fold model, less the cost of ctypes."""
    x = peer.features(frame)
    codes = {name: x[name].cat.codes for name in x.select_dtypes("category")}
    matrix = np.ascontiguousarray(x.assign(**codes), dtype=np.float64)
    rows = [ctypes.c_void_p(row.ctypes.data) for row in matrix]
    library = lightgbm.basic._LIB
    configs = [ctypes.c_void_p() for _ in peer.models]
    normal, first_tree, float64 = 0, 0, 1
    for model, config in zip(peer.models, configs, strict=True):
        settings = (normal, first_tree, model.best_iteration, float64, x.shape[1], b"num_threads=1")
        if library.LGBM_BoosterPredictForMatSingleRowFastInit(
            model._handle, *settings, ctypes.byref(config)
        ):
            raise RuntimeError(library.LGBM_GetLastError().decode())
    length, output = ctypes.pointer(ctypes.c_int64()), ctypes.pointer(ctypes.c_double())

    def sweep(function: Any) -> float:
        start = time.perf_counter()
        for row in rows:
            for config in configs:
                function(config, row, length, output)
        return 1e6 * (time.perf_counter() - start) / len(rows)

    busy = min(sweep(library.LGBM_BoosterPredictForMatSingleRowFast) for _ in range(3))
    idle = min(sweep(library.LGBM_GetLastError) for _ in range(3))
    for config in configs:
        library.LGBM_FastConfigFree(config)
    return busy - idle


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architope")
    parser.add_argument("binary", help="the benchmark program")
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    args = parser.parse_args()

    table = TABLES["housing"]
    with tempfile.TemporaryDirectory() as folder:
        train, test = write_split(table, args.data, Path(folder))
        model, pickled, large, out = (
            Path(folder, name) for name in ("model.architope", "trees.pickle", "in.csv", "out.csv")
        )
        options = [
            "--target",
            table.target,
            "--partition",
            str(table.partition),
            "--out",
            str(model),
        ]
        subprocess.run([args.architope, "fit", train, *options], stdout=sys.stderr, check=True)
        peer = trees.fit(trees.tuned_lightgbm, table, pd.read_csv(train))
        pickled.write_bytes(pickle.dumps(peer))
        resample(test, args.rows, large)

        with multiprocessing.get_context("spawn").Pool(1) as pool:
            theirs = [*pool.apply(lightgbm_file, (pickled, large, out))]
        ours = [*architope_file(args.architope, model, large, out)]
        theirs.append(lightgbm_row(peer, pd.read_csv(test, nrows=1000)))
        ours.append(float(subprocess.check_output([args.binary, "row", model, test])))

    measures = [f"{args.rows:,} rows, file to file: seconds", "peak memory: MB", "one row: µs"]
    print_table(
        ["", "tuned LightGBM", "architope", "LightGBM / architope"],
        (
            [what, f"{their:.1f}", f"{our:.1f}", f"{their / our:.2f}x"]
            for what, their, our in zip(measures, theirs, ours, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
