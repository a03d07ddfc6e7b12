-- Constants fold, and a chain of || is one call.
SELECT UPPER('a') || plate || '-' || id AS a, POSITION('B' IN plate) AS b, TRIM(LEADING 'x' FROM plate) AS c,
  plate NOT LIKE 'A!%%' ESCAPE '!' AS d, REGEXP_EXTRACT(plate, '(\d+)', 1) AS e, LENGTH('Zoë') AS f FROM cars
--> 0 scan cars (id, plate): File("cars.csv"), Csv, Fail
--> 1 map CONCAT('A', plate, '-', CAST(id AS VARCHAR)), INSTR(plate, 'B'), LTRIM(plate, 'x'), NOT plate LIKE 'A!%%' ESCAPE '!', REGEXP_EXTRACT(plate, '(\d+)', 1), 3
--> = a VARCHAR, b BIGINT, c VARCHAR, d BOOLEAN, e VARCHAR, f BIGINT

SELECT FLOOR(speed) AS a, CEIL(id) AS b, ROUND(lane, -1) AS c, TRUNC(mass, 2) AS d, POWER(id, 2) AS e,
  TRY_CAST(plate AS INT) AS f FROM cars
--> 0 scan cars (id, lane, speed, plate, mass): File("cars.csv"), Csv, Fail
--> 1 map FLOOR(speed), id, ROUND(lane, -1), TRUNCATE(mass, 2), POWER(CAST(id AS DOUBLE), 2.0), TRY_CAST(plate AS INT)
--> = a DECIMAL(5, 0), b INT, c BIGINT, d DOUBLE, e DOUBLE, f INT

SELECT HOUR(ts) AS a, CAST(ts AS DATE) AS b, ts - INTERVAL '1' YEAR AS c, DATE_DIFF('month', ts, issued) AS d,
  DATE_FORMAT(ts, 'HH:mm') AS e, ts AT TIME ZONE 'europe/berlin' AS f, EPOCH_MS(id) AS g FROM tolls
--> 0 scan tolls (ts, id, issued): File("tolls.jsonl"), JsonLines, Fail
--> 1 map EXTRACT(HOUR FROM ts), FLOOR(ts TO INTERVAL '1 d'), ADD_MONTHS(ts, -12), DATE_DIFF(INTERVAL '1' MONTH, ts, issued), DATE_FORMAT(ts, 'HH:mm'), CONVERT_TZ(ts, 'UTC', 'Europe/Berlin'), CAST(id * 1000000 AS TIMESTAMP)
--> = a BIGINT, b TIMESTAMP, c TIMESTAMP, d BIGINT, e VARCHAR, f TIMESTAMP, g TIMESTAMP

-- Calls that cannot fail run below a join, and those that can do not.
SELECT c.id FROM cars c JOIN tolls t ON t.ts = c.ts AND DATE(t.issued) = DATE(c.ts)
WHERE LOWER(c.plate) || '!' LIKE 'a%' AND HOUR(t.issued) * 60 > 90 AND FLOOR(c.speed) > 3
  AND REPEAT(c.plate, 2) <> 'aa' AND ROUND(c.odometer, -3) > 0
--> 0 scan cars (ts, id, speed, plate, odometer): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 filter CONCAT(LOWER(plate), '!') LIKE 'a%', FLOOR(speed) > 3
--> 3 map ts, id, plate, odometer, FLOOR(ts TO INTERVAL '1 d')
--> 4 scan tolls (ts, issued): File("tolls.jsonl"), JsonLines, Fail
--> 5 watermark less 0 s
--> 6 filter EXTRACT(HOUR FROM issued) * 60 > 90
--> 7 map ts, FLOOR(issued TO INTERVAL '1 d')
--> 8 (3, 7) inner join t.ts - c.ts in [0 s, 0 s]
-->     keys FLOOR(ts TO INTERVAL '1 d') = FLOOR(issued TO INTERVAL '1 d')
-->     if REPEAT(c.plate, 2) <> 'aa', ROUND(c.odometer, -3) > 0
-->     shift 0 s, 0 s
--> 9 map c.id
--> = id INT

