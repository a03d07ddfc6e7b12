"""Writes the seeded tables, each as CSV and as Arrow IPC."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

START_MS = 1_709_280_000_000
DISORDER_MS = 20
RECORD_BATCH_ROWS = 65_536
PARTITIONS = 4
KINDS = pa.array(["car", "van", "truck", "bus"])


class Generator:
    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.random = np.random.default_rng(1)

    def below(self, limit: int) -> NDArray[np.int32]:
        return self.random.integers(limit, size=self.rows, dtype=np.int32)

    def milliseconds(self, rows_a_millisecond: int) -> NDArray[np.int64]:
        return START_MS + np.arange(self.rows) // rows_a_millisecond + self.below(DISORDER_MS)

    def tolls(self) -> pa.Array:
        cents = np.zeros((self.rows, 2), dtype=np.int64)
        cents[:, 0] = self.below(5000)
        return pa.Array.from_buffers(pa.decimal128(6, 2), self.rows, [None, pa.py_buffer(cents)])

    def places(self) -> dict[str, object]:
        seen, ids = times(self.milliseconds(1)), self.below(200_000)
        return {"seen": seen, "id": ids, "x": self.below(10_000), "y": self.below(10_000)}


def times(milliseconds: NDArray[np.int64]) -> pa.Array:
    return pa.array(milliseconds, pa.timestamp("ms"))


def tables(rows: int) -> dict[str, dict[str, object]]:
    """Every workload reads `rows` rows in all, so each side of a join has half."""
    whole, half = Generator(rows), Generator(rows // 2)
    entered, vehicles = half.milliseconds(1), half.below(200_000)
    left = entered + half.below(1950)
    order = np.argsort(left + half.below(DISORDER_MS), kind="stable")
    return {
        "readings": {
            "seen": times(whole.milliseconds(10)),
            "sensor": whole.below(1000),
            "vehicle": whole.below(200_000),
            "speed": 30 + whole.below(101),
            "toll": whole.tolls(),
            "kind": KINDS.take(np.maximum(whole.below(6) - 2, 0)),
        },
        "entries": {"seen": times(entered), "vehicle": vehicles, "gate": half.below(40)},
        "exits": {"seen": times(left[order]), "vehicle": vehicles[order], "toll": half.tolls()},
        "cars": half.places(),
        "trucks": half.places(),
    }


def write_csv(table: pa.Table, path: Path) -> None:
    with open(path, "wb") as file:
        file.write(",".join(table.column_names).encode() + b"\n")
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        pyarrow.csv.write_csv(table, file, options)


def write_partitions(folder: Path, rows: int) -> None:
    """A table's files take turns with its rows, so each spans the whole time."""
    for name, columns in tables(rows).items():
        table = pa.table(columns)
        for number in range(PARTITIONS):
            part = table.take(np.arange(number, len(table), PARTITIONS))
            write_csv(part, folder / f"{name}.{number}.csv")


def write(folder: Path, rows: int) -> None:
    for name, columns in tables(rows).items():
        table = pa.table(columns)
        write_csv(table, folder / f"{name}.csv")
        with pa.ipc.new_file(folder / f"{name}.arrow", table.schema) as writer:
            writer.write_table(table, RECORD_BATCH_ROWS)


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


@dataclass(frozen=True)
class Tables:
    root: Path
    rows: int

    def folder(self, scale: float = 1) -> Path:
        """The folder of tables that are `scale` times as long. It is written if it is not there."""
        rows = round(self.rows * scale)
        return self.written(f"{rows}-rows", lambda folder: write(folder, rows))

    def partitioned(self) -> Path:
        """The same tables, each as several files `NAME.N.csv`."""
        return self.written(
            f"{self.rows}-rows-in-parts", lambda it: write_partitions(it, self.rows)
        )

    def written(self, name: str, fill: Callable[[Path], object]) -> Path:
        """A folder that is filled once, and kept for later runs."""
        folder, unfinished = self.root / name, self.root / "unfinished"
        if not folder.exists():
            fill(emptied(unfinished))
            unfinished.rename(folder)
            # Or the kernel would still be writing them out while the first engine is timed.
            os.sync()
        return folder
