-- One-sided conditions go below the join, and each side keeps only the columns that are needed.
SELECT c.plate FROM cars c JOIN tolls t
  ON c.id = t.id AND t.ts BETWEEN c.ts AND c.ts + INTERVAL '4' SECOND AND t.paid < c.speed
WHERE c.lane = 2 AND t.paid > 0
--> 0 scan cars (ts, id, lane, speed, plate): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 filter lane = 2
--> 3 map ts, id, speed, plate
--> 4 scan tolls (ts, id, paid): File("tolls.jsonl"), JsonLines, Fail
--> 5 watermark less 0 s
--> 6 filter paid > 0.00
--> 7 map ts, id, paid
--> 8 (3, 7) inner join t.ts - c.ts in [0 s, 4 s]
-->     keys c.id = t.id
-->     if t.paid < CAST(c.speed AS DECIMAL(6, 2))
-->     shift 0 s, -4 s
--> 9 map c.plate
--> = plate VARCHAR

-- A table that is named twice is read once. Strict bounds lose a nanosecond.
SELECT a.id, b.id FROM cars a, cars b WHERE b.ts > a.ts AND a.ts > b.ts - INTERVAL '1' MICROSECOND
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id
--> 3 (1) map ts, id
--> 4 (2, 3) inner join b.ts - a.ts in [1 ns, 999 ns]
-->     shift 0 s, -999 ns
--> 5 map a.id, b.id
--> = id INT, id0 INT

SELECT c.id FROM cars c CROSS JOIN tolls t
WHERE t.ts - c.ts <= INTERVAL '5' SECOND AND c.ts - INTERVAL '1' SECOND <= t.ts + INTERVAL '1' SECOND
  AND t.ts <= c.ts + INTERVAL '1' MINUTE
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id
--> 3 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 map ts
--> 6 (2, 5) inner join t.ts - c.ts in [-2 s, 5 s]
-->     shift 0 s, -5 s
--> 7 map c.id
--> = id INT

SELECT c.id FROM cars c JOIN tolls t ON ABS(t.ts - c.ts) <= INTERVAL '1' SECOND
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id
--> 3 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 map ts
--> 6 (2, 5) inner join t.ts - c.ts in [-1 s, 1 s]
-->     shift 0 s, -1 s
--> 7 map c.id
--> = id INT

SELECT * FROM tolls a JOIN tolls b USING (id, ts)
--> 0 scan tolls (ts, id, paid, issued): File("tolls.jsonl"), JsonLines, Fail
--> 1 watermark less 0 s
--> 2 map ts, id, paid, issued
--> 3 (1) map ts, id, paid, issued
--> 4 (2, 3) inner join b.ts - a.ts in [0 s, 0 s]
-->     keys a.id = b.id
-->     shift 0 s, 0 s
--> 5 map a.id, a.ts, a.paid, a.issued, b.paid, b.issued
--> = id INT, ts TIMESTAMP, paid DECIMAL(6, 2), issued TIMESTAMP, paid0 DECIMAL(6, 2), issued0 TIMESTAMP

SELECT id, a.id AS own FROM tolls a FULL JOIN tolls b USING (id, ts)
--> 0 scan tolls (ts, id): File("tolls.jsonl"), JsonLines, Fail
--> 1 watermark less 0 s
--> 2 map ts, id
--> 3 (1) map ts, id
--> 4 (2, 3) full join b.ts - a.ts in [0 s, 0 s]
-->     keys a.id = b.id
-->     shift 0 s, 0 s
--> 5 map CASE WHEN a.id IS NOT NULL THEN a.id ELSE b.id END, a.id
--> = id INT, own INT

-- What can fail stays at the join, where it meets only the rows that match.
SELECT c.id FROM cars c JOIN tolls t ON c.ts = t.ts AND c.odometer + 1 = t.id
WHERE 100 / c.id > 2 AND c.id + 1 > 2
--> 0 scan cars (ts, id, odometer): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 filter id + 1 > 2
--> 3 map ts, id, odometer
--> 4 scan tolls (ts, id): File("tolls.jsonl"), JsonLines, Fail
--> 5 watermark less 0 s
--> 6 map ts, id
--> 7 (3, 6) inner join t.ts - c.ts in [0 s, 0 s]
-->     if c.odometer + 1 = t.id, 100 / c.id > 2
-->     shift 0 s, 0 s
--> 8 map c.id
--> = id INT

