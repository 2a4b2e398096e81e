"""The boosted trees that users would pick instead, each on one thread."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import catboost
import lightgbm
import numpy as np
import pandas as pd
from tables import Table

QUIET_AND_SERIAL = {"num_threads": 1, "verbose": -1}
CANDIDATES, FOLDS = 12, 4


@dataclass
class Trees:
    """Models of the standardised target, averaged."""

    table: Table
    levels: dict[str, list[str]]
    mean: float
    deviation: float
    models: list[Any]

    def features(self, frame: Any) -> Any:
        """Text becomes native categories; a date, days elapsed, month, weekday and hour."""
        x = frame.drop(columns=self.table.target)
        for name, levels in self.levels.items():
            x[name] = pd.Categorical.from_codes(pd.Index(levels).get_indexer(x[name]), levels)
        if self.table.date:
            date = pd.to_datetime(x.pop(self.table.date))
            x["date_days"] = (date - pd.Timestamp(0)) / pd.Timedelta(days=1)
            for field in ("month", "weekday", "hour"):
                x[f"date_{field}"] = getattr(date.dt, field)
        # LightGBM refuses some punctuation in names.
        return x.set_axis([f"x{index}" for index in range(x.shape[1])], axis=1)

    def predict(self, frame: Any) -> Any:
        x = self.features(frame)
        outputs = [
            model.predict(x, num_threads=1)
            if isinstance(model, lightgbm.Booster)
            else model.predict(catboost_pool(x), thread_count=1)
            for model in self.models
        ]
        return self.mean + self.deviation * np.mean(outputs, axis=0)


def fit(learner: Callable[[Any, Any], list[Any]], table: Table, frame: Any) -> Trees:
    text = [name for name in frame.select_dtypes(exclude="number") if name != table.date]
    levels = {name: sorted(frame[name].dropna().unique()) for name in text}
    y = frame[table.target].to_numpy(float)
    trees = Trees(table, levels, y.mean(), y.std(), [])
    trees.models = learner(trees.features(frame), (y - trees.mean) / trees.deviation)
    return trees


def draw_candidate(index: int, rng: random.Random) -> dict[str, Any]:
    return {
        "metric": "l1",
        "objective": "huber" if index % 3 else "l2",
        "alpha": rng.choice([0.1, 0.3]),
        "num_leaves": rng.choice([7, 15, 31, 63, 127]),
        "min_data_in_leaf": rng.choice([3, 10, 20, 40]),
        "feature_fraction": rng.choice([0.5, 0.7, 1.0]),
        "bagging_fraction": rng.choice([0.7, 1.0]),
        "bagging_freq": 1,
        "lambda_l2": rng.choice([0, 1, 10]),
    }


def tuned_lightgbm(x: Any, y: Any) -> list[Any]:
    """The fold models of the best random candidate."""
    fold_of = np.random.default_rng(0).permutation(len(y)) % FOLDS

    rng = random.Random(0)
    candidates = [draw_candidate(index, rng) for index in range(CANDIDATES)]
    return min(
        (
            [stopped_early(candidate, x, y, fold_of == fold) for fold in range(FOLDS)]
            for candidate in candidates
        ),
        key=lambda models: sum(model.best_score["valid_0"]["l1"] for model in models),
    )


def lightgbm_quantile(table: Table, train: Any, level: float) -> Trees:
    """It stops early on a tenth of the rows."""

    def learn(x: Any, y: Any) -> list[Any]:
        held = np.random.default_rng(0).permutation(len(y)) % 10 == 0
        settings = {"objective": "quantile", "alpha": level}
        return [stopped_early(settings, x, y, held)]

    return fit(learn, table, train)


def stopped_early(settings: dict[str, Any], x: Any, y: Any, held: Any) -> Any:
    rows = lightgbm.Dataset(x[~held], y[~held])
    return lightgbm.train(
        QUIET_AND_SERIAL | {"learning_rate": 0.05} | settings,
        rows,
        num_boost_round=3000,
        valid_sets=[rows.create_valid(x[held], y[held])],
        callbacks=[lightgbm.early_stopping(50, verbose=False)],
    )


def conformal_lightgbm(table: Table, train: Any, test: Any) -> tuple[Any, Any]:
    """90% intervals: quantiles stopped early on a tenth of the rows, and moved to cover a fifth."""
    tenth = np.random.default_rng(0).permutation(len(train)) % 10

    def ends(level: float) -> Trees:
        def learn(x: Any, y: Any) -> list[Any]:
            settings, used = {"objective": "quantile", "alpha": level}, tenth >= 2
            return [stopped_early(settings, x[used], y[used], tenth[used] == 2)]

        return fit(learn, table, train)

    low, high, held = ends(0.05), ends(0.95), train[tenth < 2]
    y = held[table.target].to_numpy()
    misses = np.sort(np.maximum(low.predict(held) - y, y - high.predict(held)))
    margin = misses[int(np.ceil(0.9 * (len(y) + 1))) - 1]
    return low.predict(test) - margin, high.predict(test) + margin


def default_lightgbm(x: Any, y: Any) -> list[Any]:
    return [lightgbm.train(QUIET_AND_SERIAL, lightgbm.Dataset(x, y))]


def catboost_pool(x: Any, y: Any = None) -> Any:
    """CatBoost takes no missing category, so the code -1 stands for it."""
    codes = {name: x[name].cat.codes for name in x.select_dtypes("category")}
    return catboost.Pool(x.assign(**codes), y, cat_features=list(codes), thread_count=1)


def default_catboost(x: Any, y: Any) -> list[Any]:
    model = catboost.CatBoostRegressor(thread_count=1, verbose=False, allow_writing_files=False)
    return [model.fit(catboost_pool(x, y))]
