from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ._estimator import Options, checked
from ._frames import Columns
from ._keywords import ClassifierKeywords

if TYPE_CHECKING:
    from . import _core


class ArchitopeClassifier(ClassifierMixin, ClassifierKeywords):
    __doc__ = f"Predicts a class, and the probability of each.\n\n{ClassifierKeywords.__doc__}"

    classes_: NDArray[Any]

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class."""
        likeliest = self._predict(X)["outputs"][:, 0].astype(int)
        return self.classes_[self._places[likeliest]]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`. One of fewer than 3 training rows has probability 0."""
        return self._by_class(self._predict(X)["outputs"][:, 1:])

    def predict_set(self, X: Any, coverage: float = 0.9) -> NDArray[np.bool_]:
        """For each of `classes_`, whether it is in a set that holds the true one this often."""
        return self._by_class(self._predict(X, checked(coverage))["set"]).astype(bool)

    def _by_class(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        spread = np.zeros((len(values), len(self.classes_)))
        spread[:, self._places] = values
        return spread

    def _adopt(self, model: "_core.Model", fitted: Mapping[str, Any]) -> None:
        super()._adopt(model, fitted)
        known = np.array(self._card["classes"], dtype=object)
        if self._card["schema"]["targets"][0]["kind"] == "number":
            known = known.astype(float)
        if not hasattr(self, "classes_"):
            whole = known.dtype == float and (known % 1 == 0).all()
            self.classes_ = np.sort(known.astype(int) if whole else known)
            if known.tolist() == ["False", "True"]:
                self.classes_ = np.array([False, True])
        spelled = (
            self.classes_.tolist()
            if known.dtype == float
            else [str(own).strip() for own in self.classes_]
        )
        self._places = np.array([spelled.index(own) for own in known])

    def _add_targets(
        self, columns: Columns, y: Any, names: Sequence[str]
    ) -> tuple[Options, Options]:
        import pandas as pd

        labels = pd.Series(column_or_1d(y, warn=True))
        present = labels.dropna().infer_objects().to_numpy()
        check_classification_targets(present)
        # Past 2^53, neighbouring numbers would become one class.
        numbers = present.dtype.kind in "iuf" and np.abs(present).max(initial=0) < 2**53
        values = labels.astype(float) if numbers else labels.map(str, na_action="ignore")
        name = columns.add(names[0] if names else columns.target_name(y), values)
        options = {"target": name, "loss": "log", "numeric": [name] if numbers else []}
        return options, {"classes_": np.unique(present)}