-- Keys are brought to one scale and storage.
CREATE VIEW wide AS SELECT ts, CAST(plate AS DECIMAL(30, 0)) AS n, id, speed FROM cars;
SELECT t.id FROM wide w JOIN tolls t ON w.ts = t.ts AND w.n = t.id AND t.paid = w.speed
  AND w.id + 1 = t.id
--> 0 scan cars (ts, id, speed, plate): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, CAST(CAST(plate AS DECIMAL(30, 0)) AS DECIMAL(38, 0)), CAST(speed AS DECIMAL(6, 2)), id + 1
--> 3 scan tolls (ts, id, paid): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 map ts, id, paid, CAST(id AS DECIMAL(38, 0))
--> 6 (2, 5) inner join t.ts - w.ts in [0 s, 0 s]
-->     keys CAST(n AS DECIMAL(38, 0)) = CAST(id AS DECIMAL(38, 0)), CAST(speed AS DECIMAL(6, 2)) = t.paid, id + 1 = t.id
-->     shift 0 s, 0 s
--> 7 map t.id
--> = id INT

-- ON cannot drop a preserved side's rows, and WHERE must see the padded side's NULLs.
SELECT c.id FROM cars c LEFT JOIN tolls t
  ON c.id = t.id AND t.ts BETWEEN c.ts AND c.ts + INTERVAL '1' MINUTE AND c.towing AND t.paid > 0
WHERE c.lane = 1 AND t.id IS NULL
--> 0 scan cars (ts, id, lane, towing): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 filter lane = 1
--> 3 map ts, id, towing
--> 4 scan tolls (ts, id, paid): File("tolls.jsonl"), JsonLines, Fail
--> 5 watermark less 0 s
--> 6 filter paid > 0.00
--> 7 map ts, id
--> 8 (3, 7) left join t.ts - c.ts in [0 s, 1 min]
-->     keys c.id = t.id
-->     if c.towing
-->     shift 0 s, -1 min
--> 9 filter t.id IS NULL
--> 10 map c.id
--> = id INT

SELECT t.id FROM cars c RIGHT OUTER JOIN tolls t ON c.ts = t.ts AND c.towing AND t.paid > 0
WHERE t.id = 1 AND COALESCE(c.id, 0) < 5
--> 0 scan cars (ts, id, towing): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 filter towing
--> 3 map ts, id
--> 4 scan tolls (ts, id, paid): File("tolls.jsonl"), JsonLines, Fail
--> 5 watermark less 0 s
--> 6 filter id = 1
--> 7 map ts, id, paid
--> 8 (3, 7) right join t.ts - c.ts in [0 s, 0 s]
-->     if t.paid > 0.00
-->     shift 0 s, 0 s
--> 9 filter CASE WHEN c.id IS NOT NULL THEN c.id ELSE 0 END < 5
--> 10 map t.id
--> = id INT

SELECT t.id FROM cars c FULL JOIN tolls t ON c.ts = t.ts AND c.towing AND t.paid > 0
WHERE c.id = 1 OR t.id = 1
--> 0 scan cars (ts, id, towing): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id, towing
--> 3 scan tolls (ts, id, paid): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 map ts, id, paid
--> 6 (2, 5) full join t.ts - c.ts in [0 s, 0 s]
-->     if c.towing, t.paid > 0.00
-->     shift 0 s, 0 s
--> 7 filter c.id = 1 OR t.id = 1
--> 8 map t.id
--> = id INT

-- A WHERE that rejects every padded row makes the join inner.
SELECT c.id FROM cars c LEFT JOIN tolls t ON c.id = t.id
WHERE t.ts BETWEEN c.ts AND c.ts + INTERVAL '1' MINUTE AND t.paid > 0
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id
--> 3 scan tolls (ts, id, paid): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 filter paid > 0.00
--> 6 map ts, id
--> 7 (2, 6) inner join t.ts - c.ts in [0 s, 1 min]
-->     keys c.id = t.id
-->     shift 0 s, -1 min
--> 8 map c.id
--> = id INT

-- A constant on the padded side is computed below the join, so that it is padded too.
SELECT t.found FROM cars c LEFT JOIN (SELECT ts, 1 AS found FROM tolls) t ON c.ts = t.ts
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts
--> 3 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 map ts, 1
--> 6 (2, 5) left join t.ts - c.ts in [0 s, 0 s]
-->     shift 0 s, 0 s
--> 7 map t.found
--> = found INT

