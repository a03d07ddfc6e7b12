-- The second OVER takes the first one's order.
SELECT LAG(speed, 2, 0) OVER w, ROW_NUMBER() OVER w, DENSE_RANK() OVER w FROM cars
WINDOW w AS (PARTITION BY lane ORDER BY ts)
--> 0 scan cars (ts, lane, speed): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, lane, speed
--> 3 order as time passes by ts
--> 4 over Rows Some(-2)..=Some(-2), by time
-->     order ts
-->     keys lane
-->     calls last_value(speed), count(*)
--> 5 over Rows None..=Some(0), by time, numbering peers
-->     order ts
-->     keys lane
-->     calls count(*)
--> 6 map CASE WHEN LAG = 0 THEN 0.0 ELSE LAG END, ROW_NUMBER, DENSE_RANK
--> = LAG(speed, 2, 0) OVER w DECIMAL(5, 1), ROW_NUMBER() OVER w BIGINT, DENSE_RANK() OVER w BIGINT

SELECT SUM(speed) OVER (ORDER BY ts RANGE BETWEEN INTERVAL '1' MINUTE PRECEDING AND INTERVAL '5' SECOND FOLLOWING) FROM cars
--> 0 scan cars (ts, speed): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, speed
--> 3 order as time passes by ts
--> 4 over Range Some(-60000000000)..=Some(5000000000), by time
-->     order ts
-->     calls sum(speed)
--> 5 map SUM
--> = SUM(speed) OVER (ORDER BY ts RANGE BETWEEN INTERVAL '1' MINUTE PRECEDING AND INTERVAL '5' SECOND FOLLOWING) DECIMAL(38, 1)

-- Top-N: the sort keeps only the rows that might rank, and gives a window as the watermark reaches its end.
SELECT lane, COUNT(*) AS n FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_end, lane
QUALIFY RANK() OVER (PARTITION BY window_end ORDER BY n DESC) <= 3
--> 0 scan cars (ts, lane): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 aggregate 1 min of ts every 1 min
-->     keys lane
-->     calls count(*)
--> 3 shift 1 ns
--> 4 order as time passes by window_end, n desc, window_start, lane
-->     only Keep { group_keys: 1, rows: 3, peer_keys: Some(2) }
--> 5 over Peers None..=Some(-1)
-->     order n desc
-->     keys window_end
-->     calls count(*)
--> 6 filter RANK + 1 <= 3
--> 7 map lane, n
--> = lane TINYINT, n BIGINT

-- Any other order waits for the end, and so drops no late row. A filter on the partition goes first.
SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY lane ORDER BY ts DESC) AS n FROM cars) WHERE n = 1 AND lane > 1
--> 0 scan cars (ts, id, lane): File("cars.csv"), Csv, Fail
--> 1 filter lane > 1
--> 2 map ts, id, lane
--> 3 order at the end by lane, ts desc
-->     only Keep { group_keys: 1, rows: 1, peer_keys: None }
--> 4 over Rows None..=Some(0)
-->     order ts desc
-->     keys lane
-->     calls count(*)
--> 5 filter ROW_NUMBER = 1
--> 6 map id
--> = id INT

-- Ties between the branches of a union break by branch, and then by line.
SELECT LAG(id) OVER (ORDER BY ts) FROM (SELECT ts, id FROM cars UNION ALL SELECT ts, id FROM tolls)
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 scan tolls (ts, id): File("tolls.jsonl"), JsonLines, Fail
--> 3 watermark less 0 s
--> 4 (1) map ts, id, 0, #line
--> 5 (3) map ts, id, 1, #line
--> 6 (4, 5) union
--> 7 order as time passes by ts, #branch, #line
--> 8 over Rows Some(-1)..=Some(-1), by time
-->     order ts
-->     calls last_value(id)
--> 9 map LAG
--> = LAG(id) OVER (ORDER BY ts) INT

CREATE TABLE live (ts TIMESTAMP, id INT, WATERMARK FOR ts AS ts) WITH ('path' = 'live.csv', 'follow' = 'true');
SELECT SUM(id) OVER (PARTITION BY id) FROM live
--> error: q.sql:3:8: this OVER would wait for the end of `live`, which is followed
-->   3 | SELECT SUM(id) OVER (PARTITION BY id) FROM live
-->     |        ^^^
-->   help: PARTITION BY window_end, or ORDER BY an event time and bound the frame; to read it once, remove 'follow'

