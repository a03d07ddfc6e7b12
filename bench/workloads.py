"""The benchmark's tables and queries, each in the best form that we know for each engine."""

from dataclasses import dataclass
from pathlib import Path

PLACES = {"seen": "TIMESTAMP(3)", "id": "INT", "x": "INT", "y": "INT"}
TABLES = {
    "readings": {
        "seen": "TIMESTAMP(3)",
        "sensor": "INT",
        "vehicle": "INT",
        "speed": "INT",
        "toll": "DECIMAL(6, 2)",
        "kind": "VARCHAR",
    },
    "entries": {"seen": "TIMESTAMP(3)", "vehicle": "INT", "gate": "INT"},
    "exits": {"seen": "TIMESTAMP(3)", "vehicle": "INT", "toll": "DECIMAL(6, 2)"},
    "cars": PLACES,
    "trucks": PLACES,
}
FORMATS = ["csv", "arrow"]
WATERMARK = "WATERMARK FOR seen AS seen - INTERVAL '0.1' SECOND"


@dataclass(frozen=True)
class Workload:
    name: str
    tables: list[str]
    result: dict[str, str]
    symbiote: str
    duckdb: str
    flink: str

    def script(self, folder: Path, file_format: str) -> str:
        """The whole of our script, over the files of a folder."""
        tables = (
            f"CREATE TABLE {table} ({declared(TABLES[table])}, {WATERMARK})\n"
            f"WITH ('path' = '{folder / table}.{file_format}');\n"
            for table in self.tables
        )
        return "".join(tables) + self.symbiote


def declared(columns: dict[str, str]) -> str:
    return ", ".join(f"{name} {sql_type}" for name, sql_type in columns.items())


FAST_CARS = "SELECT seen, vehicle, speed FROM readings WHERE speed > 120 AND kind = 'car'"
FILTER = Workload(
    name="filter",
    tables=["readings"],
    result={"seen": "TIMESTAMP(3)", "vehicle": "INT", "speed": "INT"},
    symbiote=FAST_CARS,
    duckdb=FAST_CARS,
    flink=FAST_CARS,
)


def aggregate(name: str, key: str, panes: int) -> Workload:
    """Windows of some panes of ten seconds."""
    size = f"INTERVAL '{10 * panes}' SECOND(3)"
    windows = (
        f"TUMBLE(TABLE readings, DESCRIPTOR(seen), {size})"
        if panes == 1
        else f"HOP(TABLE readings, DESCRIPTOR(seen), INTERVAL '10' SECOND, {size})"
    )
    streaming = f"""
        SELECT window_start, {key}, COUNT(*) AS passes, SUM(toll) AS tolls, MAX(speed) AS top
        FROM TABLE({windows}) GROUP BY window_start, window_end, {key}"""
    by_pane = f"""
        SELECT epoch_ms(seen) // 10000 AS pane, {key},
               COUNT(*) AS passes, SUM(toll) AS tolls, MAX(speed) AS top
        FROM readings GROUP BY ALL"""
    # DuckDB sums up each pane first, as we do, and repeats only those sums for each window.
    batch = (
        f"SELECT epoch_ms(pane * 10000), {key}, passes, tolls, top FROM ({by_pane})"
        if panes == 1
        else f"""
        SELECT epoch_ms(start * 10000), {key}, passes, tolls, top FROM (
            SELECT pane - back AS start, {key},
                   SUM(passes) AS passes, SUM(tolls) AS tolls, MAX(top) AS top
            FROM ({by_pane}), range({panes}) AS steps(back) GROUP BY ALL)"""
    )
    result = {"opens": "TIMESTAMP(3)", key: "INT", "passes": "BIGINT"}
    result |= {"tolls": "DECIMAL(38, 2)", "top": "INT"}
    return Workload(name, ["readings"], result, streaming.replace("(3)", ""), batch, streaming)


TRIPS = """
    SELECT a.seen, a.vehicle, a.gate, b.toll FROM entries a JOIN exits b
    ON a.vehicle = b.vehicle AND b.seen BETWEEN a.seen AND a.seen + INTERVAL '2' SECOND"""
