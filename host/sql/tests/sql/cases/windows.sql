-- No map that only selects stands before an aggregate, and none that only renames after it.
SELECT window_start, window_end, lane, COUNT(*) AS n, SUM(speed) AS total, AVG(id) AS mean
FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '5' MINUTE)
WHERE speed > 0 GROUP BY window_start, window_end, lane
--> 0 scan cars (ts, id, lane, speed): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 filter speed > 0.0
--> 3 aggregate 5 min of ts every 5 min
-->     keys lane
-->     calls count(*), sum(speed), avg(id)
--> = window_start TIMESTAMP, window_end TIMESTAMP, lane TINYINT, n BIGINT, total DECIMAL(38, 1), mean DOUBLE

SELECT w.window_end, MAX(plate), MIN(mass)
FROM TABLE(HOP(TABLE cars, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '3' SECOND)) AS w
GROUP BY w.window_start, w.window_end
--> 0 scan cars (ts, plate, mass): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 aggregate 3 s of ts every 2 s
-->     calls max(plate), min(mass)
--> 3 map window_end, MAX(plate), MIN(mass)
--> = window_end TIMESTAMP, MAX(plate) VARCHAR, MIN(mass) DOUBLE

SELECT window_start, SUM(CAST(id AS BIGINT)) AS a, COUNT(1) AS b, COUNT(*) AS c
FROM TABLE(HOP(DATA => TABLE cars, TIMECOL => DESCRIPTOR(ts), SIZE => INTERVAL '1' HOUR,
  SLIDE => INTERVAL '1' MINUTE)) GROUP BY window_start
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 aggregate 1 h of ts every 1 min
-->     calls sum(id), count(*)
--> 3 map window_start, a, b, b
--> = window_start TIMESTAMP, a BIGINT, b BIGINT, c BIGINT

-- Computed keys and arguments share one map. HAVING may call what the select list does not.
SELECT id / 10 + 1 AS band, SUM(speed * 2) / COUNT(*) AS mean, COUNT(*) FILTER (WHERE towing) AS t
FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
GROUP BY window_start, window_end, id / 10 HAVING MAX(speed * 2) > 100 AND t > 0
--> 0 scan cars (ts, id, speed, towing): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id / 10, speed * 2, CASE WHEN towing THEN TRUE END
--> 3 aggregate 1 min of ts every 1 min
-->     keys id / 10
-->     calls sum(speed * 2), count(*), count(CASE WHEN towing THEN TRUE END), max(speed * 2)
--> 4 filter MAX(speed * 2) > 100.0, t > 0
--> 5 map id / 10 + 1, CAST(SUM(speed * 2) AS DOUBLE) / CAST(COUNT(*) AS DOUBLE), t
--> = band BIGINT, mean DOUBLE, t BIGINT

-- Keys by position and by alias.
SELECT window_start, lane > 2 AS outer_lane, plate, COUNT(*) AS n
FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY 1, outer_lane, 3, plate
--> 0 scan cars (ts, lane, plate): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, lane > 2, plate
--> 3 aggregate 1 min of ts every 1 min
-->     keys outer_lane, plate
-->     calls count(*)
--> 4 map window_start, outer_lane, plate, n
--> = window_start TIMESTAMP, outer_lane BOOLEAN, plate VARCHAR, n BIGINT

SELECT window_start, lane FROM TUMBLE((SELECT ts, lane FROM cars WHERE towing), DESCRIPTOR(ts),
  INTERVAL '1' MINUTE) GROUP BY window_start, window_end, lane
--> 0 scan cars (ts, lane, towing): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 filter towing
--> 3 aggregate 1 min of ts every 1 min
-->     keys lane
--> 4 map window_start, lane
--> = window_start TIMESTAMP, lane TINYINT

