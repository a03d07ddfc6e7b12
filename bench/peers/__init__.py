"""The engines that we are compared with. Each module is a program that times one workload."""

import json
import os
import re
import sys
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Job:
    workload: str
    file_format: str
    folder: Path
    # A tenth of the input, for an engine that must warm up.
    warm_up_folder: Path
    result: Path

    @staticmethod
    def from_arguments() -> "Job":
        workload, file_format, *paths = sys.argv[1:]
        return Job(workload, file_format, *map(Path, paths))

    def arguments(self) -> list[str]:
        return [str(value) for value in asdict(self).values()]


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_megabytes: float


def report(seconds: float, process: int = os.getpid()) -> None:
    """Prints the timing as the last line, with the peak memory of a process."""
    status = Path(f"/proc/{process}/status").read_text()
    kibibytes = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    print(json.dumps(asdict(Timing(seconds, kibibytes * 1024 / 1e6))))
