"""Prints runs of a small simulator as CSV: the density of carbon dioxide, by van der Waals's law.

Usage: python simulate_fluid.py ROWS [SEED]
"""

import math
import random
import sys

CRITICAL_KELVIN, CRITICAL_BAR, CRITICAL_DENSITY = 304.1, 73.8, 467.6


def density(kelvin: float, bar: float) -> float:
    """In kg/m3. Where both a vapour and a liquid fit the law, the one of less Gibbs energy wins."""
    t, p = kelvin / CRITICAL_KELVIN, bar / CRITICAL_BAR

    def solve(rho: float) -> float:
        for _ in range(2000):
            rho = 3 * (p + 3 * rho**2) / (8 * t + p + 3 * rho**2)
        return rho

    def gibbs(rho: float) -> float:
        return p / rho - 3 * rho - 8 / 3 * t * math.log(3 / rho - 1)

    return CRITICAL_DENSITY * min(solve(0), solve(3), key=gibbs)


def main() -> None:
    draw = random.Random(int(sys.argv[2]) if len(sys.argv) > 2 else 0)
    print("kelvin,bar,density")
    for _ in range(int(sys.argv[1])):
        kelvin, bar = round(draw.uniform(200, 340), 2), round(5 * 30 ** draw.random(), 3)
        print(f"{kelvin},{bar},{density(kelvin, bar):.4f}")


if __name__ == "__main__":
    main()
