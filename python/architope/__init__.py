"""Learns from tables whose rows follow different laws in different places."""

from os import PathLike

from ._classifier import ArchitopeClassifier
from ._errors import ArchitopeWarning, DataError, UsageError
from ._estimator import wrap
from ._regressor import ArchitopeRegressor
from ._report import Report

__all__ = [
    "ArchitopeClassifier",
    "ArchitopeRegressor",
    "ArchitopeWarning",
    "DataError",
    "Report",
    "UsageError",
    "load",
]
__version__ = "0.1.0"


def load(path: str | PathLike[str]) -> ArchitopeRegressor | ArchitopeClassifier:
    """Opens a model that `save` or the command wrote. It runs no code from the file."""
    from . import _core

    model = _core.load(path)
    has_classes = any(name.startswith("probability_") for name in model.further_outputs())
    return wrap(ArchitopeClassifier(), model) if has_classes else wrap(ArchitopeRegressor(), model)
