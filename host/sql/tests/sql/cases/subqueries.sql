SELECT id FROM cars WHERE speed > (SELECT AVG(speed) FROM cars)
--> 0 scan cars (id, speed): File("cars.csv"), Csv, Fail
--> 1 map id, speed
--> 2 (0) totals
-->     calls avg(speed)
--> 3 (1, 2) inner join to input 1
-->     if CAST(cars.speed AS DOUBLE) > AVG(speed)
--> 4 map cars.id
--> = id INT

-- NOT IN must also ask whether a NULL might have been equal.
SELECT id FROM cars WHERE lane NOT IN (SELECT lane FROM lanes)
--> 0 scan cars (id, lane): File("cars.csv"), Csv, Fail
--> 1 map id, lane
--> 2 scan lanes (lane): File("lanes.csv"), Csv, Fail
--> 3 totals
-->     keys lane
--> 4 (1, 3) marking join to input 1
-->     keys cars.lane = lane
--> 5 (2) map lane IS NULL
--> 6 totals
-->     keys lane
--> 7 (4, 6) marking join to input 1
-->     if lane OR cars.lane IS NULL
--> 8 filter NOT CASE WHEN #matched THEN TRUE WHEN #matched THEN NULL ELSE FALSE END
--> 9 map cars.id
--> = id INT

SELECT id FROM cars c WHERE NOT EXISTS (SELECT 1 FROM tolls t WHERE t.id = c.id AND t.ts BETWEEN c.ts AND c.ts + INTERVAL '1' MINUTE)
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id
--> 3 scan tolls (ts, id): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 map id, ts
--> 6 (2, 5) marking join ts - c.ts in [0 s, 1 min]
-->     keys c.id = id
-->     shift 0 s, -1 min
--> 7 filter NOT #matched
--> 8 map c.id
--> = id INT

SELECT (SELECT COUNT(*) FROM cars c WHERE c.lane = l.lane) FROM lanes l
--> 0 scan lanes (lane): File("lanes.csv"), Csv, Fail
--> 1 map lane
--> 2 scan cars (lane): File("cars.csv"), Csv, Fail
--> 3 totals
-->     keys lane
-->     calls count(*)
--> 4 (1, 3) left join to input 1
-->     keys l.lane = lane
--> 5 map CASE WHEN lane IS NULL THEN 0 ELSE COUNT(*) END
--> = (SELECT COUNT(*) FROM cars c WHERE c.lane = l.lane) BIGINT

SELECT COUNT_IF(lane IN (SELECT lane FROM lanes)) > (SELECT MAX(lane) FROM lanes) AS many FROM cars
--> 0 scan cars (lane): File("cars.csv"), Csv, Fail
--> 1 map lane
--> 2 scan lanes (lane): File("lanes.csv"), Csv, Fail
--> 3 totals
-->     keys lane
--> 4 (1, 3) marking join to input 1
-->     keys cars.lane = lane
--> 5 (2) map lane IS NULL
--> 6 totals
-->     keys lane
--> 7 (4, 6) marking join to input 1
-->     if lane OR cars.lane IS NULL
--> 8 map CASE WHEN CASE WHEN #matched THEN TRUE WHEN #matched THEN NULL ELSE FALSE END THEN TRUE END
--> 9 totals
-->     calls count(CASE WHEN CASE WHEN #subquery THEN TRUE WHEN #subquery THEN NULL ELSE FALSE END THEN TRUE END)
--> 10 (2) totals
-->     calls max(lane)
--> 11 (9, 10) left join to input 1
--> 12 map COUNT_IF(lane IN (SELECT lane FROM lanes)) > MAX(lane)
--> = many BOOLEAN

SELECT (SELECT id, lane FROM cars) FROM tolls
--> error: q.sql:2:9: the subquery gives 2 columns
-->   2 | SELECT (SELECT id, lane FROM cars) FROM tolls
-->     |         ^^^^^^
-->   help: select one

SELECT (SELECT MAX(id) FROM cars c WHERE c.id < t.id) FROM tolls t
--> error: q.sql:2:9: this kind of subquery that reads the row around it is not supported
-->   2 | SELECT (SELECT MAX(id) FROM cars c WHERE c.id < t.id) FROM tolls t
-->     |         ^^^^^^
-->   help: it may aggregate if matched by equalities; otherwise write a join

SELECT c.id FROM cars c JOIN lanes l ON l.lane = (SELECT 1 FROM tolls)
--> error: q.sql:2:51: a subquery cannot be used in ON
-->   2 | SELECT c.id FROM cars c JOIN lanes l ON l.lane = (SELECT 1 FROM tolls)
-->     |                                                   ^^^^^^
-->   help: use it in WHERE, SELECT or HAVING, if need be those of a view

CREATE TABLE live (ts TIMESTAMP, id INT, WATERMARK FOR ts AS ts) WITH ('path' = 'live.csv', 'follow' = 'true');
SELECT id FROM cars WHERE id IN (SELECT id FROM live)
--> error: q.sql:3:34: the subquery would wait for the end of `live`, which is followed
-->   3 | SELECT id FROM cars WHERE id IN (SELECT id FROM live)
-->     |                                  ^^^^^^
-->   help: bound its event time by that of the outer row, above and below; to read it once, remove 'follow'

-- With one time bound it is no interval join. Only each key's latest time matters.
SELECT id FROM cars c WHERE NOT EXISTS (SELECT 1 FROM cars d WHERE d.ts > c.ts AND d.id = c.id)
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 map ts, id
--> 2 (0) totals
-->     keys id
-->     calls max(ts)
--> 3 (1, 2) marking join to input 1
-->     keys c.id = id
-->     if ts > c.ts
--> 4 filter NOT #matched
--> 5 map c.id
--> = id INT

-- Several rows are an error only where the value is used.
SELECT (SELECT opened FROM lanes l WHERE l.lane = c.lane) FROM cars c
--> 0 scan cars (lane): File("cars.csv"), Csv, Fail
--> 1 map lane
--> 2 scan lanes (lane, opened): File("lanes.csv"), Csv, Fail
--> 3 totals
-->     keys lane
-->     calls max(opened), count(*)
--> 4 (1, 3) left join to input 1
-->     keys c.lane = lane
--> 5 map CASE WHEN AT_MOST_ONE(rows) THEN opened END
--> = (SELECT opened FROM lanes l WHERE l.lane = c.lane) TIMESTAMP

SELECT id FROM cars WHERE lane = ANY (SELECT lane FROM lanes)
--> error: q.sql:2:27: `= ANY` is not supported
-->   2 | SELECT id FROM cars WHERE lane = ANY (SELECT lane FROM lanes)
-->     |                           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: write `x IN (…)`, which means the same

SELECT id FROM cars WHERE lane <> ALL (SELECT lane FROM lanes)
--> error: q.sql:2:27: `<> ALL` is not supported
-->   2 | SELECT id FROM cars WHERE lane <> ALL (SELECT lane FROM lanes)
-->     |                           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: write `x NOT IN (…)`, which means the same

SELECT id FROM cars WHERE lane > ALL (SELECT lane FROM lanes)
--> error: q.sql:2:27: a comparison with ANY or ALL is not supported
-->   2 | SELECT id FROM cars WHERE lane > ALL (SELECT lane FROM lanes)
-->     |                           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: compare with the subquery's MIN or MAX, or put the comparison inside an EXISTS
