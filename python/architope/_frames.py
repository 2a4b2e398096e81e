"""From frames and arrays to Arrow columns. The library reads those as it reads a file."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_array

from ._errors import DataError


@dataclass
class Columns:
    names: list[str]
    arrays: list[Any]
    named: bool  # Whether the names are the user's own, and not those of positions.
    framed: bool = True  # Whether they are from a frame, whose order may change.
    dropped: Collection[str] = ()

    def add(self, name: str, values: Any) -> str:
        """Returns the name, which is changed if it was taken."""
        while name.casefold() in (own.casefold() for own in self.names):
            name += "_"
        self.names.append(name)
        self.arrays.append(to_arrow(values))
        if len(self.arrays[-1]) != len(self.arrays[0]):
            raise DataError(
                f"X has {len(self.arrays[0])} rows, but {name} has {len(self.arrays[-1])}."
            )
        return name

    def target_name(self, y: Any) -> str:
        """That of a series, unless it only inherited the name of a column."""
        name = getattr(y, "name", None)
        if name not in self.names:
            return name if isinstance(name, str) and name else "y"
        self.refuse_copy(name, y)
        return "y"

    def refuse_copy(self, name: str, y: Any) -> None:
        column = self.arrays[self.names.index(name)]
        same = column[:1000].to_pylist() == to_arrow(y)[:1000].to_pylist()
        if same and name not in self.dropped:
            raise DataError(f'X holds the target "{name}" too. Drop it, or pass its name as y.')

    def categories(self) -> list[str]:
        """Those that the frame itself marks as such."""
        import pyarrow as pa

        return [
            name
            for name, array in zip(self.names, self.arrays, strict=True)
            if pa.types.is_dictionary(array.type)
        ]

    def table(self) -> Any:
        import pyarrow as pa

        return pa.Table.from_arrays(self.arrays, self.names)


def to_arrow(values: Any) -> Any:
    import pyarrow as pa

    with suppress(pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError):
        array = pa.array(values, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    # Periods, intervals and cells of several types are read from their text, as from a file.
    import pandas as pd

    return pa.array([None if pd.isna(cell) is True else str(cell) for cell in values], pa.string())


def as_pandas(values: Any) -> Any:
    """A series or a frame, with the types and the missing cells of `values`."""
    import pandas as pd

    if hasattr(values, "to_pandas"):
        values = values.to_pandas()
    if not isinstance(
        values, pd.DataFrame | pd.Series | pd.Index | pd.api.extensions.ExtensionArray
    ):
        values = values if isinstance(values, Sequence) else np.asanyarray(values)
    return (pd.Series if np.ndim(values) == 1 else pd.DataFrame)(values)


def positional_names(count: int) -> list[str]:
    return [f"x{index}" for index in range(count)]


def columns_of(X: Any, needed: Collection[str] = (), least_rows: int = 1) -> Columns:
    """If a pandas frame has all the `needed` columns, its others are passed over."""
    import pyarrow as pa

    if isinstance(X, np.ma.MaskedArray):
        X = as_pandas(X)
    if hasattr(X, "iloc") and getattr(X, "ndim", 0) == 2:
        labels = list(X.columns)
        named = set(labels) != set(range(len(labels)))
        names = [str(label) if named else f"x{label}" for label in labels]
        enough = named and needed and set(needed) <= set(names)
        pairs = zip(names, X.items(), strict=True)
        kept = [(name, to_arrow(own)) for name, (_, own) in pairs if not enough or name in needed]
        return Columns([name for name, _ in kept], [array for _, array in kept], named)
    if hasattr(X, "__arrow_c_stream__") and len(getattr(X, "shape", (0, 0))) == 2:
        table = pa.table(X)
        return Columns(table.column_names, table.columns, True)
    if isinstance(X, Sequence) and np.asarray(X[:1]).dtype.kind == "U":
        X = np.array(X, dtype=object)  # NumPy would make text of every cell.
    array = check_array(
        X, dtype=None, ensure_all_finite=False, ensure_min_samples=least_rows, input_name="X"
    )
    return Columns(positional_names(array.shape[1]), list(map(to_arrow, array.T)), False, False)


def index_of(X: Any) -> Any:
    return X.index if hasattr(X, "iloc") else None


def take_column(columns: Columns, name: str) -> Any:
    if name not in columns.names:
        raise DataError(f'X has no column "{name}".')
    index = columns.names.index(name)
    del columns.names[index]
    return columns.arrays.pop(index).to_pandas()
