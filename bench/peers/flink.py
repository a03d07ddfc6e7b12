"""Flink, with a parallelism of one and its state on the heap.

The job first runs on a tenth of the input, so that the JVM has compiled it. Planning is not
timed, and nor is the start of the cluster.
"""

import shutil
import tempfile
import time
from pathlib import Path

from pyflink.java_gateway import get_gateway
from pyflink.table import EnvironmentSettings, TableEnvironment

from bench.peers import Job, report
from bench.workloads import TABLES, WATERMARK, WORKLOADS, declared

SETTINGS = {"parallelism.default": "1", "pipeline.object-reuse": "true"}


def declare_csv(flink: TableEnvironment, table: str, path: Path, copy: Path) -> None:
    # Flink cannot skip a header.
    copy.write_bytes(path.read_bytes().partition(b"\n")[2])
    flink.execute_sql(
        f"""CREATE TABLE {table} ({declared(TABLES[table])}, {WATERMARK})
        WITH ('connector' = 'filesystem', 'path' = '{copy}', 'format' = 'csv')"""
    )


def declare_arrow(flink: TableEnvironment, table: str, path: Path, copy: Path) -> None:
    """Flink's only Arrow source is PyFlink's, which loads a whole stream before the job starts."""
    copy.write_bytes(path.read_bytes().removeprefix(b"ARROW1\0\0"))
    flink.execute_sql(f"CREATE TABLE shape_of_{table} ({declared(TABLES[table])}, {WATERMARK})")
    java = get_gateway().jvm.org.apache.flink.table
    catalog = flink._j_tenv.getCatalog("default_catalog").get()
    shape = catalog.getTable(java.catalog.ObjectPath("default_database", f"shape_of_{table}"))
    row_type = shape.getResolvedSchema().toPhysicalRowDataType()
    source = java.runtime.arrow.ArrowUtils.createArrowTableSourceDesc(row_type, str(copy))
    source = source.toBuilder().schema(shape.getUnresolvedSchema()).build()
    flink._j_tenv.createTemporaryTable(table, source)


def run(job: Job, folder: Path, scratch: Path) -> float:
    workload = WORKLOADS[job.workload]
    flink = TableEnvironment.create(EnvironmentSettings.in_streaming_mode())
    for name, value in SETTINGS.items():
        flink.get_config().set(name, value)
    declare = declare_csv if job.file_format == "csv" else declare_arrow
    for table in workload.tables:
        declare(flink, table, folder / f"{table}.{job.file_format}", scratch / table)
    shutil.rmtree(job.result, ignore_errors=True)
    flink.execute_sql(
        f"""CREATE TABLE results ({declared(workload.result)})
        WITH ('connector' = 'filesystem', 'path' = '{job.result}', 'format' = 'csv',
              'csv.write-bigdecimal-in-scientific-notation' = 'false')"""
    )
    running = flink.execute_sql(f"INSERT INTO results {workload.flink}")
    start = time.perf_counter()
    running.wait()
    return time.perf_counter() - start


if __name__ == "__main__":
    job = Job.from_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        run(job, job.warm_up_folder, Path(scratch))
        seconds = run(job, job.folder, Path(scratch))
    report(seconds, get_gateway().jvm.java.lang.ProcessHandle.current().pid())
