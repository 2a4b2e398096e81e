"""A fitted model as a PyTorch module."""

import io
import warnings
from collections.abc import Mapping
from typing import Any

import torch

from . import _core
from ._errors import ArchitopeWarning, DataError


class ArchitopeModule(torch.nn.Module):
    """Takes each column by name: a tensor of numbers or of Unix seconds, or a list of labels."""

    def __init__(self, script: Any, outputs: list[str]) -> None:
        super().__init__()
        self.script, self.outputs = script, outputs

    def forward(self, columns: Mapping[str, Any]) -> torch.Tensor:
        if absent := [name for name in self.script.inputs if name not in columns]:
            raise DataError(f"The model also needs the columns {absent}.")
        codes = self.script.codes
        labels = {name: list(columns[name]) for name in codes}
        numbers = {
            name: own
            if isinstance(own := columns[name], torch.Tensor)
            else torch.tensor(list(own), dtype=torch.float64)
            for name in self.script.inputs
            if name not in codes
        }
        # The optimiser of TorchScript takes seconds over a graph this large, and gains nothing.
        with torch.jit.optimized_execution(False):
            found = self.script.outputs(numbers, labels)
        return torch.cat([found[name] for name in self.outputs], dim=1).squeeze(1)


def torch_module(model: _core.Model, card: Mapping[str, Any]) -> ArchitopeModule:
    members = card.get("members", [])
    if share := sum(own["weight"] for own in members if own["settings"]["family"] == "trees"):
        warnings.warn(
            f"Trees make up {share:.0%} of this model. They are flat between their steps, so the "
            "gradients leave them out. For a model with none, pass "
            'candidates=[{"activation": "silu"}].',
            ArchitopeWarning,
            stacklevel=3,
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`torch.jit.load`")
        script = torch.jit.load(io.BytesIO(model.torchscript()))
    return ArchitopeModule(script, model.further_outputs() or ["prediction"])