-- A call is a key wherever it is written alike.
SELECT REGEXP_EXTRACT(plate, '^..') AS town, COUNT(*) AS n
FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' HOUR)
GROUP BY window_end, REGEXP_EXTRACT(plate, '^..')
--> 0 scan cars (ts, plate): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, REGEXP_EXTRACT(plate, '^..', 0)
--> 3 aggregate 1 h of ts every 1 h
-->     keys REGEXP_EXTRACT(plate, '^..')
-->     calls count(*)
--> 4 map REGEXP_EXTRACT(plate, '^..'), n
--> = town VARCHAR, n BIGINT

SELECT UPPER(id) FROM cars
--> error: q.sql:2:14: UPPER expects text, but this is INT
-->   2 | SELECT UPPER(id) FROM cars
-->     |              ^^
-->   help: convert a value with CAST(… AS type)

SELECT LPAD(plate) FROM cars
--> error: q.sql:2:8: wrong arguments to LPAD
-->   2 | SELECT LPAD(plate) FROM cars
-->     |        ^^^^
-->   help: write LPAD(text, length[, padding])

SELECT SUBSTRING(plate FROM 1.5) FROM cars
--> error: q.sql:2:29: SUBSTRING expects an integer, but this is DECIMAL(2, 1)
-->   2 | SELECT SUBSTRING(plate FROM 1.5) FROM cars
-->     |                             ^^^
-->   help: convert a value with CAST(… AS type)

SELECT YEAR(plate) FROM cars
--> error: q.sql:2:13: YEAR expects a TIMESTAMP, but this is VARCHAR
-->   2 | SELECT YEAR(plate) FROM cars
-->     |             ^^^^^
-->   help: convert a value with CAST(… AS type)

SELECT EXTRACT(CENTURY FROM ts) FROM cars
--> error: q.sql:2:29: unknown part `CENTURY`
-->   2 | SELECT EXTRACT(CENTURY FROM ts) FROM cars
-->     |                             ^^
-->   help: choose from EPOCH, YEAR, ISOYEAR, QUARTER, MONTH, WEEK, DAY, DOY, DOW, ISODOW, HOUR, MINUTE, SECOND, MILLISECOND, MICROSECOND, NANOSECOND, …

SELECT EXTRACT(MONTH FROM issued - ts) FROM tolls
--> error: q.sql:2:27: an INTERVAL has no MONTH
-->   2 | SELECT EXTRACT(MONTH FROM issued - ts) FROM tolls
-->     |                           ^^^^^^^^^^^
-->   help: take DAY or a smaller part, or EPOCH for the whole in seconds

SELECT DATE_TRUNC('huor', ts) FROM cars
--> error: q.sql:2:19: unknown unit `huor`
-->   2 | SELECT DATE_TRUNC('huor', ts) FROM cars
-->     |                   ^^^^^^
-->   help: did you mean `HOUR`?

SELECT TIME_BUCKET(INTERVAL '0' SECOND, ts) FROM cars
--> error: q.sql:2:20: the width must be positive
-->   2 | SELECT TIME_BUCKET(INTERVAL '0' SECOND, ts) FROM cars
-->     |                    ^^^^^^^^^^^^^^^^^^^
-->   help: write it as INTERVAL '5' MINUTE

SELECT CAST(id AS DATE) FROM cars
--> error: q.sql:2:8: cannot cast INT to TIMESTAMP
-->   2 | SELECT CAST(id AS DATE) FROM cars
-->     |        ^^^^^^^^^^^^^^^^
-->   help: use TO_TIMESTAMP(n) for seconds since 1970, or EPOCH_MS(n) for milliseconds

