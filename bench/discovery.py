"""`--partition auto` beside `none` on generated patterns whose true parts are hidden."""

import argparse
import io
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import pandas as pd
from markdown_table import print_table
from sklearn.metrics import adjusted_rand_score

ROWS, TRAINING_ROWS = 20_000, 14_000
JUMPING = ["oblique", "boxes", "curved"]


def run(binary: str, kind: str, seed: int) -> dict[str, float]:
    def call(*words: object) -> str:
        return subprocess.check_output([binary, *map(str, words)], text=True)

    header, *lines = call("generate", "--kind", kind, "--seed", seed, "--rows", ROWS).splitlines()
    result: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        train, test, model = (Path(folder, name) for name in ("train.csv", "test.csv", "model"))
        train.write_text("\n".join([header, *lines[:TRAINING_ROWS]]))
        test.write_text("\n".join([header, *lines[TRAINING_ROWS:]]))
        for partition in ("auto", "none") if kind in JUMPING else ("auto",):
            options = ["--drop", "part", "--partition", partition, "--threads", 1]
            call("fit", train, "--target", "y", *options, "--out", model)
            rows = pd.read_csv(io.StringIO(call("predict", model, test, "--keep", "y,part")))
            result[partition] = (rows["prediction"] - rows["y"]).abs().mean()
            result.setdefault("rand", adjusted_rand_score(rows["part_kept"], rows["part"]))
            result.setdefault("parts", rows["part"].nunique())
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architope")
    parser.add_argument("--kinds", default=",".join([*JUMPING, "smooth", "noise"]))
    parser.add_argument("--seeds", default="101,102,103,104,105")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    with ThreadPoolExecutor(args.jobs) as pool:
        futures = {
            kind: [pool.submit(run, args.architope, kind, int(s)) for s in args.seeds.split(",")]
            for kind in args.kinds.split(",")
        }
    rows = []
    for kind, pending in futures.items():
        runs = [future.result() for future in pending]
        row = [
            kind,
            ", ".join(str(r["parts"]) for r in runs),
            f"{median(r['auto'] for r in runs):.4f}",
        ]
        if kind in JUMPING:
            row.append(f"{median(r['none'] for r in runs):.4f}")
            row.append(f"{median(r['auto'] / r['none'] for r in runs):.2f}")
            row.append(f"{median(r['rand'] for r in runs):.3f}")
        rows.append(row + [""] * (6 - len(row)))
    print_table(["kind", "parts found", "MAE, auto", "MAE, none", "ratio", "Rand index"], rows)


if __name__ == "__main__":
    main()
