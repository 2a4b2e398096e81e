"""Microseconds a training step on one core: architope beside PyTorch eager and JAX."""

import argparse
import itertools
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch
from markdown_table import print_table

ROWS = 16_384
RATE, DECAY, HUBER = 1e-3, 0.01, 0.1
ENGINES = [
    ("libtorch", ["--engine", "libtorch"]),
    ("fused, fp32", ["--precision", "fp32"]),
    ("fused", []),
]


@dataclass(frozen=True)
class Shape:
    """Depth 1 trains with sigmoid, MAE and Adam; deeper with ReLU, Huber and AdamW."""

    widths: tuple[int, ...]
    batch: int

    @property
    def deep(self) -> bool:
        return len(self.widths) > 3

    @property
    def layers(self) -> list[tuple[int, int]]:
        return list(itertools.pairwise(self.widths))

    @property
    def flops(self) -> int:
        """Three matrix products a layer, but the inputs need no gradient."""
        weights = [inputs * outputs for inputs, outputs in self.layers]
        return 2 * self.batch * (3 * sum(weights) - weights[0])


SHAPES = [
    *(Shape((10, height, 1), 128) for height in (50, 200, 660, 2400)),
    Shape((16, 64, 64, 1), 256),
    Shape((80, 128, 128, 1), 256),
    Shape((80, 256, 256, 256, 1), 256),
]


def random_rows(shape: Shape) -> tuple[Any, Any]:
    x = np.random.default_rng(0).standard_normal((ROWS, shape.widths[0]), dtype=np.float32)
    return x, np.sin(x[:, :1]) + x[:, 1:2] * x[:, 2:3]


def torch_epoch(shape: Shape) -> Callable[[], None]:
    x, y = map(torch.from_numpy, random_rows(shape))
    activation = partial(torch.nn.ReLU, inplace=True) if shape.deep else torch.nn.Sigmoid
    modules = [module for size in shape.layers for module in (torch.nn.Linear(*size), activation())]
    network = torch.nn.Sequential(*modules[:-1])
    loss = torch.nn.HuberLoss(delta=HUBER) if shape.deep else torch.nn.L1Loss()
    adam = partial(torch.optim.AdamW, weight_decay=DECAY) if shape.deep else torch.optim.Adam
    optimiser = adam(network.parameters(), lr=RATE, fused=True)

    def epoch() -> None:
        order = torch.randperm(ROWS)
        batches = (rows.index_select(0, order).split(shape.batch) for rows in (x, y))
        for inputs, targets in zip(*batches, strict=True):
            optimiser.zero_grad()
            loss(network(inputs), targets).backward()
            optimiser.step()

    return epoch


def jax_epoch(shape: Shape) -> Callable[[], None]:
    rng = np.random.default_rng(0)
    x, y = map(jnp.asarray, random_rows(shape))
    activation = jax.nn.relu if shape.deep else jax.nn.sigmoid

    def loss(layers: Any, values: Any, targets: Any) -> Any:
        for weight, bias in layers[:-1]:
            values = activation(values @ weight + bias)
        error = jnp.abs(values @ layers[-1][0] + layers[-1][1] - targets)
        if shape.deep:
            error = jnp.where(error < HUBER, error * error / 2, HUBER * (error - HUBER / 2))
        return error.mean()

    def step(state: Any, batch: Any) -> tuple[Any, None]:
        layers, mean, square, count = state
        gradient = jax.grad(loss)(layers, *batch)
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
        square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, gradient)
        rate = RATE * jnp.sqrt(1 - 0.999**count) / (1 - 0.9**count)
        kept = 1 - RATE * DECAY if shape.deep else 1
        layers = jax.tree.map(
            lambda w, m, v: kept * w - rate * m / (jnp.sqrt(v) + 1e-8), layers, mean, square
        )
        return (layers, mean, square, count + 1), None

    def scan(state: Any, x: Any, y: Any, order: Any) -> Any:
        return jax.lax.scan(step, state, (x[order], y[order]))[0]

    compiled = jax.jit(scan, donate_argnums=0)
    layers = [
        (jnp.asarray(rng.uniform(-1, 1, (n, m)) / n**0.5, jnp.float32), jnp.zeros(m))
        for n, m in shape.layers
    ]
    state = (layers, *(jax.tree.map(jnp.zeros_like, layers) for _ in range(2)), jnp.float32(1))

    def epoch() -> None:
        nonlocal state
        # NumPy shuffles in linear time, where jax.random.permutation sorts.
        order = rng.permutation(ROWS).astype(np.int32).reshape(-1, shape.batch)
        state = jax.block_until_ready(compiled(state, x, y, order))

    return epoch


