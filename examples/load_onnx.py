"""python load_onnx.py pattern.onnx"""

import sys

import numpy as np
import onnxruntime

session = onnxruntime.InferenceSession(sys.argv[1])
table = {
    "x1": np.array([0.1, -0.9]),
    "x2": np.array([0.4, np.nan]),
    "part": np.array(["p1", "p2"]),
}
feed = {column.name: table[column.name] for column in session.get_inputs()}
for output, values in zip(session.get_outputs(), session.run(None, feed), strict=True):
    print(output.name, values)
