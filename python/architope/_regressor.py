from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from ._errors import DataError, UsageError
from ._frames import Columns, as_pandas
from ._keywords import RegressorKeywords
from ._options import Options, checked

if TYPE_CHECKING:
    from . import _core


class ArchitopeRegressor(RegressorMixin, RegressorKeywords):
    __doc__ = f"Predicts one number or several.\n\n{RegressorKeywords.__doc__}"

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Of shape (rows,), or (rows, targets) if y had columns."""
        return self._shaped(self._predict(X)["outputs"])

    def predict_interval(self, X: Any, coverage: float = 0.9) -> NDArray[np.float64]:
        """The lower and the upper end, along a last axis after those of `predict`."""
        found = self._predict(X, checked(coverage))
        return np.stack([self._shaped(found[end]) for end in ("lower", "upper")], axis=-1)

    def predict_quantiles(self, X: Any) -> NDArray[np.float64]:
        """A column for each level of a loss such as "quantile:0.1,0.5,0.9", the lowest first."""
        outputs = self._predict(X)["outputs"]
        if not self._card["loss"].startswith("quantile"):
            raise UsageError(
                'This model has no quantiles. Fit it with loss="quantile:0.1,0.5,0.9".'
            )
        return outputs[:, 1:] if self._model.further_outputs() else outputs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _shaped(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return values[:, 0] if self._flat else values[:, : len(self._targets)]

    def _adopt(self, model: "_core.Model", fitted: Mapping[str, Any]) -> None:
        super()._adopt(model, fitted)
        self._flat: bool = getattr(self, "_flat", len(self._targets) == 1)

    def _add_targets(
        self, columns: Columns, y: Any, names: Sequence[str]
    ) -> tuple[Options, Options]:
        if self.loss == "log":
            raise UsageError('loss="log" predicts classes. Use ArchitopeClassifier.')
        y = as_pandas(y)
        arrays = [
            own.astype("Float64") if own.dtype.kind == "b" else own
            for _, own in (y.to_frame() if y.ndim == 1 else y).items()
        ]
        if names and len(names) != len(arrays):
            raise DataError(f"y has {len(arrays)} columns, and the model has {len(names)} targets.")
        own = [] if y.ndim == 1 else list(y.columns)
        if not own or not all(isinstance(name, str) for name in own):
            own = [f"y{index}" for index in range(len(arrays))]
            own = own if len(own) > 1 else list(names) or [columns.target_name(y)]
        elif set(own) == set(names):
            names = own
        elif not names:
            for name in set(own) & set(columns.names):
                columns.refuse_copy(name, y[name])
        targets = [
            columns.add(name, array) for name, array in zip(names or own, arrays, strict=True)
        ]
        return {"target": targets, "regression": True}, {"_flat": y.ndim == 1}