SELECT id + INTERVAL '1' MONTH FROM cars
--> error: q.sql:2:8: adding months expects a TIMESTAMP, but this is INT
-->   2 | SELECT id + INTERVAL '1' MONTH FROM cars
-->     |        ^^
-->   help: convert a value with CAST(… AS type)

SELECT DATE_FORMAT(ts, 'YYYY-MM-DD') FROM cars
--> error: q.sql:2:24: cannot read `YYYY` in the pattern
-->   2 | SELECT DATE_FORMAT(ts, 'YYYY-MM-DD') FROM cars
-->     |                        ^^^^^^^^^^^^
-->   help: write it as 'yyyy-MM-dd HH:mm:ss.SSS', with other letters in quotes: ''T''

SELECT DATE_FORMAT(ts, '%Y') FROM cars
--> error: q.sql:2:24: cannot read `%` in the pattern
-->   2 | SELECT DATE_FORMAT(ts, '%Y') FROM cars
-->     |                        ^^^^
-->   help: write it as 'yyyy-MM-dd HH:mm:ss', or use STRFTIME or STRPTIME

SELECT ts AT TIME ZONE 'Europe/Berlim' FROM cars
--> error: q.sql:2:24: unknown time zone `Europe/Berlim`
-->   2 | SELECT ts AT TIME ZONE 'Europe/Berlim' FROM cars
-->     |                        ^^^^^^^^^^^^^^^
-->   help: did you mean 'Europe/Berlin'?

SELECT REGEXP(plate, '(a') FROM cars
--> error: q.sql:2:22: bad regular expression: unclosed group
-->   2 | SELECT REGEXP(plate, '(a') FROM cars
-->     |                      ^^^^
-->   help: write \ before a symbol that stands for itself; patterns cannot look around or back

SELECT REGEXP(plate, plate) FROM cars
--> error: q.sql:2:22: REGEXP needs a constant pattern
-->   2 | SELECT REGEXP(plate, plate) FROM cars
-->     |                      ^^^^^
-->   help: write it as text in single quotes

SELECT REGEXP(plate, '(\w{100}){100}') FROM cars
--> error: q.sql:2:22: bad regular expression: it repeats too much to compile
-->   2 | SELECT REGEXP(plate, '(\w{100}){100}') FROM cars
-->     |                      ^^^^^^^^^^^^^^^^
-->   help: write \ before a symbol that stands for itself; patterns cannot look around or back

SELECT REGEXP_REPLACE(plate, '(a)', '$2') FROM cars
--> error: q.sql:2:37: the pattern has no such group
-->   2 | SELECT REGEXP_REPLACE(plate, '(a)', '$2') FROM cars
-->     |                                     ^^^^
-->   help: name a constant one from 0, which is the whole match, to 1

SELECT plate LIKE 'a' ESCAPE '!!' FROM cars
--> error: q.sql:2:30: ESCAPE takes one character
-->   2 | SELECT plate LIKE 'a' ESCAPE '!!' FROM cars
-->     |                              ^^^^
-->   help: write it as ESCAPE '\'

SELECT JSON_VALUE(plate, 'a.b') FROM cars
--> error: q.sql:2:26: cannot read the path 'a.b'
-->   2 | SELECT JSON_VALUE(plate, 'a.b') FROM cars
-->     |                          ^^^^^
-->   help: write it as '$.order.items[0]."unit price"'

SELECT id FROM cars WHERE ts > CURRENT_TIMESTAMP
--> error: q.sql:2:32: CURRENT_TIMESTAMP is not supported: the answer would depend on the run
-->   2 | SELECT id FROM cars WHERE ts > CURRENT_TIMESTAMP
-->     |                                ^^^^^^^^^^^^^^^^^
-->   help: use a row's event time, or a literal such as TIMESTAMP '2024-05-13 15:00:00'

SELECT RAND() FROM cars
--> error: q.sql:2:8: RAND is not supported: the answer would depend on the run
-->   2 | SELECT RAND() FROM cars
-->     |        ^^^^
-->   help: to sample rows, test a column, as in `id % 100 = 0`
