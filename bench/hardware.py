"""Hardware against software, by `symbiote profile`."""

import json
import subprocess
from typing import Any

from bench.command import Symbiote
from bench.data import Tables
from bench.report import Report, digits, millions, times
from bench.workloads import PROXIMITY_JOIN, TABLES, Workload, declared

DEVICES = ["sim", "sim:large"]

# The first rows of each table: over a pane of an aggregate, or twice the window of a join.
PROFILED_ROWS = {1: 150_000, 2: 16_000}

MOST_SPLIT_MERGE_NANOSECONDS = 10
MOST_REGRET = 1.1
LEAST_COMPARISONS = 12e9

Profile = dict[str, Any]


def value(profile: Profile, *path: str) -> float:
    for key in path:
        profile = profile[key]
    return profile["value"]


def split_and_merge(symbiote: Symbiote, tables: Tables, report: Report) -> None:
    title = "The host's time for a row of three integer columns, measured"
    report.table(title, "Rows that pass", "Split-choose", "Merge", "Together", "Receiving")
    for share, least in [("All", 0), ("Half", 5000)]:
        profile = symbiote.profile(
            f"""CREATE TABLE cars ({declared(TABLES["cars"])})
            WITH ('path' = '{tables.folder()}/cars.arrow');
            SELECT id, x, y FROM cars WHERE id >= 0 AND x >= {least} AND y >= 0""",
            f"--rows={PROFILED_ROWS[1]}",
        )
        parts = {it["part"]: value(it, "seconds") for it in profile["device"]["whole_run"]}
        split, merge, receiving = (
            parts[part] * 1e9 / profile["rows_in"]
            for part in ["split-choose", "merge", "receiving"]
        )
        cells = [f"{digits(it)} ns" for it in (split, merge, split + merge, receiving)]
        is_met = split + merge <= MOST_SPLIT_MERGE_NANOSECONDS
        cells[2] = report.judged(cells[2], is_met, "split-choose and merge")
        report.row(share, *cells)


def choices(symbiote: Symbiote, tables: Tables, workloads: list[Workload], report: Report) -> None:
    report.table(
        "From Arrow, in ns a row: software measured, the device modelled, estimates in brackets",
        *["Workload", "Device", "Software", "Offloaded", "`cost` offloads", "To the better"],
    )
    keyless = {}
    for workload in workloads:
        script = workload.script(tables.folder(), "arrow")
        for device in DEVICES:
            flags = [f"--device={device}", f"--rows={PROFILED_ROWS[len(workload.tables)]}"]
            profile = symbiote.profile(script, *flags)
            sides, model = ["cpu", "device"], profile["cost_model"]
            cpu, offloaded = (1e9 / value(profile, side, "rows_per_second") for side in sides)
            estimates = (1e9 * value(model, f"{side}_seconds_per_row") for side in sides)
            chosen = {"nothing": cpu, "all": offloaded}.get(model["offloads"]) or (
                1e9
                / value(
                    symbiote.profile(script, *flags, "--offload=cost"), "device", "rows_per_second"
                )
            )
            regret = chosen / min(cpu, offloaded)
            report.row(
                workload.name,
                f"`{device}`",
                *(
                    f"{digits(a)} ({digits(b)})"
                    for a, b in zip((cpu, offloaded), estimates, strict=True)
                ),
                model["offloads"],
                report.judged(
                    times(regret), regret <= MOST_REGRET, f"cost, {workload.name}, {device}"
                ),
            )
            if workload is PROXIMITY_JOIN:
                keyless[device] = profile
    if keyless:
        keyless_join(symbiote, tables, keyless, report)


def keyless_join(
    symbiote: Symbiote, tables: Tables, profiles: dict[str, Profile], report: Report
) -> None:
    command = [
        f"{symbiote.binaries}/examples/scalar-scan",
        str(tables.folder()),
        str(PROFILED_ROWS[2]),
    ]
    scan = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    report.table(
        "The keyless join, with 16,000 rows in its window",
        *["Where", "Rows/s", "Comparisons/s", "Rows spilled", "To the scan", "To our software"],
    )
    rows = 2 * PROFILED_ROWS[2]
    software = min(value(profile, "cpu", "seconds") for profile in profiles.values())

    def row(where: str, seconds: float, comparisons: str, spilled: str) -> None:
        ratios = [times(other / seconds) for other in (scan["seconds"], software)]
        report.row(where, millions(rows / seconds), comparisons, spilled, *ratios)

    row(
        "A scalar scan, measured",
        scan["seconds"],
        billions(scan["comparisons"] / scan["seconds"]),
        "",
    )
    row("Our software, measured", software, "", "")
    for device, profile in profiles.items():
        if profile["rows_out"] != scan["pairs"]:
            raise ValueError(f"the scan finds {scan['pairs']} pairs, for {profile['rows_out']}")
        seconds = value(profile, "device", "seconds")
        rate = value(profile, "device", "comparisons") / seconds
        is_met = device != "sim:large" or rate >= LEAST_COMPARISONS
        comparisons = report.judged(billions(rate), is_met, "comparisons a second")
        row(f"`{device}`, modelled", seconds, comparisons, f"{profile['device']['rows_spilled']:,}")


def billions(rate: float) -> str:
    return f"{digits(rate / 1e9)} G"
