-- A query that does not wait on time has no watermark, so it keeps late rows.
SELECT * FROM cars
--> 0 scan cars (ts, id, lane, speed, plate, odometer, mass, towing): File("cars.csv"), Csv, Fail
--> 1 map ts, id, lane, speed, plate, odometer, mass, towing
--> = ts TIMESTAMP, id INT, lane TINYINT, speed DECIMAL(5, 1), plate VARCHAR, odometer BIGINT, mass DOUBLE, towing BOOLEAN

-- Names match in any case and print as written. Repeats are numbered.
SELECT ID, `Lane`, c."plate", id AS lane0, lane AS Lane, id + 1 FROM CARS AS c
--> 0 scan cars (id, lane, plate): File("cars.csv"), Csv, Fail
--> 1 map id, lane, plate, id, lane, id + 1
--> = ID INT, Lane TINYINT, plate VARCHAR, lane0 INT, Lane0 TINYINT, id + 1 BIGINT

SELECT 1 AS a, 3000000000 AS b, -9223372036854775808 AS c, 9223372036854775808 AS d, 6.50 AS e,
  .5 AS f, 1e3 AS g, 'it''s' AS h, NULL AS i, TRUE AS j, DATE '2024-05-13' AS k FROM cars
--> 0 scan cars (): File("cars.csv"), Csv, Fail
--> 1 map 1, 3000000000, -9223372036854775808, 9223372036854775808, 6.50, 0.5, 1000.0, 'it''s', NULL, TRUE, TIMESTAMP '2024-05-13T00:00:00Z'
--> = a INT, b BIGINT, c BIGINT, d DECIMAL(19, 0), e DECIMAL(3, 2), f DECIMAL(1, 1), g DOUBLE, h VARCHAR, i BOOLEAN, j BOOLEAN, k TIMESTAMP

-- Integers compute in 64 bits, and their division truncates.
SELECT lane + lane AS a, id / 2 AS b, -7 / 2 AS c, -7 % 2 AS d, -lane AS e, +id AS f FROM cars
--> 0 scan cars (id, lane): File("cars.csv"), Csv, Fail
--> 1 map lane + lane, id / 2, -3, -1, 0 - lane, id
--> = a BIGINT, b BIGINT, c BIGINT, d BIGINT, e BIGINT, f INT

SELECT speed + 0.25 AS a, speed * 0.25 AS b, speed / 2 AS c, speed - id AS d, mass * speed AS e,
  odometer * speed AS f FROM cars
--> 0 scan cars (id, speed, odometer, mass): File("cars.csv"), Csv, Fail
--> 1 map CAST(speed AS DECIMAL(6, 2)) + 0.25, speed * 0.25, CAST(speed AS DOUBLE) / 2.0, speed - CAST(id AS DECIMAL(11, 1)), mass * CAST(speed AS DOUBLE), odometer * speed
--> = a DECIMAL(7, 2), b DECIMAL(7, 3), c DOUBLE, d DECIMAL(12, 1), e DOUBLE, f DECIMAL(24, 1)

SELECT issued - ts AS a, ts + INTERVAL '1' DAY AS b, id * INTERVAL '1' SECOND AS c,
  (issued - ts) / INTERVAL '1' SECOND AS d, TIMESTAMPDIFF(MINUTE, ts, issued) AS e,
  TIMESTAMPADD(HOUR, 2, ts) AS f FROM tolls
--> 0 scan tolls (ts, id, issued): File("tolls.jsonl"), JsonLines, Fail
--> 1 map issued - ts, ts + INTERVAL '1 d', id * INTERVAL '1 s', CAST(CAST(issued - ts AS BIGINT) AS DOUBLE) / 1000000000.0, CAST(issued - ts AS BIGINT) / 60000000000, ts + INTERVAL '2 h'
--> = a INTERVAL, b TIMESTAMP, c INTERVAL, d DOUBLE, e BIGINT, f TIMESTAMP

SELECT INTERVAL '0.04' SECOND AS a, INTERVAL 90 MINUTES AS b, INTERVAL '1 hour 30 seconds' AS c,
  INTERVAL '-1 02:30' DAY TO MINUTE AS d, INTERVAL -5 MILLISECOND AS e, INTERVAL '100' DAY(3) AS f,
  -INTERVAL '1' WEEK AS g FROM cars
--> 0 scan cars (): File("cars.csv"), Csv, Fail
--> 1 map INTERVAL '40 ms', INTERVAL '90 min', INTERVAL '3630 s', INTERVAL '-1590 min', INTERVAL '-5 ms', INTERVAL '100 d', INTERVAL '-7 d'
--> = a INTERVAL, b INTERVAL, c INTERVAL, d INTERVAL, e INTERVAL, f INTERVAL, g INTERVAL

