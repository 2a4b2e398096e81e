"""What the regressor and the classifier share."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from inspect import signature
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from ._errors import DataError, UsageError
from ._frames import Columns, columns_of, index_of, positional_names, take_column
from ._listener import Listener, warn
from ._options import Options, add_groups, add_weights, as_list, checked, to_json
from ._report import Report

if TYPE_CHECKING:
    import pandas as pd
    import torch

    from . import _core

SEEDS = 2 * 10**9


class Estimator(BaseEstimator):
    n_jobs: int | None
    random_state: Any
    verbose: bool | None
    threads: int
    date_format: str | None
    decimal: str | None

    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Searches for a model, and trains it on all rows.

        Parameters
        ----------
        X : a pandas, polars or pyarrow table, or an array of shape (rows, columns)
        y : the targets, or the name of their column in X. Rows that lack one are left out.
        sample_weight : a weight for each row
        groups : a label for each row. Rows of one group are held out together.
        """
        from . import _core

        columns, options, fitted = self._problem(X, y, sample_weight, groups)
        with Listener(self.verbose) as listener:
            model, held_out, report = _core.fit(columns.table(), to_json(options), listener)
        self._adopt(model, fitted)
        self._held_out, self._report = (held_out, index_of(X)), report
        for name, why in self._card["left_out"].items():
            if why not in ("constant", "empty"):
                warn(
                    f'"{name}" is left out, as it is {why}. Name it in drop, or in numeric, '
                    "categorical or text to keep it."
                )

        return self

    def predict_part(self, X: Any) -> NDArray[np.object_]:
        """The name of each row's part."""
        parts = self._predict(X)["part"].astype(int)
        return np.array([part["name"] for part in self._card["parts"]], dtype=object)[parts]

    def predict_part_proba(self, X: Any) -> "pd.DataFrame":
        """The probability of each part. It is 0 or 1, but near a border that `fit` has learned."""
        import pandas as pd

        chances = self._predict(X, chances=True)["chances"]
        return pd.DataFrame(chances, index_of(X), [part["name"] for part in self._card["parts"]])

    def explain(self, X: Any) -> "pd.DataFrame":
        """For each row, a `typical` prediction and each column's effect, which add up to its own.

        Of two classes it explains the probability of the second in `inspect()["classes"]`, and of
        more that of the likeliest.
        """
        import pandas as pd

        found = self._predict(X, explain=True)
        values = np.concatenate([found["typical"][:, None], found["effects"]], axis=1)
        names = ["typical", *(f"effect_{name}" for name in self._inputs)]
        if len(self._targets) > 1:
            names = [f"{name}_{target}" for name in names for target in self._targets]

        return pd.DataFrame(values.reshape(len(values), len(names)), index_of(X), names)

    def evaluate(
        self, X: Any, y: Any, sample_weight: Any = None, *, interval: float | None = None
    ) -> dict[str, Any]:
        """The errors on these rows and in each part, and the coverage of any `interval`."""
        figures: dict[str, Any] = json.loads(
            self._evaluate(X, y, sample_weight, interval, False)[0]
        )
        return figures

    def report(self, X: Any = None, y: Any = None, sample_weight: Any = None) -> Report:
        """A page of errors and plots: on these rows or, with none, on those that `fit` held out."""
        if X is not None:
            return Report(self._evaluate(X, y, sample_weight, None, True)[1].page())
        return Report(self._from_fit("_report", "Pass X and y to score others.").page())

    @property
    def held_out_(self) -> "pd.DataFrame":
        """For each row of `fit`, the prediction of a model that had not seen it, and its fold."""
        import pandas as pd

        held_out, index = self._from_fit("_held_out", "Fit it again.")
        columns = {
            name: pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), labels)
            if labels
            else values
            for name, values, labels in held_out
        }
        return pd.DataFrame(columns, index).drop(columns="row")

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share in how much the held-out error rises when it is shuffled."""
        check_is_fitted(self)
        if "importance" not in self._card:
            raise AttributeError("Only a model from `fit` of this version has ranked its columns.")
        rises = np.array(
            [max(self._card["importance"].get(name.strip(), 0.0), 0.0) for name in self._names]
        )
        return rises / (rises.sum() or 1)

    def refit(
        self,
        X: Any,
        y: Any,
        part: str | Sequence[str] = (),
        sample_weight: Any = None,
        groups: Any = None,
    ) -> Self:
        """Updates the model from recent rows, or retrains or adds the named parts alone.

        Nothing changes unless it gains on held-out rows. `refit_results_` then lists the old
        and new errors.
        """
        columns, options = self._scored(X, y, sample_weight)
        options |= {"part": as_list(part)} | add_groups(columns, groups)
        with Listener(self.verbose) as listener:
            model, results = self._model.refit(columns.table(), to_json(options), listener)
        self._adopt(model, {})
        self.refit_results_: list[dict[str, Any]] = json.loads(results)
        return self

    def compare(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, **options: Any
    ) -> dict[str, dict[str, Any]]:
        """Sets one network against one for each part, and against `fit`, on held-out rows.

        `options` are those that only `architope compare` has, such as `test_share` and `out`. The
        result has each model's `test` and `train` errors, CPU `seconds` and fitted `model`.
        """
        from . import _core

        columns, own, fitted = self._problem(X, y, sample_weight, groups)
        own |= {key.replace("_", "-"): value for key, value in options.items()}
        with Listener(self.verbose) as listener:
            models = _core.compare(columns.table(), to_json(own), listener)
        results = [
            json.loads(text) | {"model": wrap(clone(self), model, fitted)} for model, text in models
        ]
        return {result.pop("name"): result for result in results}

    def inspect(self) -> dict[str, Any]:
        """The columns, parts, members, decisions and estimated errors."""
        check_is_fitted(self)
        card: dict[str, Any] = json.loads(self._model.inspect())
        return card

    def summary(self) -> str:
        """The same in words."""
        check_is_fitted(self)
        return self._model.summary()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file that `load` and the command open."""
        check_is_fitted(self)
        self._model.save(path)

    def export(self, path: str | os.PathLike[str], interval: float | None = None) -> None:
        """Writes TorchScript (.pt) or ONNX (.onnx), by default with intervals of 90%."""
        check_is_fitted(self)
        self._model.export(
            path, self._model.usual_interval() if interval is None else checked(interval)
        )

    def to_torch(self) -> "torch.nn.Module":
        """A module from a dictionary of columns to predictions, or to probabilities of classes.

        It is differentiable in the numeric columns. Trees add to its values and not to its
        gradients, so a model that has some gives a warning.
        """
        from ._torch import torch_module

        check_is_fitted(self)
        return torch_module(self._model, self._card, self._spreading())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds no row, as a model file holds none."""
        state = super().__getstate__()
        return {key: value for key, value in state.items() if key not in ("_held_out", "_report")}

    def _add_targets(
        self, columns: Columns, y: Any, names: Sequence[str]
    ) -> tuple[Options, Options]:
        """Adds `y`, under any `names`. Gives options, and attributes to set once it is fitted."""
        raise NotImplementedError

    def _spreading(self) -> NDArray[np.float64] | None:
        """A matrix that takes the model's outputs to the estimator's, if they differ."""
        return None

    def _options(self) -> Options:
        """The keywords that are not at their defaults."""
        options = {}
        for name, parameter in signature(type(self)).parameters.items():
            value = getattr(self, name)
            if type(value) is not type(parameter.default) or value != parameter.default:
                options[name.replace("_", "-")] = value
        state = options.pop("random-state", None)
        if state is not None:
            options["seed"] = (
                int(state) % SEEDS
                if isinstance(state, Integral)
                else check_random_state(state).randint(SEEDS)
            )
        return {
            key: value for key, value in options.items() if key not in ("n-jobs", "verbose")
        } | {"threads": self._threads()}

    def _threads(self) -> int:
        return self.threads if self.n_jobs is None else int(effective_n_jobs(self.n_jobs))

    def _problem(
        self, X: Any, y: Any, sample_weight: Any, groups: Any
    ) -> tuple[Columns, Options, Options]:
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        columns, options = columns_of(X, least_rows=2), self._options()
        for argument, value, keyword in (
            ("sample_weight", sample_weight, "weight"),
            ("groups", groups, "group"),
        ):
            if isinstance(value, str) or (value is not None and options.get(keyword)):
                raise UsageError(
                    f"Pass either {argument}, with a value for each row, or the keyword {keyword}, "
                    "with the name of a column."
                )
        columns.dropped = as_list(options.get("drop"))
        names = [y] if isinstance(y, str) else []
        if names:
            y = take_column(columns, y)
        fitted = {"_names": list(columns.names), "_named": columns.named}
        stated = [*as_list(options.get("numeric")), *columns.dropped]
        categories = [name for name in columns.categories() if name not in stated]
        own, attributes = self._add_targets(columns, y, names)
        options["categorical"] = as_list(options.get("categorical")) + categories
        options["numeric"] = as_list(options.get("numeric")) + own.pop("numeric", [])
        options |= own | add_weights(columns, sample_weight) | add_groups(columns, groups)
        return columns, options, fitted | attributes

    def _adopt(self, model: "_core.Model", fitted: Mapping[str, Any]) -> None:
        for stale in ("_held_out", "_report", "refit_results_", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        self._model = model
        self._card = self.inspect()
        columns = (own.get("source", own["name"]) for own in self._card["schema"]["inputs"])
        self._inputs: list[str] = list(dict.fromkeys(columns))
        self._targets: list[str] = [own["name"] for own in self._card["schema"]["targets"]]
        if not hasattr(self, "_names"):
            # A file does not keep the order of the columns, but the names of an array's show it.
            kept = self._card.get("options", {})
            aside = [kept.get("group", ""), kept.get("weight", "")]
            known = self._inputs + list(self._card.get("left_out", {}))
            places = [re.fullmatch(r"x(0|[1-9]\d{0,4})", name) for name in known + aside]
            self._named = not all(places[: len(known)])
            width = max((int(place[1]) + 1 for place in places if place), default=0)
            self._names: list[str] = known if self._named else positional_names(width)
        self._ordered: bool = "_names" in fitted or getattr(self, "_ordered", not self._named)
        self.__dict__.update(fitted)
        self.n_features_in_ = len(self._names)
        if self._named:
            self.feature_names_in_ = np.array(self._names, dtype=object)

    def _columns(self, X: Any, needed: Sequence[str] = ()) -> Columns:
        """By name if both sides have names, and otherwise by position."""
        check_is_fitted(self)
        columns = columns_of(X, needed if self._named else (), least_rows=0)
        if (columns.named and self._named) or (
            columns.framed and set(self._inputs) <= set(columns.names)
        ):
            return columns
        if not self._ordered:
            raise DataError(
                "A model file keeps no order of its columns, so pass a frame with their names."
            )
        if len(columns.names) != self.n_features_in_:
            raise DataError(
                f"X has {len(columns.names)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return Columns(list(self._names), columns.arrays, True)

    def _predict(
        self, X: Any, interval: float = 0, explain: bool = False, chances: bool = False
    ) -> dict[str, NDArray[np.float64]]:
        table = self._columns(X, getattr(self, "_inputs", ())).table()
        with Listener() as listener:
            spelling = self.date_format or "", self.decimal or ""
            return self._model.predict(
                table, *spelling, self._threads(), interval, explain, chances, listener
            )

    def _scored(self, X: Any, y: Any, sample_weight: Any) -> tuple[Columns, Options]:
        if y is None:
            raise UsageError("Pass y: the targets, or the name of their column.")
        columns = self._columns(X)
        if isinstance(y, str):
            y = take_column(columns, y)
        for name in self._targets:
            if name in columns.names:
                take_column(columns, name)
        self._add_targets(columns, y, self._targets)
        shared = ("date-format", "decimal", "threads", "seed", "engine", "device", "precision")
        options = {key: value for key, value in self._options().items() if key in shared}
        return columns, options | add_weights(columns, sample_weight)

    def _evaluate(
        self, X: Any, y: Any, sample_weight: Any, interval: float | None, paged: bool
    ) -> "tuple[str, _core.Report]":
        columns, options = self._scored(X, y, sample_weight)
        with Listener(self.verbose) as listener:
            return self._model.evaluate(
                columns.table(), to_json(options | {"interval": interval}), paged, listener
            )

    def _from_fit(self, name: str, remedy: str) -> Any:
        check_is_fitted(self)
        if not hasattr(self, name):
            raise AttributeError(
                f"Held-out rows are not kept in a file or a pickle, or by refit. {remedy}"
            )
        return getattr(self, name)


def wrap[E: Estimator](
    estimator: E, model: "_core.Model", fitted: Mapping[str, Any] | None = None
) -> E:
    estimator._adopt(model, fitted or {})
    return estimator
