"""A fitted model as a PyTorch module."""

import io
import warnings
from collections.abc import Mapping
from typing import Any

import torch

from . import _core
from ._errors import DataError
from ._frames import Columns, as_pandas, to_arrow
from ._listener import Listener, warn

UNSEEN = " "  # Labels are trimmed, so no model knows this one.


class ArchitopeModule(torch.nn.Module):
    """Takes each column by name: a tensor of numbers or of Unix seconds, or as `predict` does."""

    def __init__(self, model: _core.Model, inputs: list[dict[str, Any]], spreading: Any) -> None:
        super().__init__()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "`torch.jit.load`")
            self.script = torch.jit.load(io.BytesIO(model.torchscript()))
        self.model, self.inputs, self.spreading = model, inputs, spreading

    def forward(self, columns: Mapping[str, Any]) -> torch.Tensor:
        given = {str(name).strip(): own for name, own in columns.items()}
        if absent := sorted({own.get("source", own["name"]) for own in self.inputs} - set(given)):
            raise DataError(f"The model also needs the columns {absent}.")
        numbers, labels = {}, {}
        for index, own in enumerate(self.inputs):
            name, levels = own["name"], own["levels"]
            if "source" in own:
                labels[own["source"]] = as_pandas(given[own["source"]]).fillna("").tolist()
            elif own["kind"] == "text":
                codes = self._read(index, given[name]).tolist()
                labels[name] = [
                    levels[int(code)] if code >= 0 else UNSEEN if code < 0 else "" for code in codes
                ]
            elif isinstance(given[name], torch.Tensor):
                numbers[name] = given[name]
            else:
                numbers[name] = torch.from_numpy(self._read(index, given[name]))
        # The optimiser of TorchScript takes seconds over a graph this large, and gains nothing.
        with torch.jit.optimized_execution(False):
            found = self.script.outputs(numbers, labels)
        outputs = torch.cat(
            [found[name] for name in self.model.further_outputs() or ["prediction"]], 1
        )
        if self.spreading is not None:
            outputs = outputs @ torch.from_numpy(self.spreading)
        return outputs.squeeze(1)

    def _read(self, index: int, cells: Any) -> Any:
        table = Columns([self.inputs[index]["name"]], [to_arrow(as_pandas(cells))], True).table()
        with Listener() as listener:
            return self.model.encode(table, index, listener)[:, 0]


def torch_module(model: _core.Model, card: Mapping[str, Any], spreading: Any) -> ArchitopeModule:
    members = card.get("members", [])
    if share := sum(own["weight"] for own in members if own["settings"]["family"] == "trees"):
        warn(
            f"Trees make up {share:.0%} of this model. They are flat between their steps, so the "
            "gradients leave them out. For a model with none, pass "
            'candidates=[{"activation": "silu"}].'
        )
    return ArchitopeModule(model, card["schema"]["inputs"], spreading)
