"""Runs the benchmark. Answers that differ fail it, and a missed target is only reported."""

import argparse
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from bench import cluster, hardware, live, nexmark, software
from bench.command import Symbiote
from bench.data import Tables
from bench.report import Report
from bench.workloads import WORKLOADS

PARTS = ["peers", "threads", "cluster", "memory", "live", "split-merge", "offload", "nexmark"]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder of a release build")
    parser.add_argument("--rows", type=int, default=5_000_000, help="of each workload")
    for flag, choices in [
        ("parts", PARTS),
        ("peers", software.PEER_TARGETS),
        ("workloads", WORKLOADS),
        ("queries", nexmark.QUERIES),
    ]:
        parser.add_argument(f"--{flag}", nargs="+", choices=list(choices), default=list(choices))
    return parser.parse_args()


def machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {[*models, platform.machine()][0]}"


def main() -> None:
    chosen, root = arguments(), Path("build/bench").resolve()
    root.mkdir(parents=True, exist_ok=True)
    tables, report = Tables(root, chosen.rows), Report()
    workloads = [WORKLOADS[name] for name in chosen.workloads]
    print(f"# {chosen.rows:,} rows a workload, on {machine()}")
    with tempfile.TemporaryDirectory(dir=root) as scratch:
        symbiote = Symbiote(chosen.binaries.resolve(), Path(scratch))
        parts = {
            "peers": lambda: software.peers(symbiote, tables, workloads, chosen.peers, report),
            "threads": lambda: software.threads(symbiote, tables, workloads, report),
            "cluster": lambda: cluster.processes(symbiote, tables, workloads, report),
            "memory": lambda: software.memory(symbiote, tables, workloads, report),
            "live": lambda: live.latency(symbiote, report),
            "split-merge": lambda: hardware.split_and_merge(symbiote, tables, report),
            "offload": lambda: hardware.choices(symbiote, tables, workloads, report),
            "nexmark": lambda: nexmark.race(symbiote, tables, chosen.queries, report),
        }
        for part in chosen.parts:
            parts[part]()
    report.close()


try:
    main()
except software.Disagreement as disagreement:
    sys.exit(f"error: the answers differ: {disagreement}")
