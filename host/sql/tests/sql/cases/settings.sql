SET 'deadline' = '10ms'; SET 'freshness' = '0.2 s'; SET 'min-rate' = '30/min';
SELECT id FROM cars
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 map id
--> = id INT
-->     keeping Timing { deadline: Some(10ms), freshness: Some(200ms), min_rate: Some(0.5) }

-- Readers share a shed, which stands behind the watermark.
SET 'Deadline' = '100us'; SET 'shed' = 'random';
SELECT a.id FROM cars a JOIN cars b ON a.ts = b.ts JOIN lanes ON a.lane = lanes.lane
--> 0 scan cars (ts, id, lane): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 shed at random
--> 3 map ts, id, lane
--> 4 (2) map ts
--> 5 (3, 4) inner join b.ts - a.ts in [0 s, 0 s]
-->     shift 0 s, 0 s
--> 6 map a.id, a.lane
--> 7 scan lanes (lane): File("lanes.csv"), Csv, Fail
--> 8 map lane
--> 9 (6, 8) inner join to input 1
-->     keys a.lane = lanes.lane
--> 10 map a.id
--> = id INT
-->     keeping Timing { deadline: Some(100µs), freshness: None, min_rate: None }

-- The priority is scanned for the shed alone. A stream without it is never shed.
SET 'deadline' = '1s'; SET 'shed' = 'priority'; SET 'shed.priority' = 'lane';
SELECT id FROM cars UNION ALL SELECT id FROM tolls
--> 0 scan cars (id, lane): File("cars.csv"), Csv, Fail
--> 1 shed by lane
--> 2 map id
--> 3 scan tolls (id): File("tolls.jsonl"), JsonLines, Fail
--> 4 map id
--> 5 (2, 4) union
--> = id INT
-->     keeping Timing { deadline: Some(1s), freshness: None, min_rate: None }

SET 'deadline' = '1s'; SET 'shed' = 'priority'; SET 'shed.priority' = 'cars.id, paid';
SELECT id FROM cars UNION ALL SELECT id FROM tolls
--> 0 scan cars (id): File("cars.csv"), Csv, Fail
--> 1 shed by id
--> 2 map id
--> 3 scan tolls (id, paid): File("tolls.jsonl"), JsonLines, Fail
--> 4 shed by paid
--> 5 map id
--> 6 (2, 5) union
--> = id INT
-->     keeping Timing { deadline: Some(1s), freshness: None, min_rate: None }

CREATE TABLE s (ts TIMESTAMP, WATERMARK FOR ts AS ts) WITH ('path' = 's.csv', 'slack' = '3');
SET 'deadline' = '1s'; SET 'shed' = 'random';
SELECT * FROM BSORT(TABLE s, DESCRIPTOR(ts), 5)
--> 0 scan s (ts): File("s.csv"), Csv, Fail
--> 1 sort 3 rows by ts
--> 2 shed at random
--> 3 sort 5 rows by ts
--> 4 map ts
--> = ts TIMESTAMP
-->     keeping Timing { deadline: Some(1s), freshness: None, min_rate: None }

SET 'deadline' = '1s'; SET 'shed' = 'windows';
SELECT COUNT(*) FROM HOP((SELECT ts FROM cars WHERE id > 1 UNION ALL SELECT ts FROM tolls),
  DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '3' SECOND) GROUP BY window_end
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 shed windows 3 s of ts every 1 s
--> 3 filter id > 1
--> 4 map ts
--> 5 scan tolls (ts): File("tolls.jsonl"), JsonLines, Fail
--> 6 watermark less 0 s
--> 7 shed windows 3 s of ts every 1 s
--> 8 map ts
--> 9 (4, 8) union
--> 10 aggregate 3 s of ts every 1 s
-->     calls count(*)
--> 11 shed the spoilt by window_start
--> 12 map COUNT(*)
--> = COUNT(*) BIGINT
-->     keeping Timing { deadline: Some(1s), freshness: None, min_rate: None }

