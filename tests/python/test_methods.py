"""What the estimators do beyond scikit-learn's conventions."""

import numpy as np
import onnxruntime
import pandas as pd
import pytest
import torch
from conftest import QUICK, houses
from sklearn.base import clone

import architope
from architope import ArchitopeClassifier, ArchitopeRegressor, ArchitopeWarning


@pytest.mark.parametrize(
    "classes", [["cheap", "dear", "very dear"], [2, 10, 30], [-1.0, 1.0, 1.0], [False, True, True]]
)
def test_classes_keep_their_type_and_order(classes, tmp_path):
    X, price = houses()
    y = np.array(classes)[np.digitize(price, [400, 700])]
    fitted = ArchitopeClassifier(**QUICK).fit(X, y)
    assert fitted.classes_.tolist() == sorted(set(classes))
    assert fitted.score(X, y) > 0.9
    np.testing.assert_array_equal(
        fitted.classes_[fitted.predict_proba(X).argmax(1)], fitted.predict(X)
    )
    assert fitted.predict_set(X, 0.95)[y[:, None] == fitted.classes_].mean() > 0.93
    assert fitted.evaluate(X, y)["accuracy"] == pytest.approx(fitted.score(X, y))
    fitted.save(tmp_path / "m")
    np.testing.assert_array_equal(
        architope.load(tmp_path / "m").predict_proba(X), fitted.predict_proba(X)
    )


def test_a_rare_class_has_a_column_of_zeros():
    X, price = houses()
    y = np.where(price > 500, "dear", "cheap")
    y[0] = "alone"
    with pytest.warns(ArchitopeWarning, match="alone"):
        fitted = ArchitopeClassifier(**QUICK).fit(X, y)
    assert not fitted.predict_proba(X)[:, 0].any()
    assert fitted.score(X, y) > 0.9


def test_a_regressor_never_takes_its_target_for_classes():
    X, price = houses()
    predicted = ArchitopeRegressor(**QUICK).fit(X, np.where(price > 500, 7, 3)).predict(X)
    assert predicted.mean() == pytest.approx(3 + 4 * (price > 500).mean(), abs=0.2)
    assert len(set(predicted)) > 2


def test_quantiles_several_targets_and_a_named_target():
    X, y = houses()
    levels = ArchitopeRegressor(loss="quantile:0.1,0.5,0.9", **QUICK).fit(
        X.assign(price=y), "price"
    )
    np.testing.assert_array_equal(levels.predict_quantiles(X)[:, 1], levels.predict(X))
    both = ArchitopeRegressor(**QUICK).fit(X, pd.DataFrame({"price": y, "tax": y / 10}))
    assert both.predict_interval(X).shape == (600, 2, 2)
    explained = both.explain(X[:9])
    np.testing.assert_allclose(explained.filter(like="_tax").sum(axis=1), both.predict(X[:9])[:, 1])
    swapped = both.evaluate(X, pd.DataFrame({"tax": y / 10, "price": y}))
    assert swapped["targets"]["price"]["r2"] > 0.9


def test_held_out_predictions_are_behind_the_estimate_and_the_report(model):
    _, y = houses()
    later = model.held_out_.fold > 1
    error = (model.held_out_.prediction - y)[later].abs().mean()
    assert error == pytest.approx(model.inspect()["error"]["mae"])
    assert f"{error:.2f}" in model.report().html
    assert model.report()._repr_html_().startswith("<iframe")


def test_refit_changes_one_part(model):
    X, y = houses(seed=2)
    y = y + 300 * (X.region == "coast")
    newer = clone(model).fit(*houses()).refit(X, y, "coast")
    assert newer.refit_results_[0]["replaced"]
    assert newer.evaluate(X, y)["parts"]["coast"]["mae"] < 50
    others = X[X.region != "coast"]
    np.testing.assert_array_equal(newer.predict(others), model.predict(others))


def test_compare_gives_fitted_models():
    X, y = houses()
    results = ArchitopeRegressor(partition="region", trials=2, **QUICK).compare(
        X, y, test_share=0.2
    )
    assert set(results) == {"ffNN", "ffNN-dp", "ffNN-tope", "architope"}
    assert results["architope"]["test"]["rows"] == pytest.approx(120, abs=3)
    assert results["architope"]["model"].score(X, y) > 0.95


def test_an_export_predicts_the_same(tmp_path):
    X, y = houses()
    X = X[["area", "region"]]
    fitted = ArchitopeRegressor(**QUICK).fit(X, y)
    fitted.export(tmp_path / "m.onnx")
    feed = {"area": X.area.to_numpy(), "region": X.region.to_numpy(object)}
    found = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(["prediction"], feed)[0]
    np.testing.assert_allclose(found[:, 0], fitted.predict(X), rtol=1e-4)


def test_a_surrogate_can_be_optimised_over():
    X = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (800, 2)), columns=["a", "b"])
    y = (X.a - 0.3) ** 2 + (X.b + 0.4) ** 2
    module = (
        ArchitopeRegressor(candidates=[{"activation": "silu", "bins": 0}], **QUICK)
        .fit(X, y)
        .to_torch()
    )
    point = torch.tensor([[-0.5], [0.5]], dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.SGD([point], lr=0.2)
    for _ in range(30):
        optimiser.zero_grad()
        module({"a": point[0], "b": point[1]}).sum().backward()
        optimiser.step()
    np.testing.assert_allclose(point.detach()[:, 0], [0.3, -0.4], atol=0.1)


def test_to_torch_tells_of_trees_and_gives_probabilities():
    X, y = houses()
    X = X[["area", "region"]]
    fitted = ArchitopeClassifier(candidates=[{"family": "trees"}], **QUICK).fit(X, y > 500)
    with pytest.warns(ArchitopeWarning, match="Trees make up 100%"):
        module = fitted.to_torch()
    np.testing.assert_allclose(module(X).detach(), fitted.predict_proba(X), atol=1e-5)


def test_to_torch_reads_columns_and_orders_classes_as_the_estimator_does():
    X, y = houses()
    X = X.astype({"rooms": "category"})
    fitted = ArchitopeClassifier(candidates=[{}], **QUICK).fit(X, np.where(y > 500, "9", "10"))
    X = X.assign(region=X.region.str.upper().mask(X.index < 5, "moon").mask(X.index > 590))
    np.testing.assert_allclose(fitted.to_torch()(X).detach(), fitted.predict_proba(X), atol=1e-5)


def test_held_out_predictions_keep_the_index():
    X, y = houses()
    X = X.sample(frac=0.9, random_state=0)
    fitted = ArchitopeRegressor(random_state=np.uint32(2**32 - 1), **QUICK).fit(X, y[X.index])
    assert (fitted.held_out_.prediction - y).abs().mean() < 40
