"""python load_torchscript.py pattern.pt"""

import sys

import torch

model = torch.jit.load(sys.argv[1])
numbers = {
    "x1": torch.tensor([0.1, -0.9], dtype=torch.float64),
    "x2": torch.tensor([0.4, float("nan")], dtype=torch.float64),
}
labels = {"part": ["p1", "p2"]}
print(model(numbers, labels))
prediction, parts, lower, upper = model.details(numbers, labels)
print(parts, lower, upper)
