SELECT ts, id, speed, t.ts FROM FUSE(TABLE cars PARTITION BY id,
  t => OPTIONAL(TABLE tolls PARTITION BY id), TOLERANCE => INTERVAL '5' SECOND, THRESHOLD => 1)
WHERE id > 3 AND paid > 0
--> 0 scan cars (ts, id, speed): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 filter id > 3
--> 3 scan tolls (ts, id, paid): File("tolls.jsonl"), JsonLines, Fail
--> 4 watermark less 0 s
--> 5 filter id > 3
--> 6 (2) map ts, id, speed, NULL, NULL, 0, 0, #line
--> 7 (5) map ts, id, NULL, ts, paid, 1, 1, #line
--> 8 (6, 7) union
--> 9 order as time passes by ts, id, #input, #branch, #line
--> 10 fuse with 1 optional by ts
-->     keys id
-->     ports cars(cars.speed), t?(t.ts, t.paid)
-->     within 5 s
--> 11 filter t.paid > 0.00
--> 12 map ts, id, cars.speed, t.ts
--> = ts TIMESTAMP, id INT, speed DECIMAL(5, 1), ts0 TIMESTAMP

-- Every value is compared, whether or not it is selected. Keys take a common type.
SELECT lane FROM LATEST(a => (SELECT ts, lane, mass FROM cars) PARTITION BY lane, tolls PARTITION BY id)
--> 0 scan cars (ts, lane, mass): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 scan tolls (ts, id, paid, issued): File("tolls.jsonl"), JsonLines, Fail
--> 3 watermark less 0 s
--> 4 (1) map ts, CAST(lane AS INT), mass, NULL, NULL, 0, 0, #line
--> 5 (3) map ts, id, NULL, paid, issued, 1, 1, #line
--> 6 (4, 5) union
--> 7 order as time passes by ts, lane, #input, #branch, #line
--> 8 latest by ts
-->     keys lane
-->     ports a(a.mass), tolls(tolls.paid, tolls.issued)
-->     values a.mass, tolls.paid, tolls.issued
--> 9 map lane
--> = lane INT

SELECT * FROM FUSE(TABLE cars)
--> error: q.sql:2:15: expected two inputs or more, found 1
-->   2 | SELECT * FROM FUSE(TABLE cars)
-->     |               ^^^^
-->   help: write FUSE(TABLE a, OPTIONAL(TABLE b), TOLERANCE => length, THRESHOLD => count)

SELECT * FROM FUSE(TABLE cars, TABLE cars)
--> error: q.sql:2:38: two inputs are called `cars`
-->   2 | SELECT * FROM FUSE(TABLE cars, TABLE cars)
-->     |                                      ^^^^
-->   help: name this one, as in `other => TABLE cars`

SELECT * FROM FUSE(TABLE cars, TABLE lanes)
--> error: q.sql:2:38: this input has no event time
-->   2 | SELECT * FROM FUSE(TABLE cars, TABLE lanes)
-->     |                                      ^^^^^
-->   help: add `WATERMARK FOR opened AS opened` to table `lanes`

SELECT * FROM FUSE(TABLE cars, (SELECT * FROM tolls))
--> error: q.sql:2:33: this input has no name
-->   2 | SELECT * FROM FUSE(TABLE cars, (SELECT * FROM tolls))
-->     |                                 ^^^^^^^^^^^^^^^^^^^
-->   help: write `name => …` before it, and its columns as name.column

SELECT * FROM FUSE(TABLE cars PARTITION BY id, TABLE tolls)
--> error: q.sql:2:54: the keys of `cars` and `tolls` have 1 and 0 columns
-->   2 | SELECT * FROM FUSE(TABLE cars PARTITION BY id, TABLE tolls)
-->     |                                                      ^^^^^
-->   help: give every input a PARTITION BY, or none

SELECT * FROM FUSE(TABLE cars PARTITION BY plate, TABLE tolls PARTITION BY id)
--> error: q.sql:2:57: the values of the key `plate` have no common type: VARCHAR, INT
-->   2 | SELECT * FROM FUSE(TABLE cars PARTITION BY plate, TABLE tolls PARTITION BY id)
-->     |                                                         ^^^^^
-->   help: convert a value with CAST(… AS type)

SELECT * FROM FUSE(TABLE cars, OPTIONAL(TABLE tolls), THRESHOLD => 2)
--> error: q.sql:2:68: the threshold must be a whole number from 0 to 1
-->   2 | SELECT * FROM FUSE(TABLE cars, OPTIONAL(TABLE tolls), THRESHOLD => 2)
-->     |                                                                    ^
-->   help: it counts the inputs that are written as OPTIONAL(TABLE t)

SELECT * FROM FUSE(OPTIONAL(cars), OPTIONAL(tolls), THRESHOLD => 0)
--> error: q.sql:2:66: the threshold must be a whole number from 1 to 2
-->   2 | SELECT * FROM FUSE(OPTIONAL(cars), OPTIONAL(tolls), THRESHOLD => 0)
-->     |                                                                  ^
-->   help: it counts the inputs that are written as OPTIONAL(TABLE t)

SELECT * FROM FUSE(cars, tolls, TOLERENCE => INTERVAL '1' SECOND)
--> error: q.sql:2:33: unknown parameter `TOLERENCE`
-->   2 | SELECT * FROM FUSE(cars, tolls, TOLERENCE => INTERVAL '1' SECOND)
-->     |                                 ^^^^^^^^^
-->   help: did you mean `TOLERANCE`?

SELECT * FROM FUSE(cars, tolls, TOLERANCE => INTERVAL '-1' SECOND)
--> error: q.sql:2:46: the tolerance is -1 s
-->   2 | SELECT * FROM FUSE(cars, tolls, TOLERANCE => INTERVAL '-1' SECOND)
-->     |                                              ^^^^^^^^^^^^^^^^^^^^
-->   help: make it zero, to fuse only rows of one instant, or longer

SELECT * FROM FUSE(cars PARTITION BY id, OPTIONAL(tolls) PARTITION BY id)
--> error: q.sql:2:42: OPTIONAL must hold one whole input
-->   2 | SELECT * FROM FUSE(cars PARTITION BY id, OPTIONAL(tolls) PARTITION BY id)
-->     |                                          ^^^^^^^^^^^^^^^
-->   help: write OPTIONAL(TABLE t), or name => OPTIONAL(TABLE t PARTITION BY key)

SELECT * FROM LATEST(cars, tolls, INTERVAL '1' SECOND)
--> error: q.sql:2:35: expected a table
-->   2 | SELECT * FROM LATEST(cars, tolls, INTERVAL '1' SECOND)
-->     |                                   ^^^^^^^^^^^^^^^^^^^
-->   help: write LATEST(TABLE a, TABLE b, OPTIONAL(TABLE c))

SELECT * FROM TUMBLE(LATEST(cars, tolls), DESCRIPTOR(tolls.ts), INTERVAL '1' HOUR)
--> error: q.sql:2:54: `ts` is not an event time
-->   2 | SELECT * FROM TUMBLE(LATEST(cars, tolls), DESCRIPTOR(tolls.ts), INTERVAL '1' HOUR)
-->     |                                                      ^^^^^^^^
-->   help: a row of one input can be any age: use `ts`, with no input's name before it