def time_peer(epoch: Callable[[], None], shape: Shape) -> float:
    """CPU time of the best of at least three epochs, so the one that compiles never counts."""
    seconds: list[float] = []
    while len(seconds) < 3 or sum(seconds) < 0.25:
        start = time.process_time()
        epoch()
        seconds.append(time.process_time() - start)
    return 1e6 * min(seconds) / (ROWS // shape.batch)


def time_engine(binary: str, flags: list[str], shape: Shape) -> float:
    activation, loss = ("relu", f"huber:{HUBER}") if shape.deep else ("sigmoid", "mae")
    command = [binary, "step", "--widths", ",".join(map(str, shape.widths))]
    command += ["--activation", activation, "--loss", loss, "--batch", str(shape.batch)]
    return float(subprocess.check_output([*command, *flags]))


def best_times(shape: Shape, binary: str | None, rounds: int) -> dict[str, float]:
    """Contenders take turns, so that a busy spell does not fall on one of them alone."""
    timers = {
        "JAX": partial(time_peer, jax_epoch(shape), shape),
        "PyTorch": partial(time_peer, torch_epoch(shape), shape),
    }
    if binary:
        timers |= {name: partial(time_engine, binary, flags, shape) for name, flags in ENGINES}
    samples = [{name: timer() for name, timer in timers.items()} for _ in range(rounds)]
    return {name: min(sample[name] for sample in samples) for name in timers}


def label(shape: Shape) -> str:
    return "-".join(map(str, shape.widths))


def print_ratios(times: dict[Shape, dict[str, float]], peak: float) -> None:
    pairs = [(other, "fused") for other in ("JAX", "PyTorch", "libtorch")]
    pairs.append(("JAX", "fused, fp32"))

    def ratios(shapes: list[Shape]) -> list[str]:
        means = (geometric_mean(times[s][a] / times[s][b] for s in shapes) for a, b in pairs)
        return [f"{mean:.2f}x" for mean in means]

    rows = []
    for shape in SHAPES:
        gflops = shape.flops / times[shape]["fused, fp32"] / 1e3
        rows.append([label(shape), *ratios([shape]), f"{gflops / peak:.0%}"])
    for name, deep in (("depth 1", False), ("deep", True)):
        group = [shape for shape in SHAPES if shape.deep == deep]
        rows.append([f"**{name}**, geometric mean", *ratios(group), ""])
    print(f"Speed of the fused engine; the core's fp32 FMA peak is {peak:.0f} GFLOP/s.\n")
    header = ["over JAX", "over PyTorch", "over libtorch", "fp32 over JAX", "fp32 share of peak"]
    print_table(["network", *header], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", help="the benchmark program; else peers only")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    # XLA sizes its thread pool from the affinity at first use, and child processes inherit it.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)

    times = {shape: best_times(shape, args.binary, args.rounds) for shape in SHAPES}
    print(f"Microseconds a step (JAX {jax.__version__}, PyTorch {torch.__version__}).\n")
    print_table(
        ["network", "batch", *times[SHAPES[0]]],
        ([label(s), str(s.batch), *(f"{t:.1f}" for t in times[s].values())] for s in SHAPES),
    )
    if args.binary:
        print_ratios(times, float(subprocess.check_output([args.binary, "peak"])))


if __name__ == "__main__":
    main()
