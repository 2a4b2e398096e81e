"""scikit-learn's conventions."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import QUICK, ROOT, houses
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from architope import ArchitopeClassifier, ArchitopeRegressor

EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "Repeating a row changes the folds and the batches, so the models are only alike."
    ),
}


@pytest.mark.filterwarnings("ignore::architope.ArchitopeWarning")
@parametrize_with_checks(
    [ArchitopeRegressor(**QUICK), ArchitopeClassifier(**QUICK)],
    expected_failed_checks=lambda _: EXPECTED_FAILURES,
    xfail_strict=True,
)
def test_check_estimator(estimator, check):
    check(estimator)


def test_cross_validation_in_two_processes():
    assert cross_val_score(ArchitopeRegressor(**QUICK), *houses(), cv=2, n_jobs=2).min() > 0.9


def test_a_grid_search_over_a_pipeline():
    X, y = houses()
    scale = make_column_transformer(
        (StandardScaler(), ["area"]), remainder="passthrough", verbose_feature_names_out=False
    )
    pipeline = make_pipeline(scale.set_output(transform="pandas"), ArchitopeClassifier(**QUICK))
    grid = {"architopeclassifier__drop": ["area", "idle"]}
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=2).fit(X, y > 500)
    assert search.best_params_ == {"architopeclassifier__drop": "idle"}


def test_weights_and_groups_reach_the_fit():
    X, y = houses()
    kept = np.arange(len(y)) % 3 == 0
    fitted = ArchitopeRegressor(**QUICK).fit(
        X, y.where(kept, 0), sample_weight=np.where(kept, 1, 1e-6), groups=np.arange(len(y)) // 10
    )
    assert fitted.score(X, y) > 0.9
    assert (fitted.held_out_.fold.to_numpy().reshape(-1, 10).std(axis=1) == 0).all()
    assert list(fitted.feature_names_in_) == list(X.columns)


def test_importance_follows_the_columns_and_counts_the_partition(model):
    shares = pd.Series(model.feature_importances_, model.feature_names_in_)
    assert shares.sum() == pytest.approx(1)
    assert set(shares.nlargest(2).index) == {"region", "area"}
    assert shares.idle < 0.02


def test_a_pickle_predicts_the_same_and_holds_no_row(model):
    X, y = houses()
    data = pickle.dumps(model)
    copy = pickle.loads(data)
    np.testing.assert_array_equal(copy.predict(X), model.predict(X))
    assert not any(value.tobytes() in data for value in model.held_out_.prediction.to_numpy())
    with pytest.raises(AttributeError, match="Pass X and y"):
        copy.report()
    assert "on 600 rows" in copy.report(X, y).html


def test_the_seed_changes_the_model_and_the_threads_do_not(model):
    X, y = houses()

    def predicted(**keywords):
        return (
            ArchitopeRegressor(partition="region", effort="quick", **keywords).fit(X, y).predict(X)
        )

    np.testing.assert_array_equal(predicted(n_jobs=-1), model.predict(X))
    np.testing.assert_array_equal(predicted(random_state=3), predicted(seed=3))
    assert (predicted(random_state=3) != model.predict(X)).any()


def test_the_keywords_are_those_of_the_table_of_options():
    written = subprocess.check_output(
        [sys.executable, "-P", ROOT / "python/write_keywords.py"], text=True
    )
    assert written == (ROOT / "python/architope/_keywords.py").read_text(), "Run `make keywords`."
    assert "Hold out only rows later" in ArchitopeClassifier.__doc__
