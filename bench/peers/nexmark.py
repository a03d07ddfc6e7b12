"""DuckDB on a Nexmark query, timed as on the other workloads.

It runs our own text, unless that has streaming SQL.
"""

import re
import time
from pathlib import Path

import duckdb

from bench.peers import Job, report
from bench.peers.duckdb import best_of_three, connect

EXAMPLES = Path(__file__).parents[2] / "examples" / "nexmark"

# What DuckDB needs in place of each piece of our SQL that it lacks.
TRANSLATIONS = {
    r"TUMBLE\(TABLE (\w+), DESCRIPTOR\(date_time\), (INTERVAL '\d+' \w+)\)": r"""(
        SELECT *, time_bucket(\2, date_time) AS window_start, window_start + \2 AS window_end
        FROM \1)""",
    r"DATE_FORMAT\((.*?), 'yyyy-MM-dd'\)": r"strftime(\1, '%Y-%m-%d')",
    r"DATE_FORMAT\((.*?), 'HH:mm'\)": r"strftime(\1, '%H:%M')",
}

REWRITTEN = {
    # Counting by slide first is faster than copying each bid into five windows.
    "q5": """
        WITH slides AS (
            SELECT time_bucket(INTERVAL 2 SECOND, date_time) AS slide, auction, COUNT(*) AS bids
            FROM bid GROUP BY ALL
        ), counts AS (
            SELECT slide + INTERVAL (2 * n) SECOND AS window_end, auction, SUM(bids)::BIGINT AS bids
            FROM slides, range(1, 6) AS later(n) GROUP BY ALL
        )
        FROM counts QUALIFY bids = MAX(bids) OVER (PARTITION BY window_end)""",
    "q11": """
        WITH gaps AS (
            SELECT bidder, date_time, date_time - LAG(date_time) OVER own AS gap
            FROM bid WINDOW own AS (PARTITION BY bidder ORDER BY date_time)
        ), numbered AS (
            SELECT *, COUNT(*) FILTER (gap > INTERVAL 10 SECOND) OVER own AS session
            FROM gaps WINDOW own AS (PARTITION BY bidder ORDER BY date_time)
        )
        SELECT bidder, COUNT(*) AS bids, MIN(date_time) AS window_start,
            MAX(date_time) + INTERVAL 10 SECOND AS window_end
        FROM numbered GROUP BY bidder, session""",
}


def script(query: str, folder: Path) -> str:
    """Our script, over the files of a folder."""
    return (EXAMPLES / f"{query}.sql").read_text().replace("build/nexmark", str(folder))


def declare(database: duckdb.DuckDBPyConnection, query: str, folder: Path) -> str:
    """Makes a view of each table that our script declares, and gives the query over them."""
    *tables, select, _ = script(query, folder).split(";")
    for table in tables:
        name, path = re.findall(r"CREATE TABLE (\w+).*'path' = '(.*)'", table, re.DOTALL)[0]
        types = dict(re.findall(r"(\w+) (BIGINT|INT|TIMESTAMP|VARCHAR)\b", table))
        with open(path) as file:
            columns = {it: types.get(it, "VARCHAR") for it in file.readline().strip().split(",")}
        reader = f"read_csv('{path}', header = true, auto_detect = false, columns = {columns})"
        database.execute(f"CREATE VIEW {name} AS SELECT {', '.join(types)} FROM {reader}")
    for ours, theirs in TRANSLATIONS.items():
        select = re.sub(ours, theirs, select)
    return REWRITTEN.get(query, select)


def result_types(query: str, folder: Path) -> dict[str, str]:
    """The types as which answers are compared. The last bits of a mean may differ."""
    database = connect()
    columns = database.execute(f"DESCRIBE {declare(database, query, folder)}").fetchall()
    return {f"c{at}": it[1].replace("DOUBLE", "FLOAT") for at, it in enumerate(columns)}


def run(job: Job) -> float:
    database = connect()
    start = time.perf_counter()
    select = declare(database, job.workload, job.folder)
    database.execute(f"COPY ({select}) TO '{job.result / 'rows.csv'}' (HEADER false)")
    return time.perf_counter() - start


if __name__ == "__main__":
    report(best_of_three(run))
