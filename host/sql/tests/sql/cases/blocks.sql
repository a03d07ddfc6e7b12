-- Blocks chain with no sort, and no condition passes one.
CREATE TABLE r (x INT) WITH ('connector' = 'rust');
CREATE FUNCTION Step RETURNS TABLE (x INT, note VARCHAR) LANGUAGE RUST;
SELECT x FROM step(TABLE step(TABLE STEP(TABLE r))) WHERE step.x > 1
--> 0 scan r (x): Rust, Csv, Fail
--> 1 block Step(x = x)
--> 2 block Step(x = x, note = note)
--> 3 block Step(x = x, note = note)
--> 4 filter x > 1
--> 5 map x
--> = x INT

-- Only the first of a chain sorts by time, and a window can follow.
CREATE FUNCTION f RETURNS TABLE (x DOUBLE) LANGUAGE RUST;
CREATE VIEW twice AS SELECT * FROM f(f(tolls, DESCRIPTOR(ts)), DESCRIPTOR(ts));
SELECT SUM(x) FROM TUMBLE(twice, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY window_end
--> 0 scan tolls (ts, id, paid, issued): File("tolls.jsonl"), JsonLines, Fail
--> 1 watermark less 0 s
--> 2 map ts, id, paid, issued
--> 3 order as time passes by ts
--> 4 block f(ts = ts, id = id, paid = paid, issued = issued)
-->     carrying ts
--> 5 block f(ts = ts, x = x)
-->     carrying ts
--> 6 aggregate 1 h of ts every 1 h
-->     calls sum(x)
--> 7 map SUM(x)
--> = SUM(x) DOUBLE

-- What breaks ties is carried past a block.
CREATE FUNCTION f RETURNS TABLE (x INT) LANGUAGE RUST;
SELECT x FROM f(lanes) UNION ALL SELECT lane FROM lanes ORDER BY x
--> 0 scan lanes (lane, opened, total): File("lanes.csv"), Csv, Fail
--> 1 block f(lane = lane, opened = opened, total = total)
-->     carrying #line
--> 2 map x, 0, #line
--> 3 (0) map lane, 1, #line
--> 4 (2, 3) union
--> 5 order at the end by x, #branch, #line
--> 6 map x
--> = x INT

CREATE FUNCTION f RETURNS TABLE (x INT) LANGUAGE RUST;
SELECT * FROM f((SELECT id FROM cars UNION ALL SELECT id FROM tolls))
--> error: q.sql:3:15: the input of `f` has no one order: it comes from partitions, a union, a join or groups
-->   3 | SELECT * FROM f((SELECT id FROM cars UNION ALL SELECT id FROM tolls))
-->     |               ^
-->   help: write f(TABLE t, DESCRIPTOR(time))

CREATE FUNCTION f RETURNS TABLE (ts TIMESTAMP) LANGUAGE RUST;
SELECT * FROM f(cars, DESCRIPTOR(ts))
--> error: q.sql:3:15: `f` returns `ts`, which is the time's name too
-->   3 | SELECT * FROM f(cars, DESCRIPTOR(ts))
-->     |               ^
-->   help: remove it from RETURNS TABLE: the time is put in front of each result

CREATE FUNCTION f RETURNS TABLE (ts TIMESTAMP) LANGUAGE RUST;
SELECT * FROM TUMBLE(f(cars), DESCRIPTOR(ts), INTERVAL '1' HOUR)
--> error: q.sql:3:42: `ts` is not an event time
-->   3 | SELECT * FROM TUMBLE(f(cars), DESCRIPTOR(ts), INTERVAL '1' HOUR)
-->     |                                          ^^
-->   help: a block's own columns are no event times: call f(TABLE t, DESCRIPTOR(time)), and use that time

CREATE FUNCTION control RETURNS TABLE (x INT) LANGUAGE RUST; SELECT * FROM contrl(cars)
--> error: q.sql:2:76: the table function `contrl` is not supported
-->   2 | CREATE FUNCTION control RETURNS TABLE (x INT) LANGUAGE RUST; SELECT * FROM contrl(cars)
-->     |                                                                            ^^^^^^
-->   help: did you mean `control`?

CREATE FUNCTION f RETURNS TABLE (x INT) LANGUAGE RUST; SELECT * FROM f
--> error: q.sql:2:70: `f` is no table until it is called
-->   2 | CREATE FUNCTION f RETURNS TABLE (x INT) LANGUAGE RUST; SELECT * FROM f
-->     |                                                                      ^
-->   help: write f(TABLE t)

CREATE FUNCTION f RETURNS TABLE (x INT) LANGUAGE JAVA
--> error: q.sql:2:50: this kind of function is not supported
-->   2 | CREATE FUNCTION f RETURNS TABLE (x INT) LANGUAGE JAVA
-->     |                                                  ^^^^
-->   help: write CREATE FUNCTION name RETURNS TABLE (column TYPE) LANGUAGE RUST, or a view with parameters

CREATE FUNCTION hop RETURNS TABLE (x INT) LANGUAGE RUST; SELECT id FROM cars
--> error: q.sql:2:17: `hop` is a built-in table function
-->   2 | CREATE FUNCTION hop RETURNS TABLE (x INT) LANGUAGE RUST; SELECT id FROM cars
-->     |                 ^^^
-->   help: choose another name
