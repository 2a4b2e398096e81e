"""Checks an installed package beside other libraries: installed.py before|after."""

import importlib
import pickle
import sys

import numpy as np


def use_other_libraries(X, y):
    torch, pyarrow, lightgbm, _ = map(
        importlib.import_module, ["torch", "pyarrow", "lightgbm", "onnxruntime"]
    )
    assert torch.nn.Linear(3, 1)(torch.ones(2, 3)).shape == (2, 1)
    assert pyarrow.array(y).cast("float32").null_count == 0
    assert lightgbm.LGBMRegressor(n_estimators=50, verbose=-1).fit(X, y).score(X, y) > 0.8


def main(order):
    X = np.random.default_rng(0).uniform(size=(400, 3))
    y = np.floor(4 * X[:, 0]) + X[:, 1]
    if order == "before":
        use_other_libraries(X, y)
    architope = importlib.import_module("architope")
    importlib.import_module("architope._core")
    candidates = [{}, {"family": "trees", "epochs": 200}]
    model = architope.ArchitopeRegressor(effort="quick", candidates=candidates).fit(X, y)
    assert model.score(X, y) > 0.95
    use_other_libraries(X, y)
    expected = pickle.loads(pickle.dumps(model)).predict(X)
    np.testing.assert_array_equal(model.fit(X, y).predict(X), expected)
    try:
        model.export("model.txt")
    except architope.UsageError:
        model.export("model.onnx")
        model.export("model.pt")
    feed = {f"x{j}": X[:, j].copy() for j in range(3)}
    found = sys.modules["onnxruntime"].InferenceSession("model.onnx").run(None, feed)[0]
    np.testing.assert_allclose(found[:, 0], expected, atol=1e-4)
    torch = sys.modules["torch"]
    found = torch.jit.load("model.pt")({name: torch.tensor(own) for name, own in feed.items()}, {})
    np.testing.assert_allclose(found[:, 0].detach(), expected, atol=1e-4)


if __name__ == "__main__":
    main(sys.argv[1])
