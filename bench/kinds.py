"""Generated tables of many kinds, each with new rows such as a user would later predict."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator as Random

NEW_ROWS = 4000


@dataclass(frozen=True)
class Kind:
    """`draw` gives a table of that many rows. Its second call with one generator gives new rows."""

    draw: Callable[[Random, int], Any]
    rows: int = 1000
    flags: tuple[str, ...] = ()
    later: bool = False  # The new rows go on from the others, so both come from one call.


def inputs(r: Random, rows: int, columns: int = 4) -> Any:
    return pd.DataFrame(r.normal(size=(rows, columns)).round(4)).add_prefix("x")


def curve(d: Any) -> Any:
    return 2 * np.tanh(d.x0) + d.x1 * (d.x2 > 0)


def law(target: Callable[[Random, Any], Any], columns: int = 4) -> Callable[[Random, int], Any]:
    def draw(r: Random, rows: int) -> Any:
        d = inputs(r, rows, columns)
        return d.assign(y=target(r, d))

    return draw


def noise(r: Random, d: Any) -> Any:
    return r.normal(size=len(d))


def usual(r: Random, d: Any) -> Any:
    return curve(d) + noise(r, d)


def fixed_effects(count: int) -> Any:
    return np.random.default_rng(count).normal(size=count)


def with_labels(count: int, skew: float) -> Callable[[Random, int], Any]:
    def draw(r: Random, rows: int) -> Any:
        shares = np.arange(1.0, count + 1) ** -skew
        d, label = inputs(r, rows), r.choice(count, rows, p=shares / shares.sum())
        y = usual(r, d) + 2 * fixed_effects(count)[label]
        return d.assign(shop=[f"s{i}" for i in label], y=y)

    return draw


def with_gaps(r: Random, rows: int) -> Any:
    d = law(usual)(r, rows)
    return d.assign(x0=d.x0.mask(r.random(rows) < 0.3))


def entities(size: int, named: bool = False, coarse: bool = False) -> Callable[[Random, int], Any]:
    def draw(r: Random, rows: int) -> Any:
        people = inputs(r, rows // size, 5)
        people = (4 * people).round() / 4 if coarse else people
        people = people.assign(y=curve(people) + 1.5 * noise(r, people))
        if named:
            people["person"] = [f"p{i}" for i in r.integers(0, 10**9, len(people))]
        d = people.loc[people.index.repeat(size)].assign(dose=r.random(size * len(people)))
        return d.assign(y=d.y + d.dose + 0.4 * noise(r, d))

    return draw


def copies(r: Random, rows: int) -> Any:
    d = pd.concat([law(usual)(r, rows // 2)] * 2)
    return d.assign(ticket=r.permutation(10**6)[: len(d)])


def numbered_in_order(r: Random, rows: int) -> Any:
    """The table is sorted by its target and then numbered. New rows come as they are."""
    d = law(usual)(r, rows)
    serial = 5000 + np.cumsum(r.integers(1, 6, rows))
    return (d if rows == NEW_ROWS else d.sort_values("y")).assign(serial=serial)


def one_large_site(r: Random, rows: int) -> Any:
    site = np.arange(rows) // 8
    site = site if rows == NEW_ROWS else np.minimum(site, 60)
    d = inputs(r, rows)
    y = usual(r, d) + 1.5 * r.normal(size=rows)[site]
    return d.assign(site=[f"s{i}" for i in site], y=y)


def weighted(heavy_share: float, weight: float, spread: float) -> Callable[[Random, int], Any]:
    def draw(r: Random, rows: int) -> Any:
        d, heavy = inputs(r, rows), r.random(rows) < heavy_share
        y = curve(d) + np.where(heavy, spread, 1) * noise(r, d)
        return d.assign(w=np.where(heavy, weight, 1), y=y)

    return draw


def dated(level: Callable[[Any], Any], shops: int = 1) -> Callable[[Random, int], Any]:
    def draw(r: Random, rows: int) -> Any:
        d, day, shop = inputs(r, rows), np.arange(rows) // shops, np.arange(rows) % shops
        y = usual(r, d) + level(day) + 3 * fixed_effects(shops)[shop]
        date = pd.Timestamp("2019-01-01") + pd.to_timedelta(day, "D")
        return d.assign(date=date, shop=[f"s{i}" for i in shop], y=y)

    return draw


MSE, BY_DATE = ("--loss", "mse"), ("--time", "date")
KINDS = {
    "plain": Kind(law(usual)),
    "straight": Kind(law(lambda r, d: 3 * d.x0 - d.x1 + noise(r, d))),
    "steps": Kind(law(lambda r, d: np.floor(d.x0) + 3 * (d.x1 > 0) + 0.3 * noise(r, d))),
    "little noise": Kind(law(lambda r, d: np.sin(d.x0) + np.tanh(d.x1) + 0.02 * noise(r, d))),
    "pure noise": Kind(law(noise)),
    "50 rows": Kind(law(usual), 50),
    "150 rows": Kind(law(usual), 150),
    "wide, 60 by 300, noise": Kind(law(noise, 300), 60),
    "wide, 200 by 100": Kind(law(usual, 100), 200),
    "heavy tails": Kind(law(lambda r, d: curve(d) + r.standard_t(2.5, len(d)))),
    "outliers": Kind(law(lambda r, d: usual(r, d) + 20 * (r.random(len(d)) < 0.02))),
    "skewed": Kind(law(lambda r, d: np.exp(0.4 * usual(r, d)))),
    "two modes": Kind(law(lambda r, d: usual(r, d) + 6 * r.integers(0, 2, len(d)))),
    "capped": Kind(law(lambda r, d: usual(r, d).clip(upper=2.5))),
    "rising noise": Kind(law(lambda r, d: curve(d) + np.exp(0.7 * d.x3) * noise(r, d))),
    "noise column": Kind(law(lambda r, d: curve(d) + (0.1 + (d.x19 > 0)) * noise(r, d), 20)),
    "counts": Kind(law(lambda r, d: r.poisson(np.exp(1.5 + 0.3 * curve(d)))), flags=MSE),
    "rare counts": Kind(law(lambda r, d: r.poisson(np.exp(-1 + 0.3 * curve(d)))), flags=MSE),
    "claims": Kind(law(lambda r, d: r.gamma(2, 1, len(d)) * (usual(r, d) > 1.5)), flags=MSE),
    "a quantile": Kind(law(usual), flags=("--loss", "quantile:0.9")),
    "missing cells": Kind(with_gaps),
    "200 labels": Kind(with_labels(200, 0), 3000),
    "rare labels": Kind(with_labels(500, 1), 2000),
    "patients": Kind(entities(10), 2000),
    "patients, coarse columns": Kind(entities(6, coarse=True), 1500),
    "patients, --group": Kind(entities(10, named=True), 2000, ("--group", "person")),
    "copies": Kind(copies, 1400),
    "serial number": Kind(numbered_in_order),
    "one large site": Kind(one_large_site, 2400, ("--group", "site")),
    "heavy weights": Kind(weighted(0.2, 100, 5), 2000, ("--weight", "w")),
    "tiny weights": Kind(weighted(0.6, 1e-6, 10), 2000, ("--weight", "w")),
    "trend": Kind(dated(lambda day: day / 100), later=True),
    "trend, --time": Kind(dated(lambda day: day / 100), flags=BY_DATE, later=True),
    "panel": Kind(dated(lambda day: np.sin(day * 2 * np.pi / 7), 12), 2400, later=True),
    "panel, --time": Kind(dated(lambda day: day / 50, 12), 2400, BY_DATE, later=True),
}
