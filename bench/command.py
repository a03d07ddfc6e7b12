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

    def run_shared(self, sql: str, result: Path, *flags: str) -> Timing:
        """On two processes."""
        return self.timed(sql, result, 2, "--processes=2", *flags)

    def run_twice(self, sql: str, folder: Path) -> float:
        """The seconds of two unconnected copies at once, which shows what two cores can give."""
        command = [*on_cores(2), self.path, "run", self.script(sql)]
        with open(folder / "0.csv", "wb") as first, open(folder / "1.csv", "wb") as second:
            start = time.perf_counter()
            copies = [subprocess.Popen(command, stdout=rows) for rows in (first, second)]
            if status := max((copy.wait() for copy in copies), key=abs):
                raise subprocess.CalledProcessError(status, command)
            return time.perf_counter() - start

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
