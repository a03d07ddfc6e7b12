"""DuckDB on one thread. Only the query is timed, and the best of three runs counts."""

import time
from collections.abc import Callable

import duckdb
import pyarrow as pa

from bench.peers import Job, report
from bench.workloads import TABLES, WORKLOADS


def connect() -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={"threads": 1, "preserve_insertion_order": False})
    database.execute("SET enable_progress_bar = false")
    return database


def best_of_three(run: Callable[[Job], float]) -> float:
    return min(run(Job.from_arguments()) for _ in range(3))


def run(job: Job) -> float:
    workload, database = WORKLOADS[job.workload], connect()
    start = time.perf_counter()
    for table in workload.tables:
        path = f"{job.folder / table}.{job.file_format}"
        if job.file_format == "arrow":
            database.register("arrow_" + table, pa.ipc.open_file(pa.memory_map(path)).read_all())
            reader = f"(SELECT * REPLACE (seen::TIMESTAMP AS seen) FROM arrow_{table})"
        else:
            # Its plain TIMESTAMP is the one that it parses fastest.
            columns = {name: it.replace("(3)", "") for name, it in TABLES[table].items()}
            reader = f"read_csv('{path}', header = true, auto_detect = false, columns = {columns})"
        database.execute(f"CREATE VIEW {table} AS FROM {reader}")
    database.execute(f"COPY ({workload.duckdb}) TO '{job.result / 'rows.csv'}' (HEADER false)")
    return time.perf_counter() - start


if __name__ == "__main__":
    pa.set_cpu_count(1)
    report(best_of_three(run))
