import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from architope import ArchitopeRegressor

ROOT = Path(__file__).parents[2]
QUICK = {"effort": "quick", "n_jobs": 1}


def houses(rows=600, seed=0):
    """A frame of most kinds of column, and prices."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "area": random.uniform(30, 150, rows).round(1),
            "region": random.choice(["coast", "inland", "city"], rows),
            "rooms": pd.array(random.integers(1, 6, rows), dtype="Int64"),
            "garden": random.random(rows) < 0.4,
            "sold": pd.Timestamp("2023-01-01", tz="Europe/Paris")
            + pd.to_timedelta(random.integers(0, 17_000, rows), "h"),
            "idle": random.normal(size=rows).round(3),
        }
    )
    rate = frame.region.map({"coast": 5, "inland": 2, "city": 8})
    price = frame.area * rate + 20 * frame.rooms.astype(float) + 30 * frame.garden
    frame.loc[::25, "rooms"] = pd.NA
    frame.loc[::31, "area"] = np.nan
    return frame, (price + random.normal(0, 10, rows)).round(2).rename("price")


@pytest.fixture(scope="session")
def model():
    return ArchitopeRegressor(partition="region", **QUICK).fit(*houses())


@pytest.fixture
def command(tmp_path):
    def run(*words):
        line = [ROOT / "build/architope", *map(str, words)]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
