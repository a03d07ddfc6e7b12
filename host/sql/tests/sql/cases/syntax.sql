SELECT id FORM cars
--> error: q.sql:2:16: expected `;`, found `cars`
-->   2 | SELECT id FORM cars
-->     |                ^^^^
-->   help: if `FORM` is meant as a keyword, write `FROM`

SELEC id FROM cars
--> error: q.sql:2:1: the statement `SELEC` is not supported
-->   2 | SELEC id FROM cars
-->     | ^^^^^
-->   help: did you mean `SELECT`?

SELECT id, FROM cars
--> error: q.sql:2:12: expected an expression, found `FROM`
-->   2 | SELECT id, FROM cars
-->     |            ^^^^
-->   help: look just before it for something missing or extra

SELECT id FROM cars WHERE id > AND towing
--> error: q.sql:2:32: expected an expression, found `AND`
-->   2 | SELECT id FROM cars WHERE id > AND towing
-->     |                                ^^^
-->   help: look just before it for something missing or extra

SELECT id FROM cars WHERE
--> error: q.sql:2:26: expected an expression, found the end of the script
-->   2 | SELECT id FROM cars WHERE
-->     |                          ^
-->   help: complete the statement

SELECT id FROM cars WHERE plate = 'AB12
--> error: q.sql:2:35: unterminated string literal
-->   2 | SELECT id FROM cars WHERE plate = 'AB12
-->     |                                   ^
-->   help: close each quote and comment; write a quote inside text as ''

SELECT CASE WHEN towing THEN 1 FROM cars
--> error: q.sql:2:32: expected END, found `FROM`
-->   2 | SELECT CASE WHEN towing THEN 1 FROM cars
-->     |                                ^^^^
-->   help: look just before it for something missing or extra

SELECT CAST(id, INT) FROM cars
--> error: q.sql:2:15: expected AS, found `,`
-->   2 | SELECT CAST(id, INT) FROM cars
-->     |               ^
-->   help: look just before it for something missing or extra

-- The fault is found inside the subquery.
SELECT * FROM (SELECT * FROM (SELECT id, lane FROM cars WHER towing) a) b
--> error: q.sql:3:62: expected `)`, found `towing`
-->   3 | SELECT * FROM (SELECT * FROM (SELECT id, lane FROM cars WHER towing) a) b
-->     |                                                              ^^^^^^
-->   help: if `WHER` is meant as a keyword, write `WHERE`

SELECT * FROM (SELECT id FROM cars) a b
--> error: q.sql:2:39: expected `;`, found `b`
-->   2 | SELECT * FROM (SELECT id FROM cars) a b
-->     |                                       ^
-->   help: look just before it for something missing or extra

CREATE VIEW v AS SELECT id FROM cars
SELECT * FROM v
--> error: q.sql:3:1: expected `;`, found `SELECT`
-->   3 | SELECT * FROM v
-->     | ^^^^^^
-->   help: look just before it for something missing or extra

CREATE VIEW v AS SELECT id FROM cars;
--> error: q.sql:2:38: the script has no SELECT
-->   2 | CREATE VIEW v AS SELECT id FROM cars;
-->     |                                      ^
-->   help: end it with the query to run

SELECT id FROM cars; SELECT id FROM tolls
--> error: q.sql:2:22: a statement follows the SELECT
-->   2 | SELECT id FROM cars; SELECT id FROM tolls
-->     |                      ^^^^^^
-->   help: a script ends with its one SELECT; make others views, or INSERT them

INSERT INTO tolls SELECT * FROM tolls
--> error: q.sql:2:13: the script both writes and reads `tolls`
-->   2 | INSERT INTO tolls SELECT * FROM tolls
-->     |             ^^^^^
-->   help: statements run together: declare the rows as a view, and read that

SELECT 1
--> error: q.sql:2:1: SELECT without FROM is not supported
-->   2 | SELECT 1
-->     | ^^^^^^
-->   help: name a table to read

SELECT DISTINCT id FROM cars
--> 0 scan cars (id): File("cars.csv"), Csv, Fail
--> 1 totals
-->     keys id
--> = id INT

SELECT id FROM (SELECT id FROM cars) ORDER BY id
--> 0 scan cars (id): File("cars.csv"), Csv, Fail
--> 1 map id
--> 2 order at the end by id
--> = id INT

SELECT id FROM cars LIMIT 10
--> 0 scan cars (id): File("cars.csv"), Csv, Fail
--> 1 limit 10 after 0
--> 2 map id
--> = id INT