-- The window function may be in a view.
CREATE VIEW w AS SELECT window_start AS since, window_end AS till, issued - ts AS lag
FROM TUMBLE(TABLE tolls, DESCRIPTOR(ts), INTERVAL '1' DAY);
SELECT since, AVG(lag) AS mean FROM w GROUP BY since, till
--> 0 scan tolls (ts, issued): File("tolls.jsonl"), JsonLines, Fail
--> 1 watermark less 0 s
--> 2 map ts, CAST(issued - ts AS BIGINT)
--> 3 aggregate 1 d of ts every 1 d
-->     calls avg(CAST(lag AS BIGINT))
--> 4 map window_start, CAST(AVG(lag) AS INTERVAL)
--> = since TIMESTAMP, mean INTERVAL

-- Calls that nothing reads are not computed.
SELECT n FROM (SELECT SUM(odometer) AS far, COUNT(*) AS n, MAX(id) AS last
  FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start) WHERE last > 3
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 aggregate 1 min of ts every 1 min
-->     calls count(*), max(id)
--> 3 filter last > 3
--> 4 map n
--> = n BIGINT

-- Windows with no GROUP BY wait for nothing.
SELECT * FROM HOP(TABLE tolls, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '2' MINUTE)
WHERE paid > 0 AND issued < window_end
--> 0 scan tolls (ts, id, paid, issued): File("tolls.jsonl"), JsonLines, Fail
--> 1 filter paid > 0.00
--> 2 windows 2 min of ts every 1 min
--> 3 filter issued < window_end
--> 4 map ts, id, paid, issued, window_start, window_end
--> = ts TIMESTAMP, id INT, paid DECIMAL(6, 2), issued TIMESTAMP, window_start TIMESTAMP, window_end TIMESTAMP

-- A row that must see the edges of its windows is repeated for each.
SELECT window_start, window_end, MIN(ts - window_start) AS wait
FROM HOP(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '2' MINUTE)
WHERE towing AND window_start >= '2024-05-13' GROUP BY window_start, window_end
--> 0 scan cars (ts, towing): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 filter towing
--> 3 windows 2 min of ts every 1 min
--> 4 filter window_start >= TIMESTAMP '2024-05-13T00:00:00Z'
--> 5 map window_end - INTERVAL '1 ns', ts - window_start
--> 6 aggregate 1 ns of window_time every 1 ns
-->     calls min(ts - window_start)
--> 7 map window_end - INTERVAL '2 min', window_end, wait
--> = window_start TIMESTAMP, window_end TIMESTAMP, wait INTERVAL

-- Windows over windows.
CREATE VIEW minutes AS SELECT window_start, window_time AS minute_end, COUNT(*) AS n
FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
GROUP BY window_start, window_end, window_time;
SELECT window_start, MAX(n) AS peak
FROM TUMBLE(TABLE minutes, DESCRIPTOR(minute_end), INTERVAL '1' HOUR) GROUP BY window_start
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 aggregate 1 min of ts every 1 min
-->     calls count(*)
--> 3 map window_end - INTERVAL '1 ns', n
--> 4 aggregate 1 h of minute_end every 1 h
-->     calls max(n)
--> 5 map window_start, peak
--> = window_start TIMESTAMP, peak BIGINT

-- A window's groups, grouped again.
SELECT window_start, COUNT(*) AS cars FROM (
  SELECT window_start, window_end, id FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
  GROUP BY window_start, window_end, id)
GROUP BY window_start, window_end
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 aggregate 1 min of ts every 1 min
-->     keys id
--> 3 shift 1 ns
--> 4 aggregate 1 ns of window_end every 1 ns
-->     keys window_start
-->     calls count(*)
--> 5 map window_start, cars
--> = window_start TIMESTAMP, cars BIGINT

SELECT ts, COUNT(*) AS n FROM cars GROUP BY ts
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 totals
-->     keys ts
-->     calls count(*)
--> = ts TIMESTAMP, n BIGINT