-- Literals take the scale of the column, and go on the right.
SELECT id FROM cars WHERE 50 < speed AND speed <= 80.25 AND id >= 6.5 AND lane < 1000 AND mass > 2
--> 0 scan cars (id, lane, speed, mass): File("cars.csv"), Csv, Fail
--> 1 filter speed > 50.0, speed <= 80.2, id > 6, lane < 1000, mass > 2.0
--> 2 map id
--> = id INT

SELECT id FROM cars WHERE id > -6.5 AND id < -2.5 AND speed <> 1.25 AND id = 3.0
--> 0 scan cars (id, speed): File("cars.csv"), Csv, Fail
--> 1 filter id > -7, id <= -3, CAST(speed AS DECIMAL(6, 2)) <> 1.25, id = 3
--> 2 map id
--> = id INT

-- Casts that leave the stored value as it is are dropped.
SELECT CAST(id AS BIGINT) * lane AS a FROM cars WHERE CAST(lane AS INT) = id AND id < odometer
--> 0 scan cars (id, lane, odometer): File("cars.csv"), Csv, Fail
--> 1 filter lane = id, id < odometer
--> 2 map id * lane
--> = a BIGINT

SELECT CAST(odometer AS INT) AS a, CAST(plate AS TIMESTAMP(3)) AS b, CAST(speed AS STRING) AS c,
  CAST('12' AS DECIMAL(4, 1)) AS d, towing::INT AS e, CAST(NULL AS FLOAT) AS f FROM cars
--> 0 scan cars (speed, plate, odometer, towing): File("cars.csv"), Csv, Fail
--> 1 map CAST(odometer AS INT), CAST(plate AS TIMESTAMP), CAST(speed AS VARCHAR), 12.0, CAST(towing AS INT), NULL
--> = a INT, b TIMESTAMP, c VARCHAR, d DECIMAL(4, 1), e INT, f DOUBLE

SELECT id FROM cars WHERE lane NOT IN (1, 2) AND speed NOT BETWEEN 10 AND 20 AND plate IS NOT NULL
  AND NOT (towing OR mass IS NULL) AND ts BETWEEN '2024-05-13' AND TIMESTAMP '2024-05-14 06:00:00'
--> 0 scan cars (ts, id, lane, speed, plate, mass, towing): File("cars.csv"), Csv, Fail
--> 1 filter lane <> 1, lane <> 2, speed < 10.0 OR speed > 20.0, plate IS NOT NULL, NOT towing, mass IS NOT NULL, ts >= TIMESTAMP '2024-05-13T00:00:00Z', ts <= TIMESTAMP '2024-05-14T06:00:00Z'
--> 2 map id
--> = id INT

SELECT towing IS TRUE AS a, towing IS NOT FALSE AS b, id IS DISTINCT FROM lane AS c FROM cars
--> 0 scan cars (id, lane, towing): File("cars.csv"), Csv, Fail
--> 1 map CASE WHEN towing THEN TRUE ELSE FALSE END, NOT CASE WHEN NOT towing THEN TRUE ELSE FALSE END, NOT CASE WHEN id = lane THEN TRUE ELSE FALSE END AND (id IS NOT NULL OR lane IS NOT NULL)
--> = a BOOLEAN, b BOOLEAN, c BOOLEAN

SELECT CASE lane WHEN 1 THEN 'slow' WHEN 2 THEN 'fast' END AS a,
  CASE WHEN towing THEN speed WHEN id > 0 THEN NULL ELSE 0.25 END AS b FROM cars
--> 0 scan cars (id, lane, speed, towing): File("cars.csv"), Csv, Fail
--> 1 map CASE WHEN lane = 1 THEN 'slow' WHEN lane = 2 THEN 'fast' END, CASE WHEN towing THEN CAST(speed AS DECIMAL(6, 2)) WHEN id > 0 THEN NULL ELSE 0.25 END
--> = a VARCHAR, b DECIMAL(6, 2)

SELECT COALESCE(speed, id, 0) AS a, IFNULL(plate, '?') AS b, NULLIF(id, 0) AS c,
  IF(towing, 1, 2) AS d, MOD(id, 7) AS e FROM cars
--> 0 scan cars (id, speed, plate, towing): File("cars.csv"), Csv, Fail
--> 1 map CASE WHEN speed IS NOT NULL THEN CAST(speed AS DECIMAL(11, 1)) WHEN id IS NOT NULL THEN CAST(id AS DECIMAL(11, 1)) ELSE 0.0 END, CASE WHEN plate IS NOT NULL THEN plate ELSE '?' END, CASE WHEN id = 0 THEN NULL ELSE id END, CASE WHEN towing THEN 1 ELSE 2 END, id % 7
--> = a DECIMAL(11, 1), b VARCHAR, c INT, d INT, e BIGINT