SELECT id FROM cars WHERE id IN (SELECT id FROM tolls)
--> 0 scan cars (id): File("cars.csv"), Csv, Fail
--> 1 map id
--> 2 scan tolls (id): File("tolls.jsonl"), JsonLines, Fail
--> 3 totals
-->     keys id
--> 4 (1, 3) marking join to input 1
-->     keys cars.id = id
--> 5 filter #matched
--> 6 map cars.id
--> = id INT

SELECT id FROM cars WHERE plate LIKE 'A%'
--> 0 scan cars (id, plate): File("cars.csv"), Csv, Fail
--> 1 filter plate LIKE 'A%'
--> 2 map id
--> = id INT

SELECT plate || '!' FROM cars
--> 0 scan cars (plate): File("cars.csv"), Csv, Fail
--> 1 map CONCAT(plate, '!')
--> = plate || '!' VARCHAR

SELECT LAG(id) OVER (PARTITION BY lane ORDER BY ts) FROM cars
--> 0 scan cars (ts, id, lane): File("cars.csv"), Csv, Fail
--> 1 watermark less 2 s
--> 2 map ts, id, lane
--> 3 order as time passes by ts
--> 4 over Rows Some(-1)..=Some(-1), by time
-->     order ts
-->     keys lane
-->     calls last_value(id)
--> 5 map LAG
--> = LAG(id) OVER (PARTITION BY lane ORDER BY ts) INT

SELECT EXTRACT(HOUR FROM ts) FROM cars
--> 0 scan cars (ts): File("cars.csv"), Csv, Fail
--> 1 map EXTRACT(HOUR FROM ts)
--> = EXTRACT(HOUR FROM ts) BIGINT

SELECT COUNT(*) FROM cars GROUP BY ts, ROLLUP (lane)
--> error: q.sql:2:40: ROLLUP, CUBE or GROUPING SETS is not supported
-->   2 | SELECT COUNT(*) FROM cars GROUP BY ts, ROLLUP (lane)
-->     |                                        ^^^^^^^^^^^^^
-->   help: write a query for each grouping, with UNION ALL between

SELECT * FROM (VALUES (1), (2))
--> error: q.sql:2:23: VALUES is not supported
-->   2 | SELECT * FROM (VALUES (1), (2))
-->     |                       ^^^^^^^^
-->   help: put the rows in a file, or use CASE

SELECT * FROM traffic.cars
--> error: q.sql:2:15: the dotted name `traffic.cars` is not supported
-->   2 | SELECT * FROM traffic.cars
-->     |               ^^^^^^^^^^^^
-->   help: write its last part alone

-- Carets count characters, not bytes.
SELECT 'é→' AS größe,	größer FROM cars
--> error: q.sql:3:23: unknown column `größer`
-->   3 | SELECT 'é→' AS größe, größer FROM cars
-->     |                       ^^^^^^
-->   help: choose from ts, id, lane, speed, plate, odometer, mass, towing

SELECT * FROM cars MATCH_RECOGNIZE (PARTITION BY id PATTERN (A) DEFINE A AS towing)
--> error: q.sql:2:20: MATCH_RECOGNIZE is not supported
-->   2 | SELECT * FROM cars MATCH_RECOGNIZE (PARTITION BY id PATTERN (A) DEFINE A AS towing)
-->     |                    ^^^^^^^^^^^^^^^
-->   help: use LAG and LEAD, or join the table with itself within time bounds

CREATE TABLE t (ts TIMESTAMP METADATA FROM 'timestamp') WITH ('path' = 't'); SELECT ts FROM t
--> error: q.sql:2:30: a METADATA column is not supported
-->   2 | CREATE TABLE t (ts TIMESTAMP METADATA FROM 'timestamp') WITH ('path' = 't'); SELECT ts FROM t
-->     |                              ^^^^^^^^
-->   help: declare only the columns that the rows hold

-- A name near the fault is not taken for a clause.
SELECT metadata, FROM cars
--> error: q.sql:3:18: expected an expression, found `FROM`
-->   3 | SELECT metadata, FROM cars
-->     |                  ^^^^
-->   help: look just before it for something missing or extra

SELECT id FROM cars WHERE EXISTS (SELECT 1 FROM tolls)
--> 0 scan cars (id): File("cars.csv"), Csv, Fail
--> 1 map id
--> 2 scan tolls (): File("tolls.jsonl"), JsonLines, Fail
--> 3 map TRUE
--> 4 totals
-->     keys #any
--> 5 (1, 4) marking join to input 1
--> 6 filter #matched
--> 7 map cars.id
--> = id INT

SELECT TRY_CAST(plate AS INT) FROM cars
--> 0 scan cars (plate): File("cars.csv"), Csv, Fail
--> 1 map TRY_CAST(plate AS INT)
--> = TRY_CAST(plate AS INT) INT
