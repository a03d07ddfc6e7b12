"""The service: rows pushed over Flight into a window aggregate, and its memory over time.

python -m bench.service target/release [--rows N] [--minutes M]

A wrong answer fails it, and a missed target is only reported.
"""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import flight

from bench.command import Symbiote
from bench.report import Report, digits

LEAST_RATE = 5e6
BATCH_ROWS = 65_536
LANES = 100
SECOND = 10**9
START = 1_709_280_000 * SECOND

QUERIES = 50
STEADY_RATE = 20_000
STEADY_BATCH_ROWS = 2_000
SAMPLES = 10
# The first samples see windows fill and buffers grow to their working size.
WARMING_SAMPLES = 2
MOST_GROWTH = 0.10

CARS = """
    CREATE TABLE cars (seen TIMESTAMP, lane INT, speed INT, WATERMARK FOR seen AS seen)
    WITH ('connector' = 'stream');"""
SCHEMA = pa.schema({"seen": pa.timestamp("ns"), "lane": pa.int32(), "speed": pa.int32()})
WINDOWS = """
    SELECT window_start, lane, COUNT(*) AS cars, SUM(speed) AS speeds
    FROM {window} GROUP BY window_start, window_end, lane"""
TUMBLE = "TUMBLE(TABLE cars, DESCRIPTOR(seen), INTERVAL '{n}' SECOND)"
VARIED = [
    "SELECT seen, lane, speed * {n} AS scaled FROM cars WHERE speed > 150 AND lane < {n}",
    WINDOWS.format(window=TUMBLE),
    WINDOWS.format(
        window="HOP(TABLE cars, DESCRIPTOR(seen), INTERVAL '1' SECOND, INTERVAL '{n}' SECOND)"
    ),
    WINDOWS.format(
        window="SESSION(TABLE cars PARTITION BY lane, DESCRIPTOR(seen), INTERVAL '0.02' SECOND)"
    )
    + " HAVING COUNT(*) > {n}",
    """SELECT a.seen, a.lane FROM cars a JOIN cars b ON a.lane = b.lane
       AND b.seen BETWEEN a.seen AND a.seen + INTERVAL '{n}' SECOND
       WHERE a.speed = 199 AND b.speed = 0""",
]


@dataclass(frozen=True)
class Server:
    symbiote: Symbiote
    pid: int
    address: str

    def ask(self, *arguments: str) -> dict[str, Any]:
        command = [self.symbiote.path, *arguments, "--json", "--server", self.address]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    def connect(self) -> flight.FlightClient:
        return flight.connect(f"grpc://{self.address}")

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) * 1024 / 1e6


@contextmanager
def serving(binaries: Path) -> Iterator[Server]:
    # Beside the binaries, since the usual temporary folder may be in memory, where a sync is free.
    with tempfile.TemporaryDirectory(dir=binaries) as scratch:
        symbiote, log = Symbiote(binaries, Path(scratch)), Path(scratch) / "log"
        command = [symbiote.path, "serve", "--listen=127.0.0.1:0", f"--state={scratch}/state"]
        with open(log, "w") as stderr, subprocess.Popen(command, stderr=stderr) as process:
            try:
                yield Server(symbiote, process.pid, address_in(log, process))
            finally:
                process.terminate()


def address_in(log: Path, process: subprocess.Popen[bytes]) -> str:
    while process.poll() is None:
        for entry in map(json.loads, log.read_text().split("\n")[:-1]):
            if entry["message"] == "listening":
                return entry["address"]
        time.sleep(0.05)
    raise RuntimeError(log.read_text())


