-- On a file, neither of these waits on time, so late rows stay.
SELECT DISTINCT ts, id FROM cars ORDER BY ts
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 totals
-->     keys ts, id
--> 2 order at the end by ts, id
--> = ts TIMESTAMP, id INT

CREATE TABLE live (ts TIMESTAMP, id INT, WATERMARK FOR ts AS ts) WITH ('path' = 'live.csv', 'follow' = 'true');
SELECT DISTINCT ts, id FROM live ORDER BY ts LIMIT 5
--> 0 scan live (ts, id): File("live.csv"), Csv, Fail
--> 1 watermark less 0 s
--> 2 aggregate 1 ns of ts every 1 ns
-->     keys id
--> 3 order as time passes by window_start, window_end, id
-->     only Keep { group_keys: 0, rows: 5, peer_keys: None }
--> 4 limit 5 after 0
--> 5 map window_start, id
--> = ts TIMESTAMP, id INT

-- Groups come in no one order, so LIMIT sorts them.
SELECT lane FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_end, lane LIMIT 3
--> 0 scan cars (ts, lane): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 aggregate 1 min of ts every 1 min
-->     keys lane
--> 3 shift 1 ns
--> 4 order as time passes by window_end, window_start, lane
-->     only Keep { group_keys: 0, rows: 3, peer_keys: None }
--> 5 limit 3 after 0
--> 6 map lane
--> = lane TINYINT

SELECT id FROM cars ORDER BY speed DESC NULLS FIRST, 1 OFFSET 10 ROWS FETCH FIRST 5 ROWS ONLY
--> 0 scan cars (id, speed): File("cars.csv"), Csv, Fail
--> 1 map id, speed
--> 2 order at the end by speed desc nulls first, id
-->     only Keep { group_keys: 0, rows: 15, peer_keys: None }
--> 3 limit 5 after 10
--> 4 map id
--> = id INT

-- LIMIT ends a stream.
CREATE TABLE live (ts TIMESTAMP, id INT, WATERMARK FOR ts AS ts) WITH ('path' = 'live.csv', 'follow' = 'true');
SELECT COUNT(*) FROM (SELECT id FROM live LIMIT 100)
--> 0 scan live (): File("live.csv"), Csv, Fail
--> 1 limit 100 after 0
--> 2 totals
-->     calls count(*)
--> = COUNT(*) BIGINT

CREATE TABLE live (ts TIMESTAMP, id INT, WATERMARK FOR ts AS ts) WITH ('path' = 'live.csv', 'follow' = 'true');
SELECT id, COUNT(*) FROM live GROUP BY id
--> error: q.sql:3:31: with no window, the groups would wait for the end of `live`, which is followed
-->   3 | SELECT id, COUNT(*) FROM live GROUP BY id
-->     |                               ^^^^^
-->   help: select FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' MINUTE), and GROUP BY window_start, window_end; to read it once, remove 'follow'

CREATE TABLE live (ts TIMESTAMP, id INT, WATERMARK FOR ts AS ts) WITH ('path' = 'live.csv', 'follow' = 'true');
SELECT id FROM live ORDER BY id
--> error: q.sql:3:21: ORDER BY would wait for the end of `live`, which is followed
-->   3 | SELECT id FROM live ORDER BY id
-->     |                     ^^^^^
-->   help: order by an event time first, or rank the rows of each window; to read it once, remove 'follow'

CREATE TABLE piped (ts TIMESTAMP, id INT, WATERMARK FOR ts AS ts) WITH ('path' = '-');
SELECT DISTINCT id FROM piped
--> error: q.sql:3:1: with no window, the groups would wait for the end of `piped`, which is a stream
-->   3 | SELECT DISTINCT id FROM piped
-->     | ^^^^^^
-->   help: select FROM TUMBLE(TABLE t, DESCRIPTOR(time), INTERVAL '1' MINUTE), and GROUP BY window_start, window_end; if it does end, remove its WATERMARK

SELECT DISTINCT id FROM cars ORDER BY lane
--> error: q.sql:2:30: with DISTINCT, ORDER BY takes only what is selected
-->   2 | SELECT DISTINCT id FROM cars ORDER BY lane
-->     |                              ^^^^^
-->   help: select this key too

SELECT id FROM cars LIMIT -1
--> error: q.sql:2:28: expected a number of rows
-->   2 | SELECT id FROM cars LIMIT -1
-->     |                            ^
-->   help: write a whole number that is not negative

SELECT * FROM TUMBLE((SELECT ts FROM cars ORDER BY id), DESCRIPTOR(ts), INTERVAL '1' DAY)
--> error: q.sql:2:68: `ts` is not an event time
-->   2 | SELECT * FROM TUMBLE((SELECT ts FROM cars ORDER BY id), DESCRIPTOR(ts), INTERVAL '1' DAY)
-->     |                                                                    ^^
-->   help: an ORDER BY that does not start with an event time gives its rows only when its input ends

SELECT * EXCLUDE (opened, total) FROM lanes
--> 0 scan lanes (lane): File("lanes.csv"), Csv, Fail
--> 1 map lane
--> = lane INT
