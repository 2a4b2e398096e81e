"""CPU time and memory of each command on one thread, on a small and a large generated table."""

import argparse
import gzip
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import torch
from markdown_table import print_table
from measure import measure

FIT = "fit t.csv --target y --threads 1"
PREDICT = "--threads 1 --out p.csv"
COMMANDS = {
    "generate": "generate --rows {rows} --columns 20 --kind curved --seed 9 --out t.csv",
    "fit, quick": f"{FIT} --partition part --effort quick --out m",
    "fit, standard": f"{FIT} --partition part --out other",
    "fit, thorough": f"{FIT} --partition part --effort thorough --out other",
    "fit, quick, auto": f"{FIT} --drop part --effort quick --out other",
    "fit --like": "fit t.csv --like m --threads 1 --out other",
    "refit": "refit m t.csv --part p1 --threads 1 --out other",
    "predict, CSV": f"predict m t.csv {PREDICT}",
    "predict, gzip": f"predict m t.csv.gz {PREDICT}",
    "predict, Parquet": "predict m t.parquet --threads 1 --out p.parquet",
    "predict, Arrow": f"predict m t.arrow {PREDICT}",
    "predict --interval": f"predict m t.csv --interval 0.9 {PREDICT}",
    "predict --explain": f"predict m t.csv --explain {PREDICT}",
    "evaluate": "evaluate m t.csv --threads 1",
    "evaluate --report": "evaluate m t.csv --threads 1 --report r.html",
    "inspect": "inspect m",
    "export, TorchScript": "export m --out m.pt",
    "export, ONNX": "export m --out m.onnx",
    "construct step, a unit a row": "construct step --function sin(x) --lipschitz 1 "
    "--epsilon {epsilon} --out other",
}


def write_formats() -> None:
    frame = pd.read_csv("t.csv")
    frame.to_parquet("t.parquet")
    frame.to_feather("t.arrow")
    Path("t.csv.gz").write_bytes(gzip.compress(Path("t.csv").read_bytes(), 1))


def time_exports() -> dict[str, str]:
    frame = pd.read_csv("t.csv")
    labels = list(frame.pop("part"))
    numbers = {name: np.array(frame[name]) for name in frame if name != "y"}
    tensors = {name: torch.from_numpy(values) for name, values in numbers.items()}
    torch.set_num_threads(1)
    script = torch.jit.load("m.pt")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession("m.onnx", options)
    start = time.process_time()
    script(tensors, {"part": labels})
    middle = time.process_time()
    session.run(None, {**numbers, "part": np.array(labels)})
    return {
        "the TorchScript model, in Python": f"{middle - start:.2f} s",
        "the ONNX model, in onnxruntime": f"{time.process_time() - middle:.2f} s",
    }


def time_commands(binary: Path, rows: int, skipped: list[str]) -> dict[str, str]:
    cells = {}
    for name, line in COMMANDS.items():
        if name in skipped:
            continue
        cost = measure(binary, *line.format(rows=rows, epsilon=1 / rows).split())
        cells[name] = f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB"
        print(f"{rows} rows, {name}: {cells[name]}", file=sys.stderr)
        if name == "generate":
            write_formats()
    return cells | time_exports()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architope", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--skip", nargs="+", default=[], help="rows to leave out of the last size")
    args = parser.parse_args()
    binary = args.architope.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        columns = [time_commands(binary, n, args.skip * (n == args.rows[-1])) for n in args.rows]
    print_table(
        ["", *(f"{n:,} rows" for n in args.rows)],
        ([name, *(column.get(name, "not run") for column in columns)] for name in columns[0]),
    )


if __name__ == "__main__":
    main()