SELECT ABS(speed) AS a, GREATEST(id, 5) AS b, LEAST(3, 1, 2) AS c, GREATEST(1, NULL) AS d FROM cars
--> 0 scan cars (id, speed): File("cars.csv"), Csv, Fail
--> 1 map CASE WHEN speed < 0.0 THEN 0.0 - speed ELSE speed END, CASE WHEN id IS NULL THEN NULL WHEN id >= 5 THEN id ELSE 5 END, 1, NULL
--> = a DECIMAL(5, 1), b INT, c INT, d INT

SELECT ROUND(speed) AS a, ROUND(id, 2) AS b, ROUND(-2.345, 2) AS c, ROUND(1.005e0, 2) AS d,
  ROUND(1e300, 2) AS e FROM cars
--> 0 scan cars (id, speed): File("cars.csv"), Csv, Fail
--> 1 map CAST(speed AS DECIMAL(5, 0)), id, -2.35, 1.01, 1e300
--> = a DECIMAL(5, 0), b INT, c DECIMAL(4, 2), d DOUBLE, e DOUBLE

-- A constant that fails is left to fail on a row that reaches it.
SELECT CASE WHEN towing THEN 1 / 0 END AS a FROM cars WHERE 1 < 2
--> 0 scan cars (towing): File("cars.csv"), Csv, Fail
--> 1 map CASE WHEN towing THEN 1 / 0 END
--> = a BIGINT

-- Views, WITH and subqueries merge into one filter and one map.
CREATE VIEW fast (car, kmh) AS SELECT id, speed * 1.6 FROM cars WHERE speed > 50;
WITH odd AS (SELECT * FROM fast WHERE car % 2 = 1), cars AS (SELECT car + 1 AS next, kmh FROM odd)
SELECT s.n FROM (SELECT * FROM cars WHERE kmh < 200) AS s (n, v)
--> 0 scan cars (id, speed): File("cars.csv"), Csv, Fail
--> 1 filter speed > 50.0, id % 2 = 1, speed * 1.6 < 200.00
--> 2 map id + 1
--> = n BIGINT

SELECT sped FROM cars
--> error: q.sql:2:8: unknown column `sped`
-->   2 | SELECT sped FROM cars
-->     |        ^^^^
-->   help: did you mean `speed`?

SELECT colour FROM cars
--> error: q.sql:2:8: unknown column `colour`
-->   2 | SELECT colour FROM cars
-->     |        ^^^^^^
-->   help: choose from ts, id, lane, speed, plate, odometer, mass, towing

SELECT car.id FROM cars
--> error: q.sql:2:8: unknown table `car`
-->   2 | SELECT car.id FROM cars
-->     |        ^^^
-->   help: did you mean `cars`?

SELECT id FROM car
--> error: q.sql:2:16: unknown table `car`
-->   2 | SELECT id FROM car
-->     |                ^^^
-->   help: did you mean `cars`?

SELECT id FROM cars WHERE plate = "AB12"
--> error: q.sql:2:35: unknown column `AB12`
-->   2 | SELECT id FROM cars WHERE plate = "AB12"
-->     |                                   ^^^^^^
-->   help: double quotes make a name; for text, write 'AB12'

SELECT x FROM (WITH inside AS (SELECT 1 AS x FROM cars) SELECT x FROM inside) a, inside
--> error: q.sql:2:82: unknown table `inside`
-->   2 | SELECT x FROM (WITH inside AS (SELECT 1 AS x FROM cars) SELECT x FROM inside) a, inside
-->     |                                                                                  ^^^^^^
-->   help: choose from cars, tolls, lanes

SELECT id FROM cars WHERE plate = 12
--> error: q.sql:2:27: cannot compare VARCHAR with INT
-->   2 | SELECT id FROM cars WHERE plate = 12
-->     |                           ^^^^^^^^^^
-->   help: convert a value with CAST(… AS type)

SELECT id FROM cars WHERE lane IN (1, 'two')
--> error: q.sql:2:39: cannot compare TINYINT with VARCHAR
-->   2 | SELECT id FROM cars WHERE lane IN (1, 'two')
-->     |                                       ^^^^^
-->   help: convert a value with CAST(… AS type)

SELECT ts + 5 FROM cars
--> error: q.sql:2:8: cannot compute TIMESTAMP + INT
-->   2 | SELECT ts + 5 FROM cars
-->     |        ^^^^^^
-->   help: write a length as INTERVAL '5' SECOND, and a time as TIMESTAMP '2024-05-13 15:00:00'

SELECT id + INTERVAL '5' SECOND FROM cars
--> error: q.sql:2:8: cannot compute INT + INTERVAL
-->   2 | SELECT id + INTERVAL '5' SECOND FROM cars
-->     |        ^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: write a length as INTERVAL '5' SECOND, and a time as TIMESTAMP '2024-05-13 15:00:00'

