"""A collision warning with a 10 ms deadline: on one core, on two, and on two nodes.

python -m bench.collision target/release [--seconds S] [--rate N]

A lost message fails it, and a missed target is only reported.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.command import Symbiote, on_cores
from bench.report import Report, digits
from bench.service import Server, address_in

EXAMPLE = Path(__file__).parent.parent / "examples/collision/warning.sql"
DEADLINE_MS = 10
OWN_RATE = 1000
LEAST_SHARE = 0.99


@dataclass(frozen=True)
class Warnings:
    count: int
    rate: float
    """Messages a second, by the numbers and the coming of the first and the last warning."""


@dataclass(frozen=True)
class Outcome:
    warnings: Warnings
    messages: int
    timing: dict[str, Any]


def script(rate: int, seconds: float) -> str:
    """The example, whose first generator is the vehicle's own and whose second is the radio."""
    rates = iter([OWN_RATE, rate])

    def sized(_: re.Match[str]) -> str:
        rate = next(rates)
        return f"'rows-per-second' = '{rate}', 'number-of-rows' = '{round(rate * seconds)}'"

    return re.sub(
        r"'rows-per-second' = '\d+', 'number-of-rows' = '\d+'", sized, EXAMPLE.read_text()
    )


def follow(command: list[str]) -> Warnings:
    """Runs a command that prints warnings as they come."""
    with subprocess.Popen([*command, "--format=csv"], stdout=subprocess.PIPE) as process:
        lines = [(time.perf_counter(), line) for line in process.stdout or []][1:]
    if process.returncode != 0 or len(lines) < 2:
        sys.exit("error: the query has failed, or has given too few warnings to time")
    (start, first), (end, last) = lines[0], lines[-1]
    messages = int(last.split(b",")[0]) - int(first.split(b",")[0])
    return Warnings(len(lines), messages / (end - start))


def in_one_process(symbiote: Symbiote, query: str, cores: int) -> Outcome:
    path = symbiote.scratch / "stats.json"
    run = [symbiote.path, "run", query, f"--threads={cores}", f"--stats={path}"]
    warnings = follow([*on_cores(cores), *run])
    stats = json.loads(path.read_text())
    return Outcome(warnings, stats["sources"]["v2v"]["rows"], stats["timing"])


@contextmanager
def site(symbiote: Symbiote, core: int, role: str, *flags: str) -> Iterator[Server]:
    state, log = symbiote.scratch / role, symbiote.scratch / f"{role}.log"
    command = ["taskset", "--cpu-list", str(core), symbiote.path, role, *flags]
    command += ["--listen=127.0.0.1:0", f"--state={state}"]
    with open(log, "w") as stderr, subprocess.Popen(command, stderr=stderr) as process:
        try:
            yield Server(symbiote, process.pid, address_in(log, process))
        finally:
            process.terminate()


def on_two_nodes(symbiote: Symbiote, query: str) -> Outcome:
    cores = sorted(os.sched_getaffinity(0))[-2:]
    with (
        site(symbiote, cores[0], "serve") as server,
        site(symbiote, cores[-1], "node", "--name=radio", f"--server={server.address}"),
    ):
        while not server.ask("list")["nodes"]:
            time.sleep(0.1)
        server.ask("submit", query, "--name=warning")
        subscribe = [symbiote.path, "subscribe", "warning", f"--server={server.address}"]
        warnings = follow([*subscribe, "--from=now"])
        status = server.ask("inspect", "warning")
    warnings = Warnings(status["rows_out"], warnings.rate)
    return Outcome(warnings, status["links"][0]["rows_received"], status["timing"])


def show(report: Report, name: str, outcome: Outcome, rate: int, seconds: float) -> None:
    if outcome.messages != round(rate * seconds):
        sys.exit(f"error: on {name}, the join has had {outcome.messages:,} messages")
    latency, achieved = outcome.timing["latency"], outcome.warnings.rate
    p50, p99, longest = (f"{digits(latency[it])} ms" for it in ("p50_ms", "p99_ms", "max_ms"))
    report.row(
        name,
        report.judged(f"{achieved:,.0f}/s", achieved >= LEAST_SHARE * rate, f"{name}, rate"),
        p50,
        report.judged(p99, latency["p99_ms"] <= DEADLINE_MS, f"{name}, p99"),
        longest,
        f"{outcome.timing['late_rows']:,}",
        f"{outcome.warnings.count:,}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.collision", description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder that holds `symbiote`")
    parser.add_argument("--seconds", type=float, default=5, help="of each run")
    parser.add_argument("--rate", type=int, default=100_000, help="messages a second")
    arguments, report = parser.parse_args(), Report()
    rate, seconds = arguments.rate, arguments.seconds
    title = f"A collision warning at {rate:,} messages/s for {seconds:g} s, measured"
    report.table(title, "On", "Rate", "p50", "p99", "Longest", "Late rows", "Warnings")
    # Beside the binaries, since the usual temporary folder may be in memory, where a sync is free.
    with tempfile.TemporaryDirectory(dir=arguments.binaries) as scratch:
        symbiote = Symbiote(arguments.binaries, Path(scratch))
        query = symbiote.script(script(rate, seconds))
        show(report, "one core", in_one_process(symbiote, query, 1), rate, seconds)
        show(report, "two cores", in_one_process(symbiote, query, 2), rate, seconds)
        show(report, "two nodes", on_two_nodes(symbiote, query), rate, seconds)
    report.close()


if __name__ == "__main__":
    main()