SELECT lane, COUNT(*) FROM cars GROUP BY lane
--> 0 scan cars (lane): File("cars.csv"), Csv, Fail
--> 1 totals
-->     keys lane
-->     calls count(*)
--> = lane TINYINT, COUNT(*) BIGINT

SELECT COUNT(*) FROM cars
--> 0 scan cars (): File("cars.csv"), Csv, Fail
--> 1 totals
-->     calls count(*)
--> = COUNT(*) BIGINT

SELECT lane FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY lane
--> 0 scan cars (ts, lane): File("cars.csv"), Csv, Fail
--> 1 windows 1 min of ts every 1 min
--> 2 totals
-->     keys lane
--> = lane TINYINT

SELECT MAX(id) + id FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP BY window_end
--> error: q.sql:2:18: `id` is neither grouped by nor aggregated
-->   2 | SELECT MAX(id) + id FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP BY window_end
-->     |                  ^^
-->   help: add it to GROUP BY, or write a call such as MAX(id)

SELECT id FROM cars WHERE COUNT(*) > 1
--> error: q.sql:2:27: COUNT cannot be used in WHERE
-->   2 | SELECT id FROM cars WHERE COUNT(*) > 1
-->     |                           ^^^^^
-->   help: use it in SELECT or HAVING, if need be those of a subquery

SELECT MAX(COUNT(*)) FROM cars GROUP BY ts
--> error: q.sql:2:12: COUNT cannot be used in another aggregate
-->   2 | SELECT MAX(COUNT(*)) FROM cars GROUP BY ts
-->     |            ^^^^^
-->   help: use it in SELECT or HAVING, if need be those of a subquery

SELECT COUNT(*) AS n FROM cars GROUP BY ts, n
--> error: q.sql:2:45: `n` reads other rows, so it cannot be grouped by
-->   2 | SELECT COUNT(*) AS n FROM cars GROUP BY ts, n
-->     |                                             ^
-->   help: remove it from GROUP BY, or compute it in a subquery

SELECT ts FROM cars GROUP BY 2
--> error: q.sql:2:30: the select list has no column 2
-->   2 | SELECT ts FROM cars GROUP BY 2
-->     |                              ^
-->   help: count from 1 to 1

SELECT SUM(plate) FROM cars GROUP BY ts
--> error: q.sql:2:8: cannot compute SUM(VARCHAR)
-->   2 | SELECT SUM(plate) FROM cars GROUP BY ts
-->     |        ^^^
-->   help: convert a value with CAST(… AS type)

SELECT SUM(*) FROM cars GROUP BY ts
--> error: q.sql:2:8: wrong arguments to SUM
-->   2 | SELECT SUM(*) FROM cars GROUP BY ts
-->     |        ^^^
-->   help: write SUM(x), or SUM(DISTINCT x)

SELECT COUNT(DISTINCT id) FROM cars GROUP BY ts
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 totals
-->     keys ts
-->     calls count(DISTINCT id)
--> 2 map COUNT(DISTINCT id)
--> = COUNT(DISTINCT id) BIGINT

SELECT window_start FROM cars
--> error: q.sql:2:8: unknown column `window_start`
-->   2 | SELECT window_start FROM cars
-->     |        ^^^^^^^^^^^^
-->   help: it comes from a window: select it FROM TUMBLE(…), HOP(…) or SESSION(…)

SELECT COUNT(*) FROM cars GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE)
--> error: q.sql:2:36: TUMBLE outside FROM is not supported
-->   2 | SELECT COUNT(*) FROM cars GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE)
-->     |                                    ^^^^^^
-->   help: select FROM TUMBLE(TABLE t, DESCRIPTOR(time), …), and GROUP BY window_start, window_end

SELECT * FROM TUMBLE(TABLE tolls, DESCRIPTOR(issued), INTERVAL '1' MINUTE)
--> error: q.sql:2:46: `issued` is not an event time
-->   2 | SELECT * FROM TUMBLE(TABLE tolls, DESCRIPTOR(issued), INTERVAL '1' MINUTE)
-->     |                                              ^^^^^^
-->   help: the event time of `tolls` is `ts`