def cars(first: int, rows: int, rate: int) -> pa.RecordBatch:
    """Rows from the `first` on, of a stream that has `rate` in each second of event time."""
    random = np.random.default_rng(first)
    seen = START + np.arange(first, first + rows) * (SECOND // rate)
    lanes, speeds = (random.integers(0, end, rows, dtype=np.int32) for end in (LANES, 200))
    return pa.record_batch([seen, lanes, speeds], schema=SCHEMA)


def groups(times: pa.Array, lanes: pa.Array) -> np.ndarray:
    """A number for each second and lane."""
    return (times.cast(pa.int64()).to_numpy() - START) // SECOND * LANES + lanes.to_numpy()


def throughput(server: Server, rows: int, report: Report) -> None:
    server.ask("submit", "--name=windows", "-e", CARS + WINDOWS.format(window=TUMBLE.format(n=1)))
    pushed = cars(0, rows, rate=1_000_000)
    group = groups(pushed["seen"], pushed["lane"])
    counts, speeds = np.bincount(group), np.bincount(group, pushed["speed"].to_numpy())
    present = np.flatnonzero(counts)
    ticket = flight.Ticket(json.dumps({"query": "windows", "limit": len(present)}))
    client = server.connect()

    start = time.perf_counter()
    writer, _ = client.do_put(flight.FlightDescriptor.for_path("cars"), SCHEMA)
    with writer:
        writer.write_table(pa.Table.from_batches([pushed]), max_chunksize=BATCH_ROWS)
        # A later row closes the last window.
        writer.write_batch(cars(rows + 2_000_000, 1, rate=1_000_000))
    durable = time.perf_counter() - start
    windows = client.do_get(ticket).read_all()
    seconds = time.perf_counter() - start

    found = groups(windows["window_start"], windows["lane"])
    agrees = (
        np.array_equal(np.sort(found), present)
        and np.array_equal(windows["cars"].to_numpy(), counts[found])
        and np.array_equal(windows["speeds"].to_numpy(), speeds[found])
    )
    if not agrees:
        sys.exit("error: the windows differ from numpy's")
    title = f"{rows:,} rows from pyarrow over Flight into a tumbling aggregate, measured"
    report.table(title, "All durable", "Last window back", "Rate")
    report.row(
        f"{digits(durable)} s",
        f"{digits(seconds)} s",
        report.judged(f"{digits(rows / seconds / 1e6)} M/s", rows / seconds >= LEAST_RATE, "rate"),
    )


def memory(server: Server, minutes: float, report: Report) -> None:
    server.ask("submit", "--name=all", "-e", CARS + "SELECT * FROM cars")
    for index in range(QUERIES - 1):
        kind, n = index % len(VARIED), index // len(VARIED) + 1
        server.ask("submit", "-e", VARIED[kind].format(n=n))
    host, port = server.address.split(":")
    stalled_http = socket.create_connection((host, int(port)))
    stalled_http.sendall(b"GET /v1/queries/all/results HTTP/1.1\r\nHost: localhost\r\n\r\n")
    reader, pusher = server.connect(), server.connect()
    stalled_flight = reader.do_get(flight.Ticket("all"))

    title = f"{QUERIES} queries at {STEADY_RATE:,} rows/s with two stalled subscribers, measured"
    report.table(title, "Minute", "Rows pushed", "Resident memory")
    writer, _ = pusher.do_put(flight.FlightDescriptor.for_path("cars"), SCHEMA)
    start, pushed, samples = time.perf_counter(), 0, []
    for minute in np.linspace(0, minutes, SAMPLES + 1)[1:]:
        while pushed < minute * 60 * STEADY_RATE:
            time.sleep(max(0.0, start + pushed / STEADY_RATE - time.perf_counter()))
            writer.write_batch(cars(pushed, STEADY_BATCH_ROWS, STEADY_RATE))
            pushed += STEADY_BATCH_ROWS
        samples.append(server.megabytes())
        report.row(f"{minute:g}", f"{pushed:,}", f"{digits(samples[-1])} MB")
    writer.close()
    judge_memory(server, samples, pushed, report)
    stalled_flight.cancel()
    stalled_http.close()


def judge_memory(server: Server, samples: list[float], pushed: int, report: Report) -> None:
    """Flat memory proves nothing unless the queries did their work, and the stalled ones stayed."""
    queries = server.ask("list")["queries"]
    working = sum(
        query["state"] == "running"
        and query["rows_out"] > 0
        and query["sources"][0]["rows"] >= pushed - 5 * STEADY_RATE
        for query in queries
    )
    stalled = sum(query["results"]["subscribers"] for query in queries)
    growth = max(samples[WARMING_SAMPLES:]) / samples[WARMING_SAMPLES - 1] - 1
    report.table("At the end", "Growth once warm", "Queries that kept up", "Stalled subscribers")
    report.row(
        report.judged(f"{growth:+.1%}", growth <= MOST_GROWTH, "flat memory"),
        report.judged(str(working), working == QUERIES, "queries keep up"),
        report.judged(str(stalled), stalled == 2, "subscribers stay"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.service", description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder that holds `symbiote`")
    parser.add_argument("--rows", type=int, default=50_000_000, help="for the rate; 0 skips it")
    parser.add_argument("--minutes", type=float, default=10, help="for memory; 0 skips it")
    arguments, report = parser.parse_args(), Report()
    if arguments.rows:
        with serving(arguments.binaries) as server:
            throughput(server, arguments.rows, report)
    if arguments.minutes:
        with serving(arguments.binaries) as server:
            memory(server, arguments.minutes, report)
    report.close()


if __name__ == "__main__":
    main()
