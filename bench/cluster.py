"""Two processes against one, what they exchange, and what that means for more hosts."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from bench.command import Symbiote
from bench.data import PARTITIONS, Tables, emptied
from bench.report import Report, digits, millions, times
from bench.software import Disagreement, digest
from bench.workloads import TABLES, Workload, declared

REPEATS = 7
TARGET = 1.5
HOSTS = (16, 64)
# What TCP carries over 10 Gigabit Ethernet.
LINK_BYTES_A_SECOND = 1.17e9


@dataclass(frozen=True)
class Pair:
    """What two processes did. Bytes and results are for each row that was read."""

    rate: float
    bytes_sent: float
    # What a row would cost if every one had to change hosts, between operators and to the leader.
    keyed_bytes: float
    result_bytes: float
    results: float

    def project(self, hosts: int, printed_a_second: float) -> tuple[float, float, str]:
        """The bytes for each row, the rate, and what bounds that, with each host loaded as here."""
        away = (hosts - 1) / hosts
        into_leader = away * (self.keyed_bytes / hosts + self.result_bytes)
        bounds = {
            "cores": hosts * self.rate / 2,
            "the leader's link": LINK_BYTES_A_SECOND / into_leader,
            "the leader's printing": printed_a_second / self.results,
        }
        bound = min(bounds, key=lambda name: bounds[name])
        return away * (self.keyed_bytes + self.result_bytes), bounds[bound], bound


def race(symbiote: Symbiote, tables: Tables, workload: Workload) -> tuple[float, float, Pair]:
    """The rates of one process and of two unconnected copies, and what a cluster of two does."""
    script, stats = workload.script(tables.partitioned(), "*.csv"), symbiote.scratch / "stats.json"
    one, two, both = (emptied(symbiote.scratch / name) for name in ("one", "two", "both"))
    # They take turns, so that all meet the same machine.
    rounds = [
        (
            symbiote.run(script, one / "rows.csv").seconds,
            symbiote.run_twice(script, both) / 2,
            symbiote.run_shared(script, two / "rows.csv").seconds,
        )
        for _ in range(REPEATS)
    ]
    if len({digest(workload.result, folder, has_header=True) for folder in (one, two)}) > 1:
        raise Disagreement(f"{workload.name} differs on two processes")
    alone, apart, shared = (tables.rows / min(seconds) for seconds in zip(*rounds, strict=True))
    # No timed run has statistics, since saving them waits for the disk.
    symbiote.run_shared(script, Path(os.devnull), f"--stats={stats}")
    counts = json.loads(stats.read_text())
    leader, other = (it["bytes_sent"] / tables.rows for it in counts["processes"])
    # Each sends half of its half of the rows, and the second also its half of the results.
    results = counts["rows_out"] / tables.rows
    pair = Pair(shared, leader + other, 4 * leader, 2 * max(other - leader, 0), results)
    return alone, apart, pair


def printing_rate(symbiote: Symbiote, tables: Tables) -> float:
    """The rows a second that the leader takes from another process and prints."""
    folder = emptied(symbiote.scratch / "remote")
    (folder / "0.arrow").symlink_to(tables.folder(0.001) / "readings.arrow")
    (folder / "1.arrow").symlink_to(tables.folder() / "readings.arrow")
    script = (
        f"CREATE TABLE readings ({declared(TABLES['readings'])}) WITH ('path' = '{folder}/*.arrow');"
        "SELECT seen, vehicle, speed, toll FROM readings"
    )
    runs = (symbiote.run_shared(script, Path(os.devnull)) for _ in range(REPEATS))
    return tables.rows / min(run.seconds for run in runs)


def processes(
    symbiote: Symbiote, tables: Tables, workloads: list[Workload], report: Report
) -> None:
    title = f"From {PARTITIONS} CSV files a table, in rows a second, measured"
    report.table(title, "Workload", "One process", "Two", "Gain", "Of two copies", "Bytes a row")
    pairs = {}
    for workload in workloads:
        alone, apart, pair = race(symbiote, tables, workload)
        gain, what = pair.rate / alone, f"two processes, {workload.name}"
        judged = report.judged(times(gain), gain >= TARGET, what)
        rates = millions(alone), millions(pair.rate)
        report.row(workload.name, *rates, judged, times(apart / alone), digits(pair.bytes_sent))
        pairs[workload.name] = pair

    printed = printing_rate(symbiote, tables)
    headings = [it for n in HOSTS for it in (f"{n} hosts: bytes a row", "Rows/s", "Bound by")]
    title = f"On 10 Gigabit Ethernet, modelled. The leader prints {millions(printed)} rows a second"
    report.table(title, "Workload", *headings)
    for name, pair in pairs.items():
        projections = (pair.project(hosts, printed) for hosts in HOSTS)
        cells = [it for b, rate, bound in projections for it in (digits(b), millions(rate), bound)]
        report.row(name, *cells)
