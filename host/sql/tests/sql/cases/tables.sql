-- Flink's spellings, and keywords as names.
CREATE TEMPORARY TABLE IF NOT EXISTS t (
  timestamp TIMESTAMP_LTZ(3), value FLOAT COMMENT 'volts', function STRING, `from` NUMERIC,
  WATERMARK FOR timestamp AS timestamp
) WITH ('connector' = 'filesystem', 'path' = 'file:///data/t.log', 'format' = 'json');
SELECT timestamp, value, function, `from` FROM t WHERE timestamp IS NOT NULL AND value > 0;
--> 0 scan t (timestamp, value, function, from): File("/data/t.log"), JsonLines, Fail
--> 1 filter timestamp IS NOT NULL, value > 0.0
--> 2 map timestamp, value, function, from
--> = timestamp TIMESTAMP, value DOUBLE, function VARCHAR, from DECIMAL(10, 0)

CREATE TABLE t (n INT) WITH ('connector' = 'stdin', 'on-error' = 'skip');
SELECT n FROM t
--> 0 scan t (n): Stdin, Csv, Skip
--> 1 map n
--> = n INT

CREATE TABLE t (n INT) WITH ('connector' = 'file', 'path' = '-', 'format' = 'json');
SELECT n FROM t UNION ALL SELECT n FROM t
--> 0 scan t (n): Stdin, JsonLines, Fail
--> 1 map n
--> 2 (0) map n
--> 3 (1, 2) union
--> = n INT

-- Slack sorts before the watermark is taken.
CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH ('path' = 't.csv', 'slack' = '8');
SELECT COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY window_start
--> 0 scan t (ts): File("t.csv"), Csv, Fail
--> 1 sort 8 rows by ts
--> 2 watermark less 0 s
--> 3 aggregate 1 h of ts every 1 h
-->     calls count(*)
--> 4 map COUNT(*)
--> = COUNT(*) BIGINT

CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH ('path' = 't.csv', 'slack' = '8');
SELECT ts FROM t
--> 0 scan t (ts): File("t.csv"), Csv, Fail
--> 1 sort 8 rows by ts
--> 2 map ts
--> = ts TIMESTAMP

CREATE TABLE t (n INT) WITH ('path' = 't.csv', 'slack' = '8'); SELECT n FROM t
--> error: q.sql:2:58: 'slack' sorts by event time, but the table has none
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't.csv', 'slack' = '8'); SELECT n FROM t
-->     |                                                          ^^^
-->   help: add a WATERMARK clause, or sort with BSORT

CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH ('path' = 't.csv', 'slack' = '-1');
SELECT ts FROM t
--> error: q.sql:2:89: 'slack' must be a number of rows
-->   2 | CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH ('path' = 't.csv', 'slack' = '-1');
-->     |                                                                                         ^^^^
-->   help: give a whole number from 0 to 1000000

CREATE TABLE a (n INT) WITH ('path' = '-'); CREATE TABLE b (n INT) WITH ('path' = '-');
SELECT n FROM a UNION ALL SELECT n FROM b
--> error: q.sql:2:58: `a` and `b` both read standard input
-->   2 | CREATE TABLE a (n INT) WITH ('path' = '-'); CREATE TABLE b (n INT) WITH ('path' = '-');
-->     |                                                          ^
-->   help: read one of them from a file

CREATE TABLE t (n INT); SELECT n FROM t
--> error: q.sql:2:14: table `t` has no 'path'
-->   2 | CREATE TABLE t (n INT); SELECT n FROM t
-->     |              ^
-->   help: add WITH ('path' = 'rows.csv'), or WITH ('connector' = 'stdin')

CREATE TABLE t (n INT) WITH ('topic' = 't', 'connector' = 'pulsar'); SELECT n FROM t
--> error: q.sql:2:59: unknown connector `pulsar`
-->   2 | CREATE TABLE t (n INT) WITH ('topic' = 't', 'connector' = 'pulsar'); SELECT n FROM t
-->     |                                                           ^^^^^^^^
-->   help: choose from file, filesystem, stdin, stream, kafka, mqtt, dds, video, generator, datagen, rust, violations

CREATE TABLE t (n INT) WITH ('path' = 't', 'format' = 'avro'); SELECT n FROM t
--> error: q.sql:2:55: unknown format `avro`
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't', 'format' = 'avro'); SELECT n FROM t
-->     |                                                       ^^^^^^
-->   help: choose from csv, json, jsonl, arrow, parquet

CREATE TABLE t (n INT) WITH ('path' = 't', 'on_error' = 'skip'); SELECT n FROM t
--> error: q.sql:2:44: unknown option `on_error`
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't', 'on_error' = 'skip'); SELECT n FROM t
-->     |                                            ^^^^^^^^^^
-->   help: did you mean `on-error`?

CREATE TABLE t (n INT) WITH ('path' = 't', 'PATH' = 'u'); SELECT n FROM t
--> error: q.sql:2:44: the option `PATH` is given twice
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't', 'PATH' = 'u'); SELECT n FROM t
-->     |                                            ^^^^^^
-->   help: remove one of them

CREATE TABLE t (n INT, N INT) WITH ('path' = 't'); SELECT n FROM t
--> error: q.sql:2:24: `N` is declared twice
-->   2 | CREATE TABLE t (n INT, N INT) WITH ('path' = 't'); SELECT n FROM t
-->     |                        ^
-->   help: rename one of them; names match in any letter case

CREATE VIEW Cars AS SELECT * FROM tolls; SELECT * FROM cars
--> error: q.sql:2:13: `Cars` is declared twice
-->   2 | CREATE VIEW Cars AS SELECT * FROM tolls; SELECT * FROM cars
-->     |             ^^^^
-->   help: rename one of them; names match in any letter case