SELECT c.id FROM cars c, tolls t WHERE c.ts = t.ts AND 1 = 0
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 filter FALSE
--> 3 map ts, id
--> 4 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 5 watermark less 0 s
--> 6 map ts
--> 7 (3, 6) inner join t.ts - c.ts in [0 s, 0 s]
-->     shift 0 s, 0 s
--> 8 map c.id
--> = id INT

-- The watermark is shifted for the time that the reader waits on.
CREATE VIEW pairs AS SELECT c.ts AS seen, t.ts AS charged FROM cars c JOIN tolls t
  ON t.ts BETWEEN c.ts - INTERVAL '1' SECOND AND c.ts + INTERVAL '4' SECOND;
SELECT COUNT(*) AS n FROM TUMBLE(TABLE pairs, DESCRIPTOR(seen), INTERVAL '1' DAY) GROUP BY window_end
UNION ALL
SELECT COUNT(*) FROM TUMBLE(TABLE pairs, DESCRIPTOR(charged), INTERVAL '1' DAY) GROUP BY window_end
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts
--> 3 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 map ts
--> 6 (2, 5) inner join t.ts - c.ts in [-1 s, 4 s]
-->     shift 0 s, -4 s
--> 7 aggregate 1 d of c.ts every 1 d
-->     calls count(*)
--> 8 map n
--> 9 (1) map ts
--> 10 (4) map ts
--> 11 (9, 10) inner join t.ts - c.ts in [-1 s, 4 s]
-->     shift -1 s, 0 s
--> 12 aggregate 1 d of t.ts every 1 d
-->     calls count(*)
--> 13 map COUNT(*)
--> 14 (8, 13) union
--> = n BIGINT

-- Each bound in WHERE finds its join, and may lean on the bounds of another.
SELECT a.id FROM cars a, cars b, tolls t
WHERE b.ts BETWEEN a.ts AND a.ts + INTERVAL '5' SECOND
  AND t.ts >= b.ts AND t.ts <= a.ts + INTERVAL '1' MINUTE
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id
--> 3 (1) map ts
--> 4 (2, 3) inner join b.ts - a.ts in [0 s, 5 s]
-->     shift 0 s, 0 s
--> 5 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 6 watermark less 0 s
--> 7 map ts
--> 8 (4, 7) inner join t.ts - b.ts in [0 s, 1 min]
-->     if t.ts <= a.ts + INTERVAL '1 min'
-->     shift 0 s, -1 min
--> 9 map a.id
--> = id INT

-- The reader waits on a time that only the lower join bounds.
CREATE VIEW trips AS SELECT a.ts AS began FROM cars a
  JOIN cars b ON b.ts BETWEEN a.ts AND a.ts + INTERVAL '5' SECOND
  JOIN tolls t ON t.ts BETWEEN b.ts AND b.ts + INTERVAL '7' SECOND;
SELECT COUNT(*) FROM TUMBLE(TABLE trips, DESCRIPTOR(began), INTERVAL '1' DAY) GROUP BY window_end
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts
--> 3 (1) map ts
--> 4 (2, 3) inner join b.ts - a.ts in [0 s, 5 s]
-->     shift 0 s, 0 s
--> 5 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 6 watermark less 0 s
--> 7 map ts
--> 8 (4, 7) inner join t.ts - b.ts in [0 s, 7 s]
-->     shift -5 s, -12 s
--> 9 aggregate 1 d of a.ts every 1 d
-->     calls count(*)
--> 10 map COUNT(*)
--> = COUNT(*) BIGINT