-- A handler is never shed, and may have windows of its own.
CREATE TABLE missed WITH ('connector' = 'violations');
CREATE TABLE log (n BIGINT) WITH ('path' = 'log.csv');
SET 'deadline' = '1s'; SET 'shed' = 'windows';
INSERT INTO log SELECT COUNT(*) FROM TUMBLE(missed, DESCRIPTOR(seen), INTERVAL '1' DAY) GROUP BY window_end;
SELECT window_start, window_end FROM TUMBLE(cars, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY 1, 2
--> 0 scan missed (seen): Violations, Csv, Fail
--> 1 watermark less 0 s
--> 2 aggregate 1 d of seen every 1 d
-->     calls count(*)
--> 3 map COUNT(*)
--> 4 write log
--> 5 scan cars (ts): File("cars.csv"), Csv, Fail
--> 6 watermark less 2 s
--> 7 shed windows 1 h of ts every 1 h
--> 8 aggregate 1 h of ts every 1 h
--> = window_start TIMESTAMP, window_end TIMESTAMP
-->     keeping Timing { deadline: Some(1s), freshness: None, min_rate: None }

SET 'dedline' = '1s'; SELECT id FROM cars
--> error: q.sql:2:5: unknown setting `dedline`
-->   2 | SET 'dedline' = '1s'; SELECT id FROM cars
-->     |     ^^^^^^^^^
-->   help: did you mean `deadline`?

SET 'deadline' = '10'; SELECT id FROM cars
--> error: q.sql:2:18: 'deadline' must be a length of time above zero, with its unit
-->   2 | SET 'deadline' = '10'; SELECT id FROM cars
-->     |                  ^^^^
-->   help: write it as '500us', '10ms' or '2 seconds'

SET 'deadline' = '99us'; SELECT id FROM cars
--> error: q.sql:2:18: a deadline of 99us is out of range
-->   2 | SET 'deadline' = '99us'; SELECT id FROM cars
-->     |                  ^^^^^^
-->   help: give one from '100us' to '1 day'

SET 'min-rate' = 'NaN'; SELECT id FROM cars
--> error: q.sql:2:18: 'min-rate' must be a number of results above zero
-->   2 | SET 'min-rate' = 'NaN'; SELECT id FROM cars
-->     |                  ^^^^^
-->   help: write '50' or '50/s' for so many a second, or '10/min'

SET 'deadline' = '1s'; SET 'DEADLINE' = '2s'; SELECT id FROM cars
--> error: q.sql:2:28: 'DEADLINE' is set twice
-->   2 | SET 'deadline' = '1s'; SET 'DEADLINE' = '2s'; SELECT id FROM cars
-->     |                            ^^^^^^^^^^
-->   help: remove one of them: a setting holds for the whole script

SET 'shed' = 'random'; SELECT id FROM cars
--> error: q.sql:2:14: 'shed' has no deadline to keep
-->   2 | SET 'shed' = 'random'; SELECT id FROM cars
-->     |              ^^^^^^^^
-->   help: add SET 'deadline' = '10ms': rows are shed only to keep that

SET 'shed' = 'window'; SELECT id FROM cars
--> error: q.sql:2:14: unknown way to shed `window`
-->   2 | SET 'shed' = 'window'; SELECT id FROM cars
-->     |              ^^^^^^^^
-->   help: did you mean `windows`?

SET 'shed' = 'priority'; SELECT id FROM cars
--> error: q.sql:2:14: no column gives the priority of a row
-->   2 | SET 'shed' = 'priority'; SELECT id FROM cars
-->     |              ^^^^^^^^^^
-->   help: add SET 'shed.priority' = 'column': its least values are shed first

SET 'shed.priority' = 'id'; SELECT id FROM cars
--> error: q.sql:2:23: 'shed.priority' is set, but rows are not shed by priority
-->   2 | SET 'shed.priority' = 'id'; SELECT id FROM cars
-->     |                       ^^^^
-->   help: write SET 'shed' = 'priority', or remove it

SET 'freshness' = '1s'; SELECT lane FROM lanes
--> error: q.sql:2:19: 'freshness' bounds event time, but no source of the query has one
-->   2 | SET 'freshness' = '1s'; SELECT lane FROM lanes
-->     |                   ^^^^
-->   help: add a WATERMARK clause to a live table

SET 'deadline' = '1s'; SET 'shed' = 'priority'; SET 'shed.priority' = 'lain'; SELECT id FROM cars
--> error: q.sql:2:71: unknown column of a source `lain`
-->   2 | SET 'deadline' = '1s'; SET 'shed' = 'priority'; SET 'shed.priority' = 'lain'; SELECT id FROM cars
-->     |                                                                       ^^^^^^
-->   help: choose from ts, id, lane, speed, plate, odometer, mass, towing

SET 'deadline' = '1s'; SET 'shed' = 'priority'; SET 'shed.priority' = 'mass'; SELECT id FROM cars
--> error: q.sql:2:71: the priority `mass` is DOUBLE
-->   2 | SET 'deadline' = '1s'; SET 'shed' = 'priority'; SET 'shed.priority' = 'mass'; SELECT id FROM cars
-->     |                                                                       ^^^^^^
-->   help: use an integer, a BOOLEAN, a time, or a DECIMAL of up to 18 digits

CREATE TABLE missed WITH ('connector' = 'violations');
SET 'deadline' = '1s'; SET 'shed' = 'random'; SELECT kind FROM missed
--> error: q.sql:3:37: the query reads no stream that can be shed
-->   3 | SET 'deadline' = '1s'; SET 'shed' = 'random'; SELECT kind FROM missed
-->     |                                     ^^^^^^^^
-->   help: remove this setting: violations and the tables of joins are never shed

SET 'deadline' = '1s'; SET 'shed' = 'windows'; SELECT id FROM cars
--> error: q.sql:2:37: the query has no TUMBLE or HOP aggregate to shed
-->   2 | SET 'deadline' = '1s'; SET 'shed' = 'windows'; SELECT id FROM cars
-->     |                                     ^^^^^^^^^
-->   help: 'windows' needs one GROUP BY over TUMBLE or HOP; else shed at 'random'

SET 'deadline' = '1s'; SET 'shed' = 'windows';
SELECT COUNT(*) FROM TUMBLE((SELECT ts FROM cars JOIN lanes USING (lane)), DESCRIPTOR(ts), INTERVAL '1' HOUR)
GROUP BY window_end
--> error: q.sql:2:37: windows might not stay exact, with a join before the aggregate
-->   2 | SET 'deadline' = '1s'; SET 'shed' = 'windows';
-->     |                                     ^^^^^^^^^
-->   help: put only WHERE, SELECT and, before it, UNION ALL around it; or shed at 'random'

SET 'deadline' = '1s'; SET 'shed' = 'windows';
SELECT window_end FROM TUMBLE(cars, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY 1 ORDER BY 1 LIMIT 3
--> error: q.sql:2:37: windows might not stay exact, with a sort after the aggregate
-->   2 | SET 'deadline' = '1s'; SET 'shed' = 'windows';
-->     |                                     ^^^^^^^^^
-->   help: put only WHERE, SELECT and, before it, UNION ALL around it; or shed at 'random'