SELECT * FROM TUMBLE(TABLE lanes, DESCRIPTOR(opened), INTERVAL '1' MINUTE)
--> error: q.sql:2:46: `opened` is not an event time
-->   2 | SELECT * FROM TUMBLE(TABLE lanes, DESCRIPTOR(opened), INTERVAL '1' MINUTE)
-->     |                                              ^^^^^^
-->   help: add `WATERMARK FOR opened AS opened` to table `lanes`

CREATE VIEW v AS SELECT ts + INTERVAL '1' HOUR AS ts FROM cars;
SELECT * FROM TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
--> error: q.sql:3:42: `ts` is not an event time
-->   3 | SELECT * FROM TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
-->     |                                          ^^
-->   help: it is computed: use the column of a WATERMARK clause, unchanged

CREATE VIEW v AS SELECT window_start AS ts FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' DAY);
SELECT * FROM TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '7' DAY)
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 windows 1 d of ts every 1 d
--> 2 windows 7 d of window_start every 7 d
--> 3 map window_start, window_start, window_end
--> = ts TIMESTAMP, window_start TIMESTAMP, window_end TIMESTAMP

SELECT * FROM TUMBLE(TABLE cars, ts, INTERVAL '1' MINUTE)
--> error: q.sql:2:34: expected a DESCRIPTOR of one column
-->   2 | SELECT * FROM TUMBLE(TABLE cars, ts, INTERVAL '1' MINUTE)
-->     |                                  ^^
-->   help: write DESCRIPTOR(column)

SELECT * FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), 60)
--> error: q.sql:2:50: the window's size must be a constant INTERVAL
-->   2 | SELECT * FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), 60)
-->     |                                                  ^^
-->   help: write it as INTERVAL '5' MINUTE

SELECT * FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '0' SECOND)
--> error: q.sql:2:50: the window's size is 0 s
-->   2 | SELECT * FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '0' SECOND)
-->     |                                                  ^^^^^^^^^^^^^^^^^^^
-->   help: make it longer than zero

SELECT * FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' DAY, INTERVAL '1' HOUR)
--> error: q.sql:2:15: expected 3 arguments, found 4: a window offset is not supported
-->   2 | SELECT * FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' DAY, INTERVAL '1' HOUR)
-->     |               ^^^^^^
-->   help: write TUMBLE(TABLE t, DESCRIPTOR(time), size)

