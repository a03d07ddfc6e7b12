-- Conditions and pruning go into each branch.
SELECT id FROM (SELECT id, speed AS n, ts FROM cars UNION ALL SELECT id, paid, ts FROM tolls)
WHERE n > 10
--> 0 scan cars (id, speed): File("cars.csv"), Csv, Fail
--> 1 filter speed > 10.0
--> 2 map id
--> 3 scan tolls (id, paid): File("tolls.jsonl"), JsonLines, Fail
--> 4 filter paid > 10.00
--> 5 map id
--> 6 (2, 5) union
--> = id INT

-- A column's type suits every branch, and its name is that in the first.
SELECT NULL AS a, lane AS b FROM cars UNION ALL SELECT NULL, 1 FROM lanes
UNION ALL (SELECT ts, id FROM tolls)
--> 0 scan cars (lane): File("cars.csv"), Csv, Fail
--> 1 map NULL, CAST(lane AS INT)
--> 2 scan lanes (): File("lanes.csv"), Csv, Fail
--> 3 map NULL, 1
--> 4 (1, 3) union
--> 5 scan tolls (ts, id): File("tolls.jsonl"), JsonLines, Fail
--> 6 map ts, id
--> 7 (4, 6) union
--> = a TIMESTAMP, b INT

CREATE VIEW both AS SELECT ts, id FROM cars UNION ALL SELECT ts, id FROM tolls;
SELECT COUNT(*) FROM TUMBLE(TABLE both, DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP BY window_end
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts
--> 3 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 map ts
--> 6 (2, 5) union
--> 7 aggregate 1 d of ts every 1 d
-->     calls count(*)
--> 8 map COUNT(*)
--> = COUNT(*) BIGINT

CREATE VIEW both AS SELECT ts FROM cars UNION ALL SELECT issued FROM tolls;
SELECT * FROM TUMBLE(TABLE both, DESCRIPTOR(ts), INTERVAL '1' DAY)
--> error: q.sql:3:45: `ts` is not an event time
-->   3 | SELECT * FROM TUMBLE(TABLE both, DESCRIPTOR(ts), INTERVAL '1' DAY)
-->     |                                             ^^
-->   help: the event time of `tolls` is `ts`

SELECT id FROM cars UNION ALL SELECT id, paid FROM tolls
--> error: q.sql:2:31: the sides of UNION ALL have 1 and 2 columns
-->   2 | SELECT id FROM cars UNION ALL SELECT id, paid FROM tolls
-->     |                               ^^^^^^
-->   help: select as many on each side; NULL can fill a gap

SELECT plate FROM cars UNION ALL SELECT id FROM tolls
--> error: q.sql:2:34: the values of `plate` in UNION ALL have no common type: VARCHAR, INT
-->   2 | SELECT plate FROM cars UNION ALL SELECT id FROM tolls
-->     |                                  ^^^^^^
-->   help: convert a value with CAST(… AS type)

SELECT id FROM cars UNION ALL SELECT id FROM tolls UNION SELECT lane FROM lanes
--> 0 scan cars (id): File("cars.csv"), Csv, Fail
--> 1 map id
--> 2 scan tolls (id): File("tolls.jsonl"), JsonLines, Fail
--> 3 map id
--> 4 (1, 3) union
--> 5 scan lanes (lane): File("lanes.csv"), Csv, Fail
--> 6 map lane
--> 7 (4, 6) union
--> 8 totals
-->     keys id
--> = id INT

SELECT id FROM cars INTERSECT SELECT id FROM tolls
--> error: q.sql:2:21: INTERSECT is not supported
-->   2 | SELECT id FROM cars INTERSECT SELECT id FROM tolls
-->     |                     ^^^^^^^^^
-->   help: use EXISTS or NOT EXISTS

-- A filter stays on the side of the sort on which it is written.
CREATE VIEW towed AS SELECT id, speed FROM cars WHERE towing;
SELECT id FROM BSORT(TABLE towed, DESCRIPTOR(speed), 16) WHERE id > 5
--> 0 scan cars (id, speed, towing): File("cars.csv"), Csv, Fail
--> 1 filter towing
--> 2 sort 16 rows by speed
--> 3 filter id > 5
--> 4 map id
--> = id INT

SELECT COUNT(*) FROM TUMBLE(TABLE BSORT(TABLE cars, DESCRIPTOR(speed), 4), DESCRIPTOR(ts),
  INTERVAL '1' DAY) GROUP BY window_end
--> 0 scan cars (ts, speed): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 sort 4 rows by speed, holding back ts
--> 3 aggregate 1 d of ts every 1 d
-->     calls count(*)
--> 4 map COUNT(*)
--> = COUNT(*) BIGINT

SELECT * FROM BSORT((SELECT id FROM cars UNION ALL SELECT id FROM tolls), DESCRIPTOR(id), 2)
--> error: q.sql:2:15: the input of BSORT has no one order: it comes from a union, a join or groups
-->   2 | SELECT * FROM BSORT((SELECT id FROM cars UNION ALL SELECT id FROM tolls), DESCRIPTOR(id), 2)
-->     |               ^^^^^
-->   help: sort each table before that

SELECT * FROM BSORT(TABLE cars, DESCRIPTOR(id), 2.5)
--> error: q.sql:2:49: the size of BSORT must be a number of rows
-->   2 | SELECT * FROM BSORT(TABLE cars, DESCRIPTOR(id), 2.5)
-->     |                                                 ^^^
-->   help: give a whole number from 0 to 1000000

SELECT * FROM BSORT(TABLE cars, DESCRIPTOR(id, lane), 2)
--> error: q.sql:2:33: expected a DESCRIPTOR of one column
-->   2 | SELECT * FROM BSORT(TABLE cars, DESCRIPTOR(id, lane), 2)
-->     |                                 ^^^^^^^^^^^^^^^^^^^^
-->   help: write DESCRIPTOR(column)