CREATE VIEW v (a, b) AS SELECT id FROM cars; SELECT * FROM v
--> error: q.sql:2:13: wrong number of column names for `v`: expected 1, found 2
-->   2 | CREATE VIEW v (a, b) AS SELECT id FROM cars; SELECT * FROM v
-->     |             ^
-->   help: give one name for each column

CREATE TABLE t (n DECIMAL(39, 2)) WITH ('path' = 't'); SELECT n FROM t
--> error: q.sql:2:19: there is no DECIMAL(39, 2)
-->   2 | CREATE TABLE t (n DECIMAL(39, 2)) WITH ('path' = 't'); SELECT n FROM t
-->     |                   ^^^^^^^
-->   help: give 1 to 38 digits in all, then how many of them follow the point

CREATE TABLE t (n ARRAY<INT>) WITH ('path' = 't'); SELECT n FROM t
--> error: q.sql:2:19: the type ARRAY<INT> is not supported
-->   2 | CREATE TABLE t (n ARRAY<INT>) WITH ('path' = 't'); SELECT n FROM t
-->     |                   ^^^^^
-->   help: choose from BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, DECIMAL, DOUBLE, VARCHAR, STRING, TIMESTAMP

CREATE TABLE t (n INT NOT NULL) WITH ('path' = 't'); SELECT n FROM t
--> error: q.sql:2:23: NOT NULL is not supported
-->   2 | CREATE TABLE t (n INT NOT NULL) WITH ('path' = 't'); SELECT n FROM t
-->     |                       ^^^
-->   help: remove it: every column is nullable

CREATE TABLE t (n INT, m AS n + 1) WITH ('path' = 't'); SELECT n FROM t
--> error: q.sql:2:26: a computed column is not supported
-->   2 | CREATE TABLE t (n INT, m AS n + 1) WITH ('path' = 't'); SELECT n FROM t
-->     |                          ^^
-->   help: compute it in a view

CREATE TABLE t (n INT, WATERMARK FOR n AS n) WITH ('path' = 't'); SELECT n FROM t
--> error: q.sql:2:38: the event time `n` is INT
-->   2 | CREATE TABLE t (n INT, WATERMARK FOR n AS n) WITH ('path' = 't'); SELECT n FROM t
-->     |                                      ^
-->   help: declare it as TIMESTAMP

CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts + INTERVAL '1' SECOND) WITH ('path' = 't');
SELECT ts FROM t
--> error: q.sql:2:51: a watermark must be its column, less a delay that is not negative
-->   2 | CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts + INTERVAL '1' SECOND) WITH ('path' = 't');
-->     |                                                   ^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: write `ts` or `ts - INTERVAL '5' SECOND`

CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts - 5) WITH ('path' = 't'); SELECT ts FROM t
--> error: q.sql:2:56: the watermark's delay must be a constant INTERVAL
-->   2 | CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts - 5) WITH ('path' = 't'); SELECT ts FROM t
-->     |                                                        ^
-->   help: write it as INTERVAL '5' MINUTE

-- The format is that of the extension before the compression's.
CREATE TABLE t (n INT) WITH ('path' = 'days/*.JSONL.gz'); SELECT n FROM t
--> 0 scan t (n): File("days/*.JSONL.gz"), JsonLines, Fail
--> 1 map n
--> = n INT

CREATE TABLE t (n INT) WITH ('path' = 't.parquet', 'follow' = 'true'); SELECT n FROM t
--> error: q.sql:2:63: cannot follow Arrow or Parquet
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't.parquet', 'follow' = 'true'); SELECT n FROM t
-->     |                                                               ^^^^^^
-->   help: remove 'follow', or follow CSV or JSON Lines

CREATE TABLE t (n INT) WITH ('path' = 't.csv.zst', 'follow' = 'true'); SELECT n FROM t
--> error: q.sql:2:63: cannot follow a compressed file
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't.csv.zst', 'follow' = 'true'); SELECT n FROM t
-->     |                                                               ^^^^^^
-->   help: remove 'follow', or follow the plain file

CREATE TABLE t (n INT) WITH ('path' = '-', 'follow' = 'true'); SELECT n FROM t
--> error: q.sql:2:55: cannot follow standard input
-->   2 | CREATE TABLE t (n INT) WITH ('path' = '-', 'follow' = 'true'); SELECT n FROM t
-->     |                                                       ^^^^^^
-->   help: remove 'follow': a pipe is read as it comes

CREATE TABLE t (n INT) WITH ('path' = 't.csv', 'sort' = 'true'); SELECT n FROM t
--> error: q.sql:2:57: 'sort' sorts by event time, but the table has none
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't.csv', 'sort' = 'true'); SELECT n FROM t
-->     |                                                         ^^^^^^
-->   help: add a WATERMARK clause, or sort with ORDER BY

CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts)
WITH ('path' = 't.csv', 'sort' = 'true', 'follow' = 'true'); SELECT ts FROM t
--> error: q.sql:3:53: cannot follow a table that 'sort' must read to its end
-->   3 | WITH ('path' = 't.csv', 'sort' = 'true', 'follow' = 'true'); SELECT ts FROM t
-->     |                                                     ^^^^^^
-->   help: use 'slack' in place of 'sort'

CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts)
WITH ('path' = 't.csv', 'max-jump' = '60'); SELECT ts FROM t
--> error: q.sql:3:38: 'max-jump' must be a length of time above zero, with its unit
-->   3 | WITH ('path' = 't.csv', 'max-jump' = '60'); SELECT ts FROM t
-->     |                                      ^^^^
-->   help: write it as '1 day' or '90 minutes', in units from nanoseconds to weeks
