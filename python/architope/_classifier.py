from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ._frames import Columns, as_pandas
from ._keywords import ClassifierKeywords
from ._listener import warn
from ._options import Options, checked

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

    def _spreading(self) -> NDArray[np.float64]:
        return self._by_class(np.eye(len(self._places)))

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
            if [str(own).lower() for own in known] == ["false", "true"]:
                self.classes_ = np.array([False, True])
        if self.classes_.dtype == bool:
            known = np.array([str(own).lower() in ("true", "1.0") for own in known])
        elif known.dtype != float:
            spelled = {str(own).strip(): own for own in self.classes_[::-1]}
            known = np.array([spelled[own] for own in known], dtype=object)
        self._places = np.array([self.classes_.tolist().index(own) for own in known])
        if fitted and (absent := np.delete(self.classes_, self._places).tolist()):
            warn(
                f"Of classes_, {absent[:9]} will never be predicted. A class is too rare, or is "
                "another's name in a different spelling, or is a sign of a missing cell."
            )

    def _add_targets(
        self, columns: Columns, y: Any, names: Sequence[str]
    ) -> tuple[Options, Options]:
        labels = as_pandas(y)
        if labels.ndim == 2:
            column_or_1d(labels, warn=True)
            labels = labels.iloc[:, 0]
        present = labels.dropna().astype(object).infer_objects().to_numpy()
        check_classification_targets(present)
        # Past 2^53, neighbouring numbers would become one class.
        numbers = present.dtype.kind in "iuf" and np.abs(present).max(initial=0) < 2**53
        cells = labels.astype(object)
        values = cells.map(float if numbers else str, na_action="ignore")
        name = columns.add(names[0] if names else columns.target_name(y), values)
        options = {"target": name, "loss": "log", "numeric": [name] if numbers else []}
        return options, {"classes_": np.unique(present)}
