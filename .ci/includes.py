"""Checks that includes point one way, and that heavy libraries stay where they belong."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder of src/ may include itself and the folders before it.
ORDER = [
    "base",
    "table",
    "kernels",
    "nn",
    "features",
    "task",
    "partition",
    "learn",
    "jobs",
    "options",
    "model",
    "export",
    "problem",
    "report",
    "ensemble",
    "discover",
    "fit",
    "paper",
    "apply",
    "construct",
    "cli",
]
# The folder that each public header declares; the others are plain values that any folder may use.
OWNERS = {
    "table.h": "table",
    "module.h": "nn",
    "nn.h": "nn",
    "schema.h": "features",
    "registry.h": "partition",
    "metrics.h": "task",
    "task.h": "task",
    "learner.h": "learn",
    "record.h": "model",
    "model.h": "model",
    "workflow.h": "problem",
}
ONLY_IN = {
    "arrow": ["table"],
    "parquet": ["table"],
    "hwy": ["kernels"],
    "LightGBM": ["learn"],
    "onnx": ["export"],
}
TORCH = ["torch", "ATen", "c10"]


def refusal(folder: str, first: str, name: str) -> str:
    """Why `folder` of src/, or "architope" for a public header, may not include first/name."""
    if first in ONLY_IN and folder not in ONLY_IN[first]:
        return f"{first} belongs in src/{ONLY_IN[first][0]}"
    if first in TORCH and folder in ["table", "kernels"]:
        return f"src/{folder} is built without LibTorch"
    if folder == "architope":
        return "a public header includes no private one" if first in ORDER else ""
    owner = OWNERS.get(name, "") if first == "architope" else first
    if owner in ORDER and ORDER.index(owner) > ORDER.index(folder):
        return f"{owner} comes after {folder}"
    return ""


def faults(root: Path) -> Iterator[str]:
    for path in sorted([*root.glob("src/*/*"), *root.glob("include/*/*")]):
        folder = path.parent.name
        if folder not in [*ORDER, "architope"]:
            yield f"{path}: its folder has no place in the order of {__file__}"
            continue
        for first, name in re.findall(r'^#include ["<](\w+)/(.*)[">]', path.read_text(), re.M):
            if reason := refusal(folder, first, name):
                yield f"{path} includes {first}/{name}, but {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path())) or None)
