"""The time from writing a row to the command's input until its result can be read."""

import os
import subprocess
import time

import numpy as np

from bench.command import Symbiote
from bench.report import Report, digits

RATE = 10_000
ROWS = 100_000
MOST_P99_MICROSECONDS = 200
SCRIPT = """
    CREATE TABLE cars (seen TIMESTAMP, vehicle INT, speed INT) WITH ('connector' = 'stdin');
    SELECT vehicle FROM cars WHERE speed > 60"""


def latencies(rows_in: int, rows_out: int) -> list[float]:
    """Each is from when its row was due, so a stall counts against every row that it delays."""
    os.write(rows_in, b"seen,vehicle,speed\n2024-03-01 08:00:00,0,99\n")
    os.read(rows_out, 4096)
    os.set_blocking(rows_out, False)
    start, sent = time.perf_counter(), 0
    found: list[float] = []
    while len(found) < ROWS:
        if sent < ROWS and time.perf_counter() >= start + sent / RATE:
            os.write(rows_in, b"2024-03-01 08:00:00.125,%d,99\n" % sent)
            sent += 1
        try:
            results = os.read(rows_out, 1 << 16)
        except BlockingIOError:
            continue
        if not results:
            raise EOFError("symbiote has ended early")
        now, first = time.perf_counter() - start, len(found)
        found += [now - row / RATE for row in range(first, first + results.count(b"\n"))]
    return found


def latency(symbiote: Symbiote, report: Report) -> None:
    command = [symbiote.path, "run", symbiote.script(SCRIPT)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        seconds = latencies(process.stdin.fileno(), process.stdout.fileno())
    median, p99, worst = np.percentile(seconds, [50, 99, 100]) * 1e6
    report.table(
        f"A live row through a filter, at {RATE:,} rows/s, measured", "p50", "p99", "Worst"
    )
    judged = report.judged(f"{digits(p99)} µs", p99 <= MOST_P99_MICROSECONDS, "live p99")
    report.row(f"{digits(median)} µs", judged, f"{digits(worst)} µs")
