"""The one output format of the benchmarks."""

from collections.abc import Iterable, Sequence
from itertools import chain


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(cells) + " |", flush=True)
    print(flush=True)
