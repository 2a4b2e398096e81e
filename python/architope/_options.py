"""Keywords and arguments, as the options that the library takes."""

import json
import os
from typing import Any

import numpy as np

from ._errors import DataError, UsageError
from ._frames import Columns, as_pandas

Options = dict[str, Any]  # By the keys of a configuration.


def checked(coverage: float) -> float:
    if not 0 < coverage < 1:
        raise UsageError(f"The coverage must lie between 0 and 1, as 0.9 does, and is {coverage}.")
    return coverage


def as_list(names: Any) -> list[Any]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def add_weights(columns: Columns, weights: Any) -> Options:
    if weights is None:
        return {}
    values = as_pandas(weights).to_numpy(float, na_value=np.nan)

    if values.ndim != 1:
        raise DataError(
            f"sample_weight must have one number for each row, and has shape {values.shape}."
        )
    if not values.any():
        raise DataError("Every sample_weight is zero. Give some rows a weight.")
    return {"weight": columns.add("sample_weight", values)}


def add_groups(columns: Columns, groups: Any) -> Options:
    return {} if groups is None else {"group": columns.add("groups", as_pandas(groups).squeeze())}


def to_json(options: Options) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if hasattr(value, "tolist"):
            return value.tolist()
        raise UsageError(
            f"A keyword cannot be {value!r}. Use text, numbers, lists and dictionaries."
        )

    for key, value in options.items():
        if isinstance(value, float) and not np.isfinite(value):
            raise UsageError(f"{key.replace('-', '_')} must be finite. Leave it out for no limit.")
    return json.dumps(options, default=plain, allow_nan=False)
