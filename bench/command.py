"""Runs the `symbiote` command, and times the whole process."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.peers import Timing


def on_cores(count: int) -> list[str]:
    """What to put before a command, so that it has this many cores and no more."""
    cores = sorted(os.sched_getaffinity(0))[-count:]
    return ["taskset", "--cpu-list", ",".join(map(str, cores))]


@dataclass(frozen=True)
class Symbiote:
    binaries: Path
    scratch: Path

    @property
    def path(self) -> str:
        return str(self.binaries / "symbiote")

    def script(self, sql: str) -> str:
        path = self.scratch / "query.sql"
        path.write_text(sql)
        return str(path)

    def run(self, sql: str, result: Path, threads: int = 1, device: str = "cpu") -> Timing:
        return self.timed(sql, result, threads, f"--threads={threads}", f"--device={device}")

    def run_shared(self, sql: str, result: Path, stats: Path) -> Timing:
        """On two processes."""
        return self.timed(sql, result, 2, "--processes=2", f"--stats={stats}")

    def timed(self, sql: str, result: Path, cores: int, *flags: str) -> Timing:
        peak = self.scratch / "peak"
        command = [*on_cores(cores), "/usr/bin/time", "--format=%M", f"--output={peak}"]
        command += [self.path, "run", self.script(sql), *flags]
        with open(result, "wb") as rows:
            start = time.perf_counter()
            subprocess.run(command, stdout=rows, check=True)
            seconds = time.perf_counter() - start
        return Timing(seconds, int(peak.read_text()) * 1024 / 1e6)

    def profile(self, sql: str, *flags: str) -> dict[str, Any]:
        command = [self.path, "profile", self.script(sql), "--json", *flags]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