SELECT * FROM HOP(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
--> error: q.sql:2:15: expected 4 arguments, found 3
-->   2 | SELECT * FROM HOP(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
-->     |               ^^^
-->   help: write HOP(TABLE t, DESCRIPTOR(time), slide, size)

SELECT * FROM HOP(TABLE cars, DESCRIPTOR(ts), INTERVAL '0.001' SECOND, INTERVAL '1' DAY)
--> error: q.sql:2:15: each row would be in more than 100000 windows
-->   2 | SELECT * FROM HOP(TABLE cars, DESCRIPTOR(ts), INTERVAL '0.001' SECOND, INTERVAL '1' DAY)
-->     |               ^^^
-->   help: lengthen the slide, or shorten the size

SELECT * FROM TUMBEL(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
--> error: q.sql:2:15: the table function `TUMBEL` is not supported
-->   2 | SELECT * FROM TUMBEL(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
-->     |               ^^^^^^
-->   help: did you mean `TUMBLE`?

SELECT * FROM SESSION(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
--> 0 scan cars (ts, id, lane, speed, plate, odometer, mass, towing): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id, lane, speed, plate, odometer, mass, towing
--> 3 order as time passes by ts
--> 4 rows of sessions 1 min apart in ts
--> = ts TIMESTAMP, id INT, lane TINYINT, speed DECIMAL(5, 1), plate VARCHAR, odometer BIGINT, mass DOUBLE, towing BOOLEAN, window_start TIMESTAMP, window_end TIMESTAMP

SELECT * FROM SESSION(TABLE cars PARTITION BY id, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
--> 0 scan cars (ts, id, lane, speed, plate, odometer, mass, towing): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id, lane, speed, plate, odometer, mass, towing
--> 3 order as time passes by ts
--> 4 rows of sessions 1 min apart in ts
-->     keys id
--> = ts TIMESTAMP, id INT, lane TINYINT, speed DECIMAL(5, 1), plate VARCHAR, odometer BIGINT, mass DOUBLE, towing BOOLEAN, window_start TIMESTAMP, window_end TIMESTAMP

SELECT lane, COUNT(*) FROM lanes GROUP BY lane
--> 0 scan lanes (lane): File("lanes.csv"), Csv, Fail
--> 1 totals
-->     keys lane
-->     calls count(*)
--> = lane INT, COUNT(*) BIGINT

-- Grouped by its own keys, a session holds only totals.
SELECT lane, COUNT(*) FROM SESSION(TABLE cars PARTITION BY lane, id, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
WHERE lane > 1 GROUP BY window_start, window_end, id, lane
--> 0 scan cars (ts, id, lane): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 filter lane > 1
--> 3 map ts, id, lane
--> 4 order as time passes by ts
--> 5 aggregate of sessions 1 min apart in ts
-->     keys id, lane
-->     calls count(*)
--> 6 map lane, COUNT(*)
--> = lane TINYINT, COUNT(*) BIGINT

SELECT window_start, COUNT(*) FROM SESSION((SELECT * FROM cars) PARTITION BY (lane), DESCRIPTOR(ts), INTERVAL '1' MINUTE)
WHERE towing GROUP BY window_start, window_end
--> 0 scan cars (ts, lane, towing): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, lane, towing
--> 3 order as time passes by ts
--> 4 rows of sessions 1 min apart in ts
-->     keys lane
--> 5 filter towing
--> 6 map window_end - INTERVAL '1 ns', window_start
--> 7 aggregate 1 ns of window_time every 1 ns
-->     keys window_start
-->     calls count(*)
--> 8 map window_start, COUNT(*)
--> = window_start TIMESTAMP, COUNT(*) BIGINT

SELECT * FROM TUMBLE(TABLE cars PARTITION BY lane, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
--> error: q.sql:2:28: only SESSION, CHANGES, FUSE and LATEST take PARTITION BY
-->   2 | SELECT * FROM TUMBLE(TABLE cars PARTITION BY lane, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
-->     |                            ^^^^^^^^^^^^^^^^^^^^^^
-->   help: remove it; GROUP BY gives the keys of other windows

CREATE TABLE local (ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH ('path' = 'l.csv', 'timezone' = 'Asia/Tokyo');
SELECT COUNT(*) FROM TUMBLE((SELECT ts FROM local UNION ALL SELECT ts FROM cars), DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP BY window_end
--> error: q.sql:3:22: these windows are whole days, but their tables' time zones differ
-->   3 | SELECT COUNT(*) FROM TUMBLE((SELECT ts FROM local UNION ALL SELECT ts FROM cars), DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP
-->     |                      ^^^^^^
-->   help: give the tables one 'timezone', or put the windows over each

SELECT PERCENTILE_CONT(95) WITHIN GROUP (ORDER BY speed) FROM cars
--> error: q.sql:2:24: a percentile must be a constant from 0 to 1
-->   2 | SELECT PERCENTILE_CONT(95) WITHIN GROUP (ORDER BY speed) FROM cars
-->     |                        ^^
-->   help: write the 95th as 0.95

SELECT STDDEV(plate) FROM cars
--> error: q.sql:2:8: cannot compute STDDEV(VARCHAR)
-->   2 | SELECT STDDEV(plate) FROM cars
-->     |        ^^^^^^
-->   help: convert a value with CAST(… AS type)
