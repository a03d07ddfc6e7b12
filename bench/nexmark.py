"""The Nexmark queries: checks each answer against DuckDB's, and times both engines on one core."""

import subprocess
from pathlib import Path

from bench.command import Symbiote
from bench.data import Tables, emptied
from bench.peers import Job, Timing
from bench.peers.nexmark import EXAMPLES, result_types, script
from bench.report import Report, millions, times
from bench.software import REPEATS, Disagreement, digest, run_peer

QUERIES = sorted((path.stem for path in EXAMPLES.glob("q*.sql")), key=lambda name: int(name[1:]))

# An event is much longer than a row of the other workloads, so there are fewer.
SCALE = 0.4
# Events in a second of event time. The simulator's few come slowly, to span many windows.
RATE = 10_000
SIMULATED_EVENTS, SIMULATED_RATE = 20_000, 100


def events(symbiote: Symbiote, tables: Tables, count: int, rate: int) -> Path:
    generator = str(symbiote.binaries / "examples" / "nexmark-events")
    command = [generator, f"--events={count}", f"--rate={rate}", "--folder"]
    return tables.written(
        f"nexmark-{count}-{rate}", lambda folder: subprocess.run([*command, folder], check=True)
    )


def compare(
    symbiote: Symbiote, query: str, folder: Path, device: str, repeats: int
) -> tuple[int, Timing, Timing]:
    """The rows of the answer on which we and DuckDB agree, our timing, and its."""
    result, types = emptied(symbiote.scratch / "result"), result_types(query, folder)
    sql = script(query, folder)
    runs = [symbiote.run(sql, result / "rows.csv", device=device) for _ in range(repeats)]
    ours = digest(types, result, has_header=True)
    peer = run_peer("nexmark", Job(query, "csv", folder, folder, emptied(result)))
    if (theirs := digest(types, result, has_header=False)) != ours:
        raise Disagreement(f"Nexmark's {query} on {device}: {ours}, but DuckDB {theirs}")
    if not (rows := ours[0]):
        raise Disagreement(f"Nexmark's {query} gives no row to compare: give more --rows")
    return rows, min(runs, key=lambda run: run.seconds), peer


def race(symbiote: Symbiote, tables: Tables, queries: list[str], report: Report) -> None:
    few = events(symbiote, tables, SIMULATED_EVENTS, SIMULATED_RATE)
    count = round(tables.rows * SCALE)
    many = events(symbiote, tables, count, RATE)
    title = f"{count:,} Nexmark events, on one core: events a second and peak memory, measured"
    report.table(title, "Query", "Rows out", "symbiote", "duckdb", "To duckdb")
    for query in queries:
        compare(symbiote, query, few, "sim", repeats=1)
        rows, ours, theirs = compare(symbiote, query, many, "cpu", REPEATS)
        cells = (
            f"{millions(count / it.seconds)}, {it.peak_megabytes:,.0f} MB" for it in (ours, theirs)
        )
        report.row(query, f"{rows:,}", *cells, times(theirs.seconds / ours.seconds))
