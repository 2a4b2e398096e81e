"""Holds both exports, in PyTorch and onnxruntime, to `architope predict`: runtimes.py COMMAND."""

import csv
import io
import json
import re
import subprocess
import sys
import tempfile
import unittest
import warnings
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import onnxruntime
import torch

COMMAND = Path(sys.argv.pop(1)).resolve()
TOLERANCE = 1e-4  # Of the target's standard deviation.
# Text that would break generated source, or clash with a name that an export gives.
QUOTED, CLASHING, INNER = 'it\'s "x\\n" {0}', "prediction", "/0"
REGIONS = ["north", '"); assert False #', "größe 東", "a\\b\n{}", "self.parts"]
STATED = [
    {"kind": "minmax", "columns": ["x1"]},
    {"kind": "standard", "columns": ["x2"]},
    {"kind": "sphere", "columns": ["latitude", "longitude"]},
]


def make_table(rows, seed):
    """Columns as the exports take them, with a twentieth of the cells missing; and targets."""
    random = np.random.default_rng(seed)
    table = {name: random.uniform(0, 1, rows) for name in ["x1", "x2", QUOTED, CLASHING]}
    table[INNER] = random.lognormal(0, 2, rows)
    table["latitude"] = random.uniform(32, 42, rows)
    table["longitude"] = random.uniform(-124, -114, rows)
    table["when"] = random.integers(1.6e9, 1.7e9, rows).astype(float)
    region = random.integers(0, len(REGIONS), rows)
    table["region"] = np.array(REGIONS, dtype=object)[region]
    table["size"] = random.choice(np.array(["small", "large"], dtype=object), rows)
    shop = random.integers(0, 50, rows)
    table["shop"] = np.array([f"shop {n}" for n in shop], dtype=object)
    y = 50 * np.sin(3 * table["x1"] + region) + 200 * (table["x1"] + table["x2"] > 1) + shop
    y += 30 * np.sin(table["latitude"]) * np.cos(table["longitude"]) + random.normal(0, 3, rows)
    targets = {"y": y + 100, "z": table["x2"] - region}
    for column in table.values():
        column[random.random(rows) < 0.05] = "" if column.dtype == object else np.nan
    return table, targets


def new_rows():
    """More rows than one block of the TorchScript export, some of them far from training."""
    table, _ = make_table(1100, seed=2)
    table["region"][:20] = "unseen"
    table["shop"][10:30] = "shop unseen"
    table["region"][70:75] = ["NORTH", "North", "größe 東".upper(), "Größe 東", "gro\u0308ße 東"]
    table["size"][75:77] = ["Small", "LARGE"]
    table["x1"][30:40] = [-1e9, -5, 0, 0.3, 0.5, 0.7, 1, 5, 1e9, 1e-300]
    table["when"][40:43] = [-86400 * 400, 0, 4e9]
    for column in table.values():
        column[50] = "" if column.dtype == object else np.nan
    return table


def write_csv(path, table):
    def cell(name, value):
        if value != value:
            return ""
        return f"{datetime.fromtimestamp(value, UTC):%F %T}" if name == "when" else value

    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(table)
        writer.writerows(map(cell, table, row) for row in zip(*table.values(), strict=True))


def script_inputs(table):
    numbers = {k: torch.from_numpy(v) for k, v in table.items() if v.dtype != object}
    return numbers, {k: list(v) for k, v in table.items() if v.dtype == object}


def run_torchscript(module, table):
    numbers, labels = script_inputs(table)
    values, parts, lower, upper = module.details(numbers, labels)
    torch.testing.assert_close(module(numbers, labels), values, equal_nan=True)
    return parts, [x.numpy() for x in (values, lower, upper) if x.shape[1] > 0]


def run_onnx(session, table):
    feed = {column.name: table[column.name] for column in session.get_inputs()}
    values, parts, *bounds = session.run(None, feed)
    return list(parts), [values, *bounds]