-- The results of two windows, side by side.
WITH due AS (SELECT window_start, window_end, COUNT(*) AS n
    FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY window_start, window_end),
  got AS (SELECT window_start, window_end, SUM(paid) AS total
    FROM TUMBLE(TABLE tolls, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY window_start, window_end)
SELECT window_start, n, total FROM due JOIN got USING (window_start, window_end)
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 aggregate 1 h of ts every 1 h
-->     calls count(*)
--> 3 shift 1 ns
--> 4 scan tolls (ts, paid): File("tolls.jsonl"), JsonLines, Fail
--> 5 watermark less 0 s
--> 6 aggregate 1 h of ts every 1 h
-->     calls sum(paid)
--> 7 shift 1 ns
--> 8 (3, 7) inner join window_end - window_end in [0 s, 0 s]
-->     keys window_start = window_start
-->     shift 0 s, 0 s
--> 9 map window_start, n, total
--> = window_start TIMESTAMP, n BIGINT, total DECIMAL(38, 2)

SELECT c.id FROM cars c JOIN tolls t ON c.id = t.id
--> error: q.sql:2:30: the join has no time bounds, so it would keep rows for ever
-->   2 | SELECT c.id FROM cars c JOIN tolls t ON c.id = t.id
-->     |                              ^^^^^
-->   help: add to ON or WHERE a condition such as `t.ts BETWEEN c.ts - INTERVAL '1' MINUTE AND c.ts + INTERVAL '1' MINUTE`, or make one side a table by removing its WATERMARK

SELECT c.id FROM cars c JOIN tolls t ON t.ts >= c.ts
--> error: q.sql:2:30: the join has no upper time bound, so it would keep rows for ever
-->   2 | SELECT c.id FROM cars c JOIN tolls t ON t.ts >= c.ts
-->     |                              ^^^^^
-->   help: add to ON or WHERE a condition such as `t.ts <= c.ts + INTERVAL '1' MINUTE`

SELECT c.id FROM cars c LEFT JOIN tolls t ON t.ts < c.ts
--> error: q.sql:2:35: the join has no lower time bound, so it would keep rows for ever
-->   2 | SELECT c.id FROM cars c LEFT JOIN tolls t ON t.ts < c.ts
-->     |                                   ^^^^^
-->   help: add to ON a condition such as `t.ts >= c.ts - INTERVAL '1' MINUTE`

SELECT c.id FROM cars c JOIN tolls t ON t.issued BETWEEN c.ts AND c.ts + INTERVAL '1' SECOND
--> error: q.sql:2:30: the join has no time bounds, so it would keep rows for ever
-->   2 | SELECT c.id FROM cars c JOIN tolls t ON t.issued BETWEEN c.ts AND c.ts + INTERVAL '1' SECOND
-->     |                              ^^^^^
-->   help: add to ON or WHERE a condition such as `t.ts BETWEEN c.ts - INTERVAL '1' MINUTE AND c.ts + INTERVAL '1' MINUTE`, or make one side a table by removing its WATERMARK

SELECT c.id FROM cars c JOIN tolls t ON t.ts BETWEEN c.ts + INTERVAL '1' SECOND AND c.ts
--> error: q.sql:2:30: no pair of rows is within the join's time bounds
-->   2 | SELECT c.id FROM cars c JOIN tolls t ON t.ts BETWEEN c.ts + INTERVAL '1' SECOND AND c.ts
-->     |                              ^^^^^
-->   help: t.ts - c.ts must be at least 1 s and at most 0 s; are the bounds swapped?

SELECT c.id FROM cars c JOIN lanes l ON c.lane = l.lane
--> 0 scan cars (id, lane): File("cars.csv"), Csv, Fail
--> 1 map id, lane
--> 2 scan lanes (lane): File("lanes.csv"), Csv, Fail
--> 3 map lane
--> 4 (1, 3) inner join to input 1
-->     keys c.lane = l.lane
--> 5 map c.id
--> = id INT

CREATE VIEW v AS SELECT t.ts FROM cars c LEFT JOIN tolls t ON c.ts = t.ts;
SELECT * FROM TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' DAY)
--> error: q.sql:3:42: `ts` is not an event time
-->   3 | SELECT * FROM TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' DAY)
-->     |                                          ^^
-->   help: an outer join can make it NULL: use the time of a side that is never padded

SELECT id FROM cars c JOIN tolls t ON c.ts = t.ts
--> error: q.sql:2:8: the column `id` is ambiguous
-->   2 | SELECT id FROM cars c JOIN tolls t ON c.ts = t.ts
-->     |        ^^
-->   help: write `c.id` or `t.id`

SELECT c.paid FROM cars c JOIN tolls t ON c.ts = t.ts
--> error: q.sql:2:10: unknown column `paid`
-->   2 | SELECT c.paid FROM cars c JOIN tolls t ON c.ts = t.ts
-->     |          ^^^^
-->   help: did you mean `t.paid`?

SELECT 1 FROM cars JOIN cars ON TRUE
--> error: q.sql:2:25: both sides of the join are called `cars`
-->   2 | SELECT 1 FROM cars JOIN cars ON TRUE
-->     |                         ^^^^
-->   help: give each an alias, as in `cars a JOIN cars b`

SELECT 1 FROM cars NATURAL JOIN tolls
--> error: q.sql:2:33: a NATURAL or aliased join is not supported
-->   2 | SELECT 1 FROM cars NATURAL JOIN tolls
-->     |                                 ^^^^^
-->   help: write its conditions after ON

SELECT 1 FROM cars c LEFT SEMI JOIN tolls t ON c.ts = t.ts
--> error: q.sql:2:37: this kind of join is not supported
-->   2 | SELECT 1 FROM cars c LEFT SEMI JOIN tolls t ON c.ts = t.ts
-->     |                                     ^^^^^
-->   help: use an inner, LEFT, RIGHT, FULL or ASOF JOIN, or EXISTS

SELECT 1 FROM cars c ASOF JOIN tolls t ON c.ts >= t.ts
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts
--> 3 order as time passes by c.ts nulls first
--> 4 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 5 watermark less 0 s
--> 6 map ts
--> 7 order as time passes by t.ts nulls first
--> 8 (3, 7) inner asof join c.ts >= t.ts + 0 s
--> 9 map 1
--> = 1 INT

SELECT 1 FROM cars c JOIN tolls FOR SYSTEM_TIME AS OF c.ts AS t ON c.id = t.id
--> error: q.sql:2:33: FOR SYSTEM_TIME AS OF is not supported
-->   2 | SELECT 1 FROM cars c JOIN tolls FOR SYSTEM_TIME AS OF c.ts AS t ON c.id = t.id
-->     |                                 ^^^
-->   help: use JOIN for a table, or ASOF JOIN for its versions

SELECT 1 FROM cars c ASOF LEFT JOIN tolls t ON c.ts >= t.ts
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts
--> 3 order as time passes by c.ts nulls first
--> 4 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 5 watermark less 0 s
--> 6 map ts
--> 7 order as time passes by t.ts nulls first
--> 8 (3, 7) left asof join c.ts >= t.ts + 0 s
--> 9 map 1
--> = 1 INT

-- A bound that holds only on one side of an OR is none.
SELECT c.id FROM cars c JOIN tolls t ON c.ts = t.ts OR c.id = t.id
--> error: q.sql:3:30: the join has no time bounds, so it would keep rows for ever
-->   3 | SELECT c.id FROM cars c JOIN tolls t ON c.ts = t.ts OR c.id = t.id
-->     |                              ^^^^^
-->   help: add to ON or WHERE a condition such as `t.ts BETWEEN c.ts - INTERVAL '1' MINUTE AND c.ts + INTERVAL '1' MINUTE`, or make one side a table by removing its WATERMARK

-- The bound in WHERE does not limit what the outer join must keep.
SELECT c.id FROM cars c LEFT JOIN tolls t ON c.id = t.id WHERE t.ts = c.ts OR t.ts IS NULL
--> error: q.sql:3:35: the join has no time bounds, so it would keep rows for ever
-->   3 | SELECT c.id FROM cars c LEFT JOIN tolls t ON c.id = t.id WHERE t.ts = c.ts OR t.ts IS NULL
-->     |                                   ^^^^^
-->   help: add to ON a condition such as `t.ts BETWEEN c.ts - INTERVAL '1' MINUTE AND c.ts + INTERVAL '1' MINUTE`, or make one side a table by removing its WATERMARK

-- What can fail stays above an outer join too, and at the last join of several.
SELECT c.id FROM cars c LEFT JOIN tolls t ON c.ts = t.ts AND 1 / t.id = 1
WHERE CAST(c.plate AS INT) > 0
--> 0 scan cars (ts, id, plate): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id, plate
--> 3 scan tolls (ts, id): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 map ts, id
--> 6 (2, 5) left join t.ts - c.ts in [0 s, 0 s]
-->     if 1 / t.id = 1
-->     shift 0 s, 0 s
--> 7 filter CAST(c.plate AS INT) > 0
--> 8 map c.id
--> = id INT

SELECT a.id FROM cars a JOIN cars b ON a.ts = b.ts JOIN tolls t ON t.ts = a.ts
WHERE a.odometer * b.odometer > 0 AND a.id < b.id
--> 0 scan cars (ts, id, odometer): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id, odometer
--> 3 (1) map ts, id, odometer
--> 4 (2, 3) inner join b.ts - a.ts in [0 s, 0 s]
-->     if a.id < b.id
-->     shift 0 s, 0 s
--> 5 map a.ts, a.id, a.odometer, b.odometer
--> 6 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 7 watermark less 0 s
--> 8 map ts
--> 9 (5, 8) inner join t.ts - a.ts in [0 s, 0 s]
-->     if a.odometer * b.odometer > 0
-->     shift 0 s, 0 s
--> 10 map a.id
--> = id INT

-- Nor does it get below a join by way of a view's column and a union.
CREATE VIEW v AS SELECT 100 / c.id AS q FROM cars c JOIN tolls t ON c.ts = t.ts;
SELECT q FROM (SELECT q FROM v UNION ALL SELECT lane FROM lanes) WHERE q > 2
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id
--> 3 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 map ts
--> 6 (2, 5) inner join t.ts - c.ts in [0 s, 0 s]
-->     if 100 / c.id > 2
-->     shift 0 s, 0 s
--> 7 map 100 / c.id
--> 8 scan lanes (lane): File("lanes.csv"), Csv, Fail
--> 9 filter lane > 2
--> 10 map CAST(lane AS BIGINT)
--> 11 (7, 10) union
--> = q BIGINT

-- Windowed results need their ends bounded, which the refusal says.
CREATE VIEW w AS SELECT window_start, window_end, COUNT(*) AS n
FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY window_start, window_end;
SELECT a.n FROM w a JOIN w b ON a.window_start = b.window_start
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 aggregate 1 h of ts every 1 h
-->     calls count(*)
--> 3 shift -3599999999999 ns
--> 4 map window_start, n
--> 5 (1) aggregate 1 h of ts every 1 h
--> 6 shift -3599999999999 ns
--> 7 map window_start
--> 8 (4, 7) inner join b.window_start - a.window_start in [0 s, 0 s]
-->     shift 0 s, 0 s
--> 9 map a.n
--> = n BIGINT

CREATE VIEW w AS SELECT window_end, COUNT(*) AS n
FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY window_start, window_end;
SELECT b.n - a.n AS growth FROM w a JOIN w b ON b.window_end = a.window_end + INTERVAL '1' HOUR
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 aggregate 1 h of ts every 1 h
-->     calls count(*)
--> 3 shift 1 ns
--> 4 map window_end, n
--> 5 (1) aggregate 1 h of ts every 1 h
-->     calls count(*)
--> 6 shift 1 ns
--> 7 map window_end, n
--> 8 (4, 7) inner join b.window_end - a.window_end in [1 h, 1 h]
-->     shift 0 s, -1 h
--> 9 map b.n - a.n
--> = growth BIGINT

SELECT 1 FROM cars c ASOF JOIN tolls t ON c.id = t.id
--> error: q.sql:2:32: the ASOF join compares no two times
-->   2 | SELECT 1 FROM cars c ASOF JOIN tolls t ON c.id = t.id
-->     |                                ^^^^^
-->   help: write `a.ts >= b.ts`, of two TIMESTAMP columns or of two exact ones of one scale; compute anything else in a view first

SELECT 1 FROM cars c ASOF JOIN tolls t ON c.ts >= t.ts AND c.ts < t.ts + INTERVAL '1' HOUR
--> error: q.sql:2:32: an ASOF join takes only equalities and one comparison of times
-->   2 | SELECT 1 FROM cars c ASOF JOIN tolls t ON c.ts >= t.ts AND c.ts < t.ts + INTERVAL '1' HOUR
-->     |                                ^^^^^
-->   help: move other conditions to WHERE, or to keep every left row, to a CASE in SELECT

SELECT 1 FROM cars c ASOF RIGHT JOIN tolls t ON c.ts >= t.ts
--> error: q.sql:2:38: a RIGHT or FULL ASOF join is not supported
-->   2 | SELECT 1 FROM cars c ASOF RIGHT JOIN tolls t ON c.ts >= t.ts
-->     |                                      ^^^^^
-->   help: swap the tables, and use ASOF LEFT JOIN

CREATE VIEW v AS SELECT t.ts FROM cars c ASOF JOIN tolls t USING (id, ts);
SELECT * FROM TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' DAY)
--> error: q.sql:3:42: `ts` is not an event time
-->   3 | SELECT * FROM TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' DAY)
-->     |                                          ^^
-->   help: the right side of an ASOF join can be any age: use the left's time

CREATE TABLE nested (pos ROW<lat DOUBLE, lon DOUBLE>, id INT) WITH ('path' = 'n.jsonl');
SELECT pos.lat, n.pos.lon FROM nested n JOIN lanes ON lane = id
--> 0 scan nested (pos.lat, pos.lon, id): File("n.jsonl"), JsonLines, Fail
--> 1 map pos.lat, pos.lon, id
--> 2 scan lanes (lane): File("lanes.csv"), Csv, Fail
--> 3 map lane
--> 4 (1, 3) inner join to input 1
-->     keys n.id = lanes.lane
--> 5 map n.pos.lat, n.pos.lon
--> = lat DOUBLE, lon DOUBLE
