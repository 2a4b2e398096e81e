"""Frames and arrays are read as files are."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import QUICK, houses

import architope
from architope import ArchitopeClassifier, ArchitopeRegressor, ArchitopeWarning, DataError


@pytest.mark.parametrize("name", ["houses.csv", "houses.parquet"])
def test_a_frame_and_its_file_give_the_same_model(model, command, tmp_path, name):
    X, y = houses()
    whole = X.assign(price=y)
    (whole.to_csv if name.endswith("csv") else whole.to_parquet)(tmp_path / name, index=False)
    command(
        "fit", name, "--target", "price", "--partition", "region", "--effort", "quick", "--out", "m"
    )
    np.testing.assert_array_equal(architope.load(tmp_path / "m").predict(X), model.predict(X))


def test_the_command_predicts_as_python_does(model, command, tmp_path):
    X, _ = houses(200, 1)
    X.to_csv(tmp_path / "new.csv", index=False)
    model.save(tmp_path / "m")
    text = command("predict", "m", "new.csv", "--interval", 0.9, "--explain")
    expected = pd.read_csv(io.StringIO(text), float_precision="round_trip")
    np.testing.assert_array_equal(model.predict(X), expected.prediction)
    np.testing.assert_array_equal(model.predict_interval(X), expected[["lower", "upper"]])
    np.testing.assert_array_equal(model.predict_part(X), expected.part)
    np.testing.assert_array_equal(model.predict_part_proba(X).idxmax(axis=1), expected.part)
    explained = model.explain(X)
    np.testing.assert_array_equal(explained, expected[explained.columns])
    np.testing.assert_allclose(explained.sum(axis=1), expected.prediction)


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda X: pl.from_pandas(X).with_columns(pl.col("region").cast(pl.Categorical)),
        pa.Table.from_pandas,
        lambda X: X.astype({"region": "category"}),
        lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
        lambda X: X.assign(sold=X.sold.dt.tz_convert("Asia/Tokyo").dt.as_unit("ms")),
        lambda X: X[X.columns[::-1]].set_axis([f"row {i}" for i in X.index]),
        lambda X: X.assign(area=X.area.astype(object).fillna("n/a")),
    ],
)
def test_each_form_of_a_table_fits_and_predicts_alike(model, convert):
    X, y = houses()
    expected = model.predict(X)
    np.testing.assert_array_equal(model.predict(convert(X)), expected)
    other = ArchitopeRegressor(partition="region", **QUICK).fit(convert(X), y.to_numpy())
    np.testing.assert_array_equal(other.predict(X), expected)


def test_arrays_match_by_position_even_after_saving(model, tmp_path):
    X = np.random.default_rng(0).normal(size=(300, 12))
    X[:, 3] = 1
    fitted = ArchitopeRegressor(**QUICK).fit(X, X[:, 10] - 2 * X[:, 2])
    fitted.save(tmp_path / "m")
    np.testing.assert_allclose(
        architope.load(tmp_path / "m").predict(X), X[:, 10] - 2 * X[:, 2], atol=0.05
    )
    assert not hasattr(fitted, "feature_names_in_")
    frame, _ = houses(50)
    np.testing.assert_array_equal(model.predict(frame.to_numpy()), model.predict(frame))
    model.save(tmp_path / "named")
    with pytest.raises(DataError, match="pass a frame"):
        architope.load(tmp_path / "named").predict(frame.to_numpy())


def test_the_unit_of_a_duration_changes_nothing():
    waits = pd.DataFrame(
        {"wait": pd.to_timedelta(np.random.default_rng(0).integers(0, 900, 200), "s")}
    )
    seconds = waits.wait.dt.total_seconds()
    fitted = ArchitopeRegressor(**QUICK).fit(waits, seconds.to_numpy() + np.resize([0, 1], 200))
    for unit in ("s", "ms", "ns"):
        np.testing.assert_allclose(
            fitted.predict(waits.astype(f"timedelta64[{unit}]")), seconds, atol=3
        )


def test_numbers_marked_as_categories_are_labels():
    X, y = houses()
    fitted = ArchitopeRegressor(**QUICK).fit(X.astype({"rooms": "category"}), y)
    assert "category, 5 labels" in fitted.summary()
    assert fitted.score(X, y) > 0.95


def test_bands_and_periods_are_read_as_their_text():
    X, y = houses()
    X = X.assign(area=pd.cut(X.area, 8), sold=X.sold.dt.tz_localize(None).dt.to_period("M"))
    summary = ArchitopeRegressor(**QUICK).fit(X, y).summary()
    assert "category, 8 labels" in summary
    assert "date, 2023-01-01 to 2024-12-01" in summary


def test_errors_and_warnings_name_keywords(model):
    X, y = houses()
    with pytest.raises(DataError, match='no column "area"'):
        model.predict(X.drop(columns="area"))
    with pytest.raises(DataError, match="missing=-999"):
        ArchitopeRegressor().fit(X, y.mask(y.index < 9, -999))
    with pytest.raises(ValueError, match="^split_seed must be a whole number"):
        ArchitopeRegressor(split_seed=1.5).fit(X, y)
    with pytest.raises(DataError, match="600 rows, but price has 599"):
        ArchitopeRegressor().fit(X, y[1:])
    for estimator in (ArchitopeRegressor(), ArchitopeClassifier()):
        with pytest.raises(DataError, match="holds the target"):
            estimator.fit(X, X.garden)
    with pytest.warns(ArchitopeWarning, match='unseen label in "region"') as caught:
        model.predict(X.assign(region="moon"))
    assert caught[0].filename == __file__


def test_a_table_of_no_rows_gives_no_predictions(model):
    assert model.predict(houses()[0][:0]).shape == (0,)


def test_a_target_is_read_as_a_column_is():
    X, y = houses()
    waits = pd.to_timedelta(y, "s").dt.as_unit("us").mask(y.index == 3)
    masked = np.ma.masked_array(y.mask(y.index == 3, 1e9), y.index == 3)
    with pytest.warns(ArchitopeWarning, match="1 of 600 rows have no target"):
        for target in (waits, masked, y.astype(object).mask(y.index == 3, pd.NA)):
            assert ArchitopeRegressor(loss="mse", **QUICK).fit(X, target).score(X, y) > 0.95
    with pytest.raises(DataError, match="is not a number"):
        ArchitopeRegressor().fit(X, X.pop("sold"))


def test_a_masked_cell_is_missing():
    X = np.random.default_rng(0).normal(size=(200, 2))
    fitted = ArchitopeRegressor(**QUICK).fit(X, np.abs(X[:, 0]))
    np.testing.assert_array_equal(
        fitted.predict(np.ma.masked_less(X, 0)), fitted.predict(np.where(X < 0, np.nan, X))
    )


def test_the_label_na_is_not_missing(command, tmp_path):
    region = np.resize(np.array(["NA", "EU", None]), 300)
    X = pd.DataFrame({"region": region, "idle": np.random.default_rng(0).normal(size=300)})
    fitted = ArchitopeRegressor(**QUICK).fit(X, np.resize([100, 60, 10], 300) + X.idle)
    fitted.save(tmp_path / "m")
    (tmp_path / "new.csv").write_text("region,idle\nNA,0\nEU,0\n")
    found = pd.read_csv(io.StringIO(command("predict", "m", "new.csv"))).prediction
    np.testing.assert_allclose(found, [100, 60], atol=2)
    classes = np.where(X.idle > 0, "NA", "EU")
    assert ArchitopeClassifier(**QUICK).fit(X, classes).score(X, classes) > 0.95


@pytest.mark.parametrize("labels", [[0, 1], [1, 0], [2020, 2021], ["a ", " b"]])
def test_any_labels_of_a_frame_match_by_name(labels):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=labels)
    fitted = ArchitopeRegressor(**QUICK).fit(X, np.abs(X.to_numpy()[:, 0]))
    np.testing.assert_array_equal(fitted.predict(X[labels[::-1]]), fitted.predict(X))
    assert fitted.feature_importances_[0] > 0.9


def test_a_loaded_model_takes_its_array_with_the_columns_set_aside(tmp_path):
    X = np.random.default_rng(0).uniform(size=(200, 4))
    fitted = ArchitopeRegressor(drop="x0", weight="x3", **QUICK).fit(X, X[:, 1] * X[:, 2])
    fitted.save(tmp_path / "m")
    np.testing.assert_array_equal(architope.load(tmp_path / "m").predict(X), fitted.predict(X))


def test_true_and_false_stay_so(command, tmp_path):
    X, y = houses()
    X.assign(dear=y > 500).to_parquet(tmp_path / "t.parquet")
    command("fit", "t.parquet", "--target", "dear", "--effort", "quick", "--out", "m")
    nullable = ArchitopeClassifier(**QUICK).fit(X, (y > 500).astype("boolean"))
    for fitted in (architope.load(tmp_path / "m"), nullable):
        assert fitted.classes_.dtype == bool
        assert fitted.score(X, y > 500) > 0.9


def test_what_fit_passes_over_is_told():
    X, y = houses()
    with pytest.warns(ArchitopeWarning, match='"id" is left out'):
        ArchitopeRegressor(drop="price", **QUICK).fit(X.assign(id=X.index, price=y), y)
    spelled = np.where(y > 500, np.resize(["yes", "yes", "Yes"], 600), "no")
    with pytest.warns(ArchitopeWarning, match=r"\['Yes'\] will never be predicted"):
        ArchitopeClassifier(**QUICK).fit(X, spelled)
    with pytest.raises(architope.UsageError, match="either groups"):
        ArchitopeRegressor(group="rooms").fit(X, y, groups=X.region)