class Exports(unittest.TestCase):
    def setUp(self):
        warnings.filterwarnings("ignore", "`torch.jit.load`")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        table, targets = make_table(900, seed=1)
        write_csv(self.folder / "train.csv", table | targets)

    def architope(self, *words):
        done = subprocess.run([COMMAND, *words], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def train(self, command, out, **config):
        config = {"target": "y", "drop": [] if "target" in config else "z"} | config
        (self.folder / "config.json").write_text(json.dumps(config))
        self.architope(command, "train.csv", "--config", "config.json", "--out", out)

    def check(self, model, table, intervals=False):
        # A row of empty cells alone is no row.
        write_csv(self.folder / "new.csv", table | {"id": range(len(next(iter(table.values()))))})
        flags = ["--interval", "0.8"] if intervals else []
        header, *rows = csv.reader(io.StringIO(self.architope("predict", model, "new.csv", *flags)))
        parts = [row[header.index("part")] for row in rows]
        expected = [
            np.array(rows)[:, [name.startswith(kind) for name in header]].astype(float)
            for kind in ["prediction", "lower", "upper"][: 3 if intervals else 1]
        ]
        spread = expected[0].std(axis=0)
        self.assertTrue((spread > 0).all())
        for name in ["model.pt", "model.onnx"]:
            self.architope("export", model, "--out", name, *flags)
        runtimes = {
            run_torchscript: torch.jit.load(self.folder / "model.pt"),
            run_onnx: onnxruntime.InferenceSession(self.folder / "model.onnx"),
        }
        for run, loaded in runtimes.items():
            worst = 0
            for some in [slice(None), slice(0, 1), slice(60, 61), slice(0, 0)]:
                found_parts, found = run(loaded, {k: v[some] for k, v in table.items()})
                self.assertEqual(found_parts, parts[some], run.__name__)
                for ours, theirs in zip(expected, found, strict=True):
                    self.assertEqual(theirs.shape, ours[some].shape, run.__name__)
                    gap = (np.abs(theirs - ours[some]) / spread).max(initial=0)
                    self.assertLess(gap, TOLERANCE, run.__name__)
                    worst = max(worst, gap)
            print(f"{run.__name__} {worst:.0e}", end=" ", file=sys.stderr)
        return set(parts)

    def check_compared(self, parts, space=None, **config):
        space = {"epochs": 5, "rate": 0.01} | (space or {})
        models = [{"name": "m", "partitioned": True, "space": space}]
        self.train("compare", "out", trials=1, models=models, **config)
        seen = self.check("out/models/m.architope", new_rows())
        self.assertEqual(len(seen), parts)
        return seen

    def check_fitted(self, kinds, model="m.architope"):
        """`kinds` are modules that the model must hold, or the case would test nothing new."""
        data = (self.folder / model).read_bytes()
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        nodes = json.loads(header["__metadata__"]["manifest"])["nodes"]
        self.assertLessEqual(Counter(kinds), Counter(node["kind"] for node in nodes))
        return self.check(model, new_rows(), intervals=True)

    def test_no_partition_and_two_targets(self):
        self.check_compared(1, {"activation": "silu"}, partition="none", target=["y", "z"])

    def test_labels_stay_text(self):
        seen = self.check_compared(6, partition="region")
        self.assertEqual(seen, {*REGIONS, "other"})

    def test_crossed_columns(self):
        space = {"activation": "relu", "depth": 2, "bins": 8, "waves": 8, "time-frequency": 30}
        self.check_compared(11, space, partition="region+size")

    def test_merged_and_zero_parts(self):
        space = {"activation": "tanh", "power": 0, "means": True, "input-dropout": 0.1}
        self.check_compared(5, space, partition="region", merge="self.parts=north", zero="north")

    def test_cuts(self):
        self.check_compared(4, {"activation": "exp", "power": 0.5}, partition="x1@0.3,0.7")

    def test_boxes_and_the_features_of_the_paper(self):
        boxes = [
            {"name": "left", "ranges": {"x1": [None, 0.5]}},
            {"name": "corner", "ranges": {"x1": [0.5, None], "x2": [0, 0.5]}},
        ]
        self.check_compared(3, {"features": STATED}, partition={"boxes": boxes})

    def test_clusters_and_convolutions(self):
        space = {"family": "conv", "s": 2, "depth": 2}
        self.check_compared(3, space, partition="kmeans3:latitude+longitude")

    def write_pattern(self, law):
        table, _ = make_table(2000, seed=3)
        known = {k: np.nan_to_num(v, nan=0.5) for k, v in table.items() if v.dtype != object}
        write_csv(self.folder / "train.csv", table | {"y": law(**known), "z": known["x2"]})

    def test_fitted_and_refitted_parts(self):
        self.train("fit", "m.architope", effort="quick", partition="region", target=["y", "z"])
        self.check_fitted(["blend", "boxes"])
        table, targets = make_table(900, seed=4)
        table["region"][:400] = "unseen"
        write_csv(self.folder / "more.csv", table | targets)
        self.architope("refit", "m.architope", "more.csv", "--part", "unseen", "--out", "n")
        self.assertIn("unseen", self.check_fitted([], "n"))

    def test_learned_gate(self):
        self.write_pattern(lambda x1, x2, **_: x1 + 5 * (x1 + x2 > 1) * (2 - x2))
        self.train("fit", "m.architope", effort="quick")
        self.assertGreater(len(self.check_fitted(["gate"])), 1)
        self.train("fit", "m.architope", effort="quick", loss="mse")
        self.assertGreater(len(self.check_fitted(["gate"])), 1)

    def test_text_in_several_scripts(self):
        words = ["good", "Bad", "très", "über", "Хорошо", "ПЛОХО", "καλός"]
        words += ["好", "很差", "جيد", "अच्छा", "👍", "it's"]
        marks = [" ", "  ", ", ", "。", "!\n", "\u00a0", "-", "، "]
        random = np.random.default_rng(6)

        def texts(rows, most):
            picks = [random.integers(0, len(words), random.integers(2, most)) for _ in range(rows)]
            cells = [" ".join(words[i] + random.choice(marks) for i in own) + "." for own in picks]
            return np.array(cells, dtype=object), np.array([np.cos(own).sum() for own in picks])

        (table, targets), new = make_table(900, seed=1), new_rows()
        table["review"], liking = texts(900, 12)
        names, worth = texts(150, 4)
        chosen = random.integers(0, 100, 900)
        table["name"], table["review"][:9] = names[chosen], ""
        targets["y"] += 100 * (liking + worth[chosen])
        write_csv(self.folder / "train.csv", table | targets)
        self.train("fit", "m.architope", effort="quick", partition="none")
        inputs = json.loads(self.architope("inspect", "m.architope", "--json"))["schema"]["inputs"]
        self.assertEqual({own.get("source") for own in inputs}, {None, "review", "name"})
        new["review"], new["name"] = texts(1100, 12)[0], random.choice(names, 1100)
        new["review"][:6] = ["", "!!", "unknown words", "GOOD bad", "хорошо Плохо", "tre\u0300s"]
        self.check("m.architope", new, intervals=True)

    def test_every_listed_operation_agrees_with_libtorch(self):
        driver = COMMAND.parent / "tests" / "onnx_operations"
        results = json.loads(subprocess.check_output([driver, self.folder]))
        manual = (Path(__file__).parents[2] / "docs" / "exports.md").read_text()
        listed = re.findall(r"`(\w+)`", manual.split("any other by name:")[1].split("##")[0])
        self.assertEqual(set(results["expected"]), set(listed))
        feed = {name: np.array(results[name]) for name in "ab"}
        for name, expected in results["expected"].items():
            with self.subTest(name):
                found = onnxruntime.InferenceSession(self.folder / f"{name}.onnx").run(None, feed)
                np.testing.assert_allclose(found[0][:, 0], expected, atol=1e-5)

    def test_neighbours_and_a_forecast(self):
        def law(latitude, longitude, when, **_):
            return np.sin(3 * latitude) * np.sin(3 * longitude) + np.sin(when / 3e6)

        self.write_pattern(law)
        for neighbours in (False, True):
            config = {"partition": "size", "candidates": [{"waves": 0}], "neighbours": neighbours}
            self.train("fit", "m.architope", effort="quick", **config)
            self.check_fitted(["neighbours", "architope", "architope"])

    def test_each_learner(self):
        for kind, candidate in [
            ("forest", {"family": "trees", "epochs": 60, "leaves": 40, "power": 0.5}),
            ("embedded", {"family": "linear", "bins": 4}),
            ("embedded", {"grid": 32, "date-grid": 100, "means": True, "linear-path": True}),
            ("dense", {"family": "second-order", "height": 2, "epochs": 10}),
        ]:
            for target in (["y"], ["y", "z"]):
                with self.subTest(candidate=candidate, target=target):
                    config = {"partition": "none", "candidates": [candidate], "target": target}
                    config["drop"] = [] if "z" in target else ["z"]
                    self.train("fit", "m.architope", effort="quick", **config)
                    self.check_fitted([kind])

    def named_outputs(self, table, *flags):
        """The outputs of m.architope by name: from TorchScript, and from ONNX."""
        for name in ["model.pt", "model.onnx"]:
            self.architope("export", "m.architope", "--out", name, *flags)
        module = torch.jit.load(self.folder / "model.pt")
        script = {k: v.numpy() for k, v in module.outputs(*script_inputs(table)).items()}
        if module.classes:
            script["prediction"] = np.array(module.classes)[script["prediction"].astype(int)]
        session = onnxruntime.InferenceSession(self.folder / "model.onnx")
        values = session.run(
            None, {column.name: table[column.name] for column in session.get_inputs()}
        )
        return script, {
            own.name.rstrip("_"): x for own, x in zip(session.get_outputs(), values, strict=True)
        }

    def test_each_task(self):
        table, targets = make_table(900, seed=1)
        y, new = targets["y"], new_rows()
        for own in (table, new):
            own["years"] = np.linspace(0.1, 2, len(own["x1"]))
        write_csv(self.folder / "new.csv", new)
        pairs = [{"family": "trees", "epochs": 30, "pairs": 40, "counts": True}]
        for target, config in [
            (np.where(y > 200, "Yes", "No"), {}),
            (np.array(REGIONS)[np.digitize(y, [130, 200, 330])], {"candidates": pairs}),
            (np.round(y * table["years"] / 50), {"exposure": "years"}),
            (y, {"loss": "quantile:0.1,0.5,0.9"}),
        ]:
            write_csv(self.folder / "train.csv", table | {"y": target, "z": y})
            self.train("fit", "m.architope", effort="quick", **config)
            text = self.architope("predict", "m.architope", "new.csv", "--interval", "0.9")
            rows = list(csv.DictReader(io.StringIO(text)))
            for outputs in self.named_outputs(new):
                self.assertEqual(set(outputs), set(rows[0]))
                for name in set(outputs) - {"part"}:
                    found, expected = outputs[name], np.array([row[name] for row in rows])
                    if name == "set":
                        found = np.array(["|".join(np.unique(target)[x > 0]) for x in found])
                    if found.dtype.kind == "f":
                        expected = expected.astype(float)
                        gap = np.abs(found[:, 0] - expected).max() / expected.std()
                        self.assertLess(gap, 10 * TOLERANCE, (name, config))
                    else:
                        self.assertEqual(list(found.ravel()), list(expected), (name, config))

    def test_directions_hold_inside_and_beyond_the_range(self):
        self.train("fit", "m.architope", effort="quick", partition="size", increasing=["x1"])
        lines = {name: column[:80].repeat(101) for name, column in new_rows().items()}
        lines["x1"] = np.tile(0.5 + np.linspace(-2, 2, 101) ** 3, 80)
        for outputs in self.named_outputs(lines):
            steps = np.diff(outputs["prediction"].reshape(80, 101))
            self.assertGreater(steps.min(), -1e-3)  # Of targets in the hundreds.
            self.assertGreater(steps.sum(1).mean(), 50)

    def test_constructions(self):
        table = {"x": np.linspace(-0.2, 1.2, 99), "x1": np.linspace(-0.1, 1.1, 99)}
        table["x2"] = np.random.default_rng(5).uniform(0, 1, 99)
        bound = "--lipschitz 3 --epsilon 0.3"
        for words in [
            f"step --function sin(3*x) {bound}",
            f"boxes --function x1*x2 --dim 2 {bound}",
            f"boxes --function x1*x2 --dim 2 {bound} --constants",
            "shallow --function sin(3*x) --activation silu --width 8",
        ]:
            with self.subTest(words):
                self.architope("construct", *words.split(), "--out", "m.architope")
                self.check("m.architope", table)


if __name__ == "__main__":
    torch.set_num_threads(1)
    unittest.main(verbosity=2)