INTERVAL_JOIN = Workload(
    name="interval-join",
    tables=["entries", "exits"],
    result={"seen": "TIMESTAMP(3)", "vehicle": "INT", "gate": "INT", "toll": "DECIMAL(6, 2)"},
    symbiote=TRIPS,
    # Time buckets in the key. They are long, so that few entries are needed in two.
    duckdb="""
        WITH a AS (SELECT *, epoch_ms(seen) AS ms FROM entries),
             bucketed AS (SELECT *, ms // 65536 + step AS bucket FROM a, range(2) AS steps(step)
                          WHERE (ms + 2000) // 65536 >= ms // 65536 + step)
        SELECT a.seen, a.vehicle, a.gate, b.toll FROM bucketed a JOIN exits b
        ON a.vehicle = b.vehicle AND a.bucket = epoch_ms(b.seen) // 65536
        AND epoch_ms(b.seen) BETWEEN a.ms AND a.ms + 2000""",
    flink=TRIPS,
)

NEAR = """
    t.seen BETWEEN c.seen - INTERVAL '8' SECOND AND c.seen + INTERVAL '8' SECOND
    AND t.x BETWEEN c.x - 50 AND c.x + 50 AND t.y BETWEEN c.y - 50 AND c.y + 50"""
FLINK_SECOND = "(HOUR(seen) * 3600 + MINUTE(seen) * 60 + SECOND(seen))"
PROXIMITY_JOIN = Workload(
    name="proximity-join",
    tables=["cars", "trucks"],
    result={"seen": "TIMESTAMP(3)", "car": "INT", "truck": "INT"},
    symbiote=f"SELECT c.seen, c.id AS car, t.id AS truck FROM cars c JOIN trucks t ON {NEAR}",
    # Both peers get a grid as their key: a car is put in each cell that it can reach.
    duckdb=f"""
        WITH c AS (
            SELECT *, ((epoch_ms(seen) - 8000) // 32768 + (corner >> 2)) * 65536
                      + ((x + 150) // 200 + (corner & 1)) * 256
                      + (y + 150) // 200 + (corner >> 1 & 1) AS cell
            FROM cars, range(8) AS corners(corner)
            WHERE (corner >> 2 = 0 OR (epoch_ms(seen) - 8000) % 32768 >= 32768 - 16000)
            AND (corner & 1 = 0 OR (x + 150) % 200 >= 100)
            AND (corner & 2 = 0 OR (y + 150) % 200 >= 100))
        SELECT c.seen, c.id, t.id FROM c JOIN trucks t
        ON c.cell = epoch_ms(t.seen) // 32768 * 65536 + (t.x // 200 + 1) * 256 + t.y // 200 + 1
        AND {NEAR}""",
    # Flink reads one file far ahead of the other, so without time in its key it scans ever more.
    flink=f"""
        WITH timed AS (SELECT *, {FLINK_SECOND} - 8 AS earliest FROM cars)
        SELECT c.seen, c.id, t.id
        FROM (SELECT *, (earliest / 32 + corner / 4) * 65536
                        + ((x + 150) / 200 + MOD(corner, 2)) * 256
                        + (y + 150) / 200 + MOD(corner / 2, 2) AS cell
              FROM timed CROSS JOIN UNNEST(ARRAY[0, 1, 2, 3, 4, 5, 6, 7]) AS corners(corner)
              WHERE (corner < 4 OR MOD(earliest, 32) >= 32 - 16)
              AND (MOD(corner, 2) = 0 OR MOD(x + 150, 200) >= 100)
              AND (MOD(corner / 2, 2) = 0 OR MOD(y + 150, 200) >= 100)) c
        JOIN (SELECT *, {FLINK_SECOND} / 32 * 65536 + (x / 200 + 1) * 256 + y / 200 + 1 AS cell
              FROM trucks) t
        ON c.cell = t.cell AND {NEAR}""",
)

WORKLOADS = {
    workload.name: workload
    for workload in [
        FILTER,
        aggregate("tumbling", "sensor", panes=1),
        aggregate("sliding-1k", "sensor", panes=6),
        aggregate("sliding-200k", "vehicle", panes=6),
        INTERVAL_JOIN,
        PROXIMITY_JOIN,
    ]
}
