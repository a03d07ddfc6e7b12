-- One file needs no sort. Only a condition on the key goes first.
SELECT ts FROM CHANGES(TABLE cars PARTITION BY id, lane, DESCRIPTOR(speed), 0.25)
WHERE lane > 1 AND speed > 50
--> 0 scan cars (ts, id, lane, speed): File("cars.csv"), Csv, Fail
--> 1 filter lane > 1
--> 2 changes in speed
-->     keys id, lane
-->     deadband Exact(3)
--> 3 filter speed > 50.0
--> 4 map ts
--> = ts TIMESTAMP

SELECT id FROM CHANGES((SELECT ts, id FROM cars UNION ALL SELECT ts, id FROM tolls), DESCRIPTOR(id))
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 scan tolls (ts, id): File("tolls.jsonl"), JsonLines, Fail
--> 3 watermark less 0 s
--> 4 (1) map ts, id, 0, #line
--> 5 (3) map ts, id, 1, #line
--> 6 (4, 5) union
--> 7 order as time passes by ts, #branch, #line
--> 8 changes in id
--> 9 map id
--> = id INT

-- The rows of a join are sorted by a time that need not be selected.
SELECT * FROM CHANGES((SELECT id, mass FROM cars JOIN lanes USING (lane)), DESCRIPTOR(mass), DEADBAND => 2)
--> 0 scan cars (ts, id, lane, mass): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 scan lanes (lane): File("lanes.csv"), Csv, Fail
--> 3 (1, 2) inner join to input 1
-->     keys lane = lane
--> 4 map id, mass, ts, #line, #line
--> 5 order as time passes by #time, #line, #line
--> 6 changes in mass
-->     deadband Float(2.0)
--> 7 map id, mass
--> = id INT, mass DOUBLE

SELECT COUNT(*) FROM TUMBLE(CHANGES(cars, DESCRIPTOR(plate, towing)), DESCRIPTOR(ts), INTERVAL '1' HOUR)
GROUP BY window_end
--> 0 scan cars (ts, plate, towing): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 changes in plate, towing
--> 3 aggregate 1 h of ts every 1 h
-->     calls count(*)
--> 4 map COUNT(*)
--> = COUNT(*) BIGINT

SELECT id FROM CHANGES(TABLE tolls, DESCRIPTOR(issued), INTERVAL '1' DAY)
--> 0 scan tolls (id, issued): File("tolls.jsonl"), JsonLines, Fail
--> 1 changes in issued
-->     deadband Exact(86400000000000)
--> 2 map id
--> = id INT

CREATE TABLE s (v INT) WITH ('connector' = 'stream');
SELECT * FROM CHANGES((SELECT v FROM s UNION ALL SELECT v FROM s), DESCRIPTOR(v))
--> error: q.sql:3:15: the input of CHANGES has no one order, and no event time to sort by
-->   3 | SELECT * FROM CHANGES((SELECT v FROM s UNION ALL SELECT v FROM s), DESCRIPTOR(v))
-->     |               ^^^^^^^
-->   help: give its tables a WATERMARK clause, and select that column

SELECT id FROM CHANGES(TABLE cars, speed)
--> error: q.sql:2:36: expected a DESCRIPTOR of the columns to compare
-->   2 | SELECT id FROM CHANGES(TABLE cars, speed)
-->     |                                    ^^^^^
-->   help: write DESCRIPTOR(column), or DESCRIPTOR(column, column)

SELECT id FROM CHANGES(TABLE cars, DESCRIPTOR(speed), 0)
--> error: q.sql:2:55: this is no deadband for `speed`, which is DECIMAL(5, 1)
-->   2 | SELECT id FROM CHANGES(TABLE cars, DESCRIPTOR(speed), 0)
-->     |                                                       ^
-->   help: write a constant number above zero, with no exponent

SELECT id FROM CHANGES(TABLE cars, DESCRIPTOR(plate), 1)
--> error: q.sql:2:55: this is no deadband for `plate`, which is VARCHAR
-->   2 | SELECT id FROM CHANGES(TABLE cars, DESCRIPTOR(plate), 1)
-->     |                                                       ^
-->   help: remove the deadband: only numbers and times have a distance

SELECT id FROM CHANGES(TABLE cars, DESCRIPTOR(id, lane), 1)
--> error: q.sql:2:58: a deadband is for one column, but 2 are compared
-->   2 | SELECT id FROM CHANGES(TABLE cars, DESCRIPTOR(id, lane), 1)
-->     |                                                          ^
-->   help: keep one in the DESCRIPTOR, or remove the deadband

-- No new word is reserved.
CREATE VIEW changes (latest, route, fuse) AS SELECT id, lane, ts FROM cars;
SELECT latest AS optional, route AS rust FROM changes
--> 0 scan cars (id, lane): File("cars.csv"), Csv, Fail
--> 1 map id, lane
--> = optional INT, rust TINYINT