CREATE TABLE live (ts TIMESTAMP, id INT, WATERMARK FOR ts AS ts) WITH ('path' = 'live.csv', 'follow' = 'true');
SELECT SUM(id) OVER (ORDER BY ts ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM live
--> error: q.sql:3:8: this OVER would wait for the end of `live`, which is followed
-->   3 | SELECT SUM(id) OVER (ORDER BY ts ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM live
-->     |        ^^^
-->   help: PARTITION BY window_end, or ORDER BY an event time and bound the frame; to read it once, remove 'follow'

SELECT id FROM cars WHERE LAG(id) OVER (ORDER BY ts) > 1
--> error: q.sql:2:27: LAG(…) OVER cannot be used in WHERE
-->   2 | SELECT id FROM cars WHERE LAG(id) OVER (ORDER BY ts) > 1
-->     |                           ^^^
-->   help: select it in a subquery, or filter on it with QUALIFY

SELECT lane, RANK() OVER (ORDER BY lane) AS r FROM cars GROUP BY lane HAVING r = 1
--> error: q.sql:2:78: HAVING comes before OVER is computed
-->   2 | SELECT lane, RANK() OVER (ORDER BY lane) AS r FROM cars GROUP BY lane HAVING r = 1
-->     |                                                                              ^^^^^
-->   help: move this condition to QUALIFY

SELECT SUM(LAG(id) OVER (ORDER BY ts)) FROM cars
--> error: q.sql:2:12: LAG(…) OVER cannot be used in another aggregate
-->   2 | SELECT SUM(LAG(id) OVER (ORDER BY ts)) FROM cars
-->     |            ^^^
-->   help: select it in a subquery, or filter on it with QUALIFY

SELECT lane, LAG(id) OVER (ORDER BY lane) FROM cars GROUP BY lane
--> error: q.sql:2:53: `id` is neither grouped by nor aggregated
-->   2 | SELECT lane, LAG(id) OVER (ORDER BY lane) FROM cars GROUP BY lane
-->     |                                                     ^^^^^
-->   help: add it to GROUP BY, or write a call such as MAX(id)

SELECT LAG(id) FROM cars
--> error: q.sql:2:8: LAG needs OVER
-->   2 | SELECT LAG(id) FROM cars
-->     |        ^^^
-->   help: write LAG(…) OVER (PARTITION BY key ORDER BY time)

SELECT LAG(id, lane) OVER (ORDER BY ts) FROM cars
--> error: q.sql:2:16: the distance must be a constant number of rows
-->   2 | SELECT LAG(id, lane) OVER (ORDER BY ts) FROM cars
-->     |                ^^^^
-->   help: write a whole number of up to 9 digits

SELECT SUM(id) OVER (ORDER BY ts ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM cars
--> error: q.sql:2:8: the frame ends before it starts
-->   2 | SELECT SUM(id) OVER (ORDER BY ts ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM cars
-->     |        ^^^
-->   help: put the earlier bound first

SELECT SUM(id) OVER (ORDER BY plate RANGE 3 PRECEDING) FROM cars
--> error: q.sql:2:43: RANGE with a distance needs ORDER BY one time or exact number
-->   2 | SELECT SUM(id) OVER (ORDER BY plate RANGE 3 PRECEDING) FROM cars
-->     |                                           ^
-->   help: order by that, or use ROWS

SELECT SUM(id) OVER w FROM cars WINDOW w AS (w)
--> error: q.sql:2:46: unknown window `w`
-->   2 | SELECT SUM(id) OVER w FROM cars WINDOW w AS (w)
-->     |                                              ^
-->   help: no window is declared before this

-- No sort follows a LEAD, whose watermark a silent key can hold back.
SELECT LEAD(id) OVER w, LEAD(id, 2) OVER w, SUM(id) OVER w, LAG(id) OVER w FROM cars
WINDOW w AS (PARTITION BY lane ORDER BY ts)
--> 0 scan cars (ts, id, lane): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id, lane
--> 3 order as time passes by ts
--> 4 over Rows Some(-1)..=Some(-1), by time
-->     order ts
-->     keys lane
-->     calls last_value(id)
--> 5 over Peers None..=Some(0), by time
-->     order ts
-->     keys lane
-->     calls sum(id)
--> 6 over Rows Some(1)..=Some(1), by time
-->     order ts
-->     keys lane
-->     calls last_value(id)
--> 7 over Rows Some(2)..=Some(2), by time
-->     order ts
-->     keys lane
-->     calls last_value(id)
--> 8 map LEAD, LEAD, SUM, LAG
--> = LEAD(id) OVER w INT, LEAD(id, 2) OVER w INT, SUM(id) OVER w BIGINT, LAG(id) OVER w INT

-- LAG passes on the order within partitions that LEAD left, which a RANGE cannot do with.
WITH a AS (SELECT ts, lane, LEAD(id) OVER (PARTITION BY lane ORDER BY ts) AS id FROM cars),
b AS (SELECT ts, lane, LAG(id) OVER (PARTITION BY lane ORDER BY ts) AS id FROM a)
SELECT SUM(id) OVER (PARTITION BY lane ORDER BY ts RANGE INTERVAL '1' HOUR PRECEDING) FROM b
--> 0 scan cars (ts, id, lane): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 order as time passes by ts
--> 3 over Rows Some(1)..=Some(1), by time
-->     order ts
-->     keys lane
-->     calls last_value(id)
--> 4 over Rows Some(-1)..=Some(-1), by time
-->     order ts
-->     keys lane
-->     calls last_value(LEAD)
--> 5 map ts, lane, LAG, #line
--> 6 order as time passes by ts, #line
--> 7 over Range Some(-3600000000000)..=Some(0), by time
-->     order ts
-->     keys lane
-->     calls sum(id)
--> 8 map SUM
--> = SUM(id) OVER (PARTITION BY lane ORDER BY ts RANGE INTERVAL '1' HOUR PRECEDING) BIGINT