SELECT id FROM cars WHERE ABS(speed)
--> error: q.sql:2:27: a condition must be BOOLEAN, but this is DECIMAL(5, 1)
-->   2 | SELECT id FROM cars WHERE ABS(speed)
-->     |                           ^^^^^^^^^^
-->   help: compare it with something

SELECT id FROM cars WHERE ts > '13/05/2024'
--> error: q.sql:2:27: the TIMESTAMP '13/05/2024' is malformed
-->   2 | SELECT id FROM cars WHERE ts > '13/05/2024'
-->     |                           ^^^^^^^^^^^^^^^^^
-->   help: write it as '2024-05-13 15:00:00'

SELECT CASE WHEN towing THEN 1 ELSE 'no' END FROM cars
--> error: q.sql:2:8: the alternatives have no common type: INT, VARCHAR
-->   2 | SELECT CASE WHEN towing THEN 1 ELSE 'no' END FROM cars
-->     |        ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: convert a value with CAST(… AS type)

SELECT CAST(ts AS BIGINT) FROM cars
--> error: q.sql:2:8: cannot cast TIMESTAMP to BIGINT
-->   2 | SELECT CAST(ts AS BIGINT) FROM cars
-->     |        ^^^^^^^^^^^^^^^^^^
-->   help: count its seconds with EPOCH(x)

SELECT CAST(id AS INTT) FROM cars
--> error: q.sql:2:8: unknown type `INTT`
-->   2 | SELECT CAST(id AS INTT) FROM cars
-->     |        ^^^^^^^^^^^^^^^^
-->   help: did you mean `INT`?

SELECT INTERVAL '1' MONTH FROM cars
--> error: q.sql:2:8: a MONTH has no fixed length
-->   2 | SELECT INTERVAL '1' MONTH FROM cars
-->     |        ^^^^^^^^^^^^^^^^^^
-->   help: add a whole number of them straight to a time, or count in DAY or WEEK

SELECT INTERVAL '0.0000000001' SECOND FROM cars
--> error: q.sql:2:8: cannot read the interval '0.0000000001'
-->   2 | SELECT INTERVAL '0.0000000001' SECOND FROM cars
-->     |        ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: write it as INTERVAL '1.5' SECOND, in whole nanoseconds and under 292 years

SELECT INTERVAL '5 secnds' FROM cars
--> error: q.sql:2:8: unknown unit `secnds`
-->   2 | SELECT INTERVAL '5 secnds' FROM cars
-->     |        ^^^^^^^^^^^^^^^^^^^
-->   help: did you mean `SECOND`?

SELECT 123456789012345678901234567890123456789 FROM cars
--> error: q.sql:2:8: the number has more than 38 digits
-->   2 | SELECT 123456789012345678901234567890123456789 FROM cars
-->     |        ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: write it with an exponent, as in 1.5e40, to make it a DOUBLE

SELECT COALESE(id, 0) FROM cars
--> error: q.sql:2:8: the function `COALESE` is not supported
-->   2 | SELECT COALESE(id, 0) FROM cars
-->     |        ^^^^^^^
-->   help: did you mean `COALESCE`?

SELECT NULLIF(id) FROM cars
--> error: q.sql:2:8: wrong arguments to NULLIF
-->   2 | SELECT NULLIF(id) FROM cars
-->     |        ^^^^^^
-->   help: write NULLIF(a, b)

SELECT ROUND(speed, id) FROM cars
--> error: q.sql:2:8: ROUND needs a constant number of digits
-->   2 | SELECT ROUND(speed, id) FROM cars
-->     |        ^^^^^
-->   help: give one from -21 to 21

-- Carets take in whole parentheses.
SELECT id FROM cars WHERE (id + 1) * 2 = (plate)
--> error: q.sql:3:27: cannot compare BIGINT with VARCHAR
-->   3 | SELECT id FROM cars WHERE (id + 1) * 2 = (plate)
-->     |                           ^^^^^^^^^^^^^^^^^^^^^^
-->   help: convert a value with CAST(… AS type)

SELECT id FROM cars WHERE CAST(id AS BIGINT) = plate
--> error: q.sql:2:27: cannot compare BIGINT with VARCHAR
-->   2 | SELECT id FROM cars WHERE CAST(id AS BIGINT) = plate
-->     |                           ^^^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: convert a value with CAST(… AS type)

SELECT CAST(idd AS BIGINT) FROM cars
--> error: q.sql:2:13: unknown column `idd`
-->   2 | SELECT CAST(idd AS BIGINT) FROM cars
-->     |             ^^^
-->   help: did you mean `id`?
