"""The speed-up that MPI ranks would give a comparison, computed from its recorded job times."""

import argparse
import heapq
import json
from pathlib import Path

from markdown_table import print_table


def makespan(seconds: list[float], ranks: int) -> float:
    """The longest job goes first, each to the rank that falls idle."""
    busy = [0.0] * ranks
    for job in sorted(seconds, reverse=True):
        heapq.heapreplace(busy, busy[0] + job)
    return max(busy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the results.json of `compare`")
    rounds = json.loads(parser.parse_args().results.read_text())["job_seconds"]
    times = {n: sum(makespan(jobs, n) for jobs in rounds) for n in (1, 16, 256, 4096)}
    print(f"{sum(map(len, rounds))} jobs in {len(rounds)} rounds.\n")
    print_table(
        ["cores", "seconds", "speed-up"],
        ([f"{n:,}", f"{t:.0f}", f"{times[1] / t:.1f}x"] for n, t in times.items()),
    )


if __name__ == "__main__":
    main()
