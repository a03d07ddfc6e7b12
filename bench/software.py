"""Our software against its peers, on two threads, and on ten times the input."""

import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb

from bench.command import Symbiote, on_cores
from bench.data import Tables, emptied
from bench.peers import Job, Timing
from bench.report import Report, millions, times
from bench.workloads import FORMATS, Workload

REPEATS = 3
THREAD_REPEATS = 7

# The least ratios to each peer from CSV, and the least rates from Arrow.
PEER_TARGETS = {"duckdb": 1.0, "flink": 5.0}
ARROW_TARGETS = {"filter": 30e6, "tumbling": 30e6}
THREADS_TARGET = 1.6
MOST_MEGABYTES = 100
MOST_GROWTH = 1.25


class Disagreement(Exception):
    pass


def digest(result: dict[str, str], folder: Path, has_header: bool) -> tuple[int, ...]:
    """The count and a sum of hashes of a result's rows, which owe nothing to their order."""
    columns = {name: sql_type.replace("(3)", "") for name, sql_type in result.items()}
    rows = (
        f"read_csv('{folder}/*', header = {has_header}, auto_detect = false, columns = {columns})"
    )
    return duckdb.execute(
        f"SELECT COUNT(*), SUM(hash({', '.join(columns)})) FROM {rows}"
    ).fetchall()[0]


def run_peer(peer: str, job: Job) -> Timing:
    command = [*on_cores(1), sys.executable, "-m", f"bench.peers.{peer}", *job.arguments()]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return Timing(**json.loads(printed.splitlines()[-1]))


def race(
    symbiote: Symbiote, tables: Tables, workload: Workload, file_format: str, peers: list[str]
) -> dict[str, Timing]:
    """Times each engine on one core, and checks that their answers agree."""
    folder, result = tables.folder(), emptied(symbiote.scratch / "result")
    script = workload.script(folder, file_format)
    runs = [symbiote.run(script, result / "rows.csv") for _ in range(REPEATS)]
    timings = {"symbiote": min(runs, key=lambda run: run.seconds)}
    ours = digest(workload.result, result, has_header=True)
    for peer in peers:
        job = Job(workload.name, file_format, folder, tables.folder(0.1), emptied(result))
        timings[peer] = run_peer(peer, job)
        if (theirs := digest(workload.result, result, has_header=False)) != ours:
            raise Disagreement(f"{workload.name} from {file_format}: {ours}, but {peer} {theirs}")
    return timings


def peers(
    symbiote: Symbiote, tables: Tables, workloads: list[Workload], names: list[str], report: Report
) -> None:
    for file_format in FORMATS:
        title = f"From {file_format}, on one core: rows a second and peak memory, measured"
        report.table(title, "Workload", "symbiote", *names, *(f"To {name}" for name in names))
        rates = {}
        for workload in workloads:
            timings = race(symbiote, tables, workload, file_format, names)
            rate = {engine: tables.rows / it.seconds for engine, it in timings.items()}
            cells = {
                engine: f"{millions(rate[engine])}, {it.peak_megabytes:,.0f} MB"
                for engine, it in timings.items()
            }
            what, ours = f"{workload.name} from {file_format}", rate["symbiote"]
            least = ARROW_TARGETS.get(workload.name, 0) if file_format == "arrow" else 0
            cells["symbiote"] = report.judged(cells["symbiote"], ours >= least, what)
            for name in names:
                is_met = file_format != "csv" or ours / rate[name] >= PEER_TARGETS[name]
                cells[f"to {name}"] = report.judged(times(ours / rate[name]), is_met, what)
            report.row(workload.name, *cells.values())
            rates[workload.name] = rate
        report.chart(rates)


def threads(symbiote: Symbiote, tables: Tables, workloads: list[Workload], report: Report) -> None:
    report.table("From CSV, in rows a second, measured", "Workload", "One thread", "Two", "Gain")
    for workload in workloads:
        script = workload.script(tables.folder(), "csv")
        folders = {count: emptied(symbiote.scratch / f"threads-{count}") for count in (1, 2)}
        # They take turns, so that both meet the same machine.
        rounds = [
            [symbiote.run(script, it / "rows.csv", count).seconds for count, it in folders.items()]
            for _ in range(THREAD_REPEATS)
        ]
        if (
            len({digest(workload.result, folder, has_header=True) for folder in folders.values()})
            > 1
        ):
            raise Disagreement(f"{workload.name} differs on two threads")
        one, two = (tables.rows / min(seconds) for seconds in zip(*rounds, strict=True))
        gain = report.judged(
            times(two / one), two / one >= THREADS_TARGET, f"two threads, {workload.name}"
        )
        report.row(workload.name, millions(one), millions(two), gain)


def memory(symbiote: Symbiote, tables: Tables, workloads: list[Workload], report: Report) -> None:
    scales = (0.2, 2)
    headings = [f"{scale * tables.rows:,.0f} rows" for scale in scales]
    report.table("Peak memory from CSV, measured", "Workload", *headings, "The same, two threads")
    for workload in workloads:
        short, long, shared = (
            symbiote.run(
                workload.script(tables.folder(scale), "csv"), Path(os.devnull), count
            ).peak_megabytes
            for scale, count in [(scales[0], 1), (scales[1], 1), (scales[1], 2)]
        )
        what, is_exempt = f"memory of {workload.name}", workload.name == "sliding-200k"
        report.row(
            workload.name,
            f"{short:.0f} MB",
            report.judged(f"{long:.0f} MB", long <= short * MOST_GROWTH, what),
            report.judged(
                f"{shared:.0f} MB", is_exempt or max(long, shared) <= MOST_MEGABYTES, what
            ),
        )
