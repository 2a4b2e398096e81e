"""The real tables, and their training and test files."""

import csv
import gzip
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Table:
    file: str
    target: str
    partition: str | None = None
    date: str | None = None
    forward: bool = False  # Test on the last fifth by date, not on the `split` column.


TABLES = {
    "housing": Table("housing.csv", "median_house_value", "ocean_proximity"),
    "diamonds": Table("diamonds.csv", "price", "cut"),
    "bike_hour": Table("bike_hour.csv", "cnt", "season", date="dteday"),
    "seoul_bike": Table("seoul_bike.csv", "Rented Bike Count", "Seasons", date="Date"),
    "abalone": Table("abalone.csv", "Rings", "Sex"),
    "ames": Table("ames.csv", "price", "Neighborhood"),
    "cps1988": Table("cps1988.csv", "wage", "region"),
    "power_plant": Table("power_plant.csv", "PE"),
    "forward": Table("bike_hour.csv", "cnt", date="dteday", forward=True),
}


def listed_tables(data: Path, folder: str) -> dict[str, tuple[Table, dict[str, str]]]:
    """The tables of arena/ or more/, each with its row of the folder's list of peers' errors."""
    listing = data / folder / ("published.csv" if folder == "arena" else "peers.csv")
    with listing.open(newline="", encoding="utf-8") as file:
        return {
            f"{folder}/{row['table']}": (
                Table(f"{folder}/{row['table']}.csv.gz", row["target"]),
                row,
            )
            for row in csv.DictReader(file)
        }


def write_split(table: Table, data: Path, folder: Path) -> tuple[Path, Path]:
    """Copies cells as text, so that every contender does its own parsing."""
    opener = gzip.open if table.file.endswith(".gz") else open
    with opener(data / table.file, "rt", newline="", encoding="utf-8") as source:
        header, *rows = csv.reader(source)
    split = header.index("split")
    if table.forward:
        date = header.index(str(table.date))
        rows.sort(key=lambda row: row[date])
        for index, row in enumerate(rows):
            row[split] = "train" if index < len(rows) * 4 // 5 else "test"
    train, test = folder / "train.csv", folder / "test.csv"
    for path in (train, test):
        chosen = [header, *(row for row in rows if row[split] == path.stem)]
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerows(row[:split] + row[split + 1 :] for row in chosen)
    return train, test
