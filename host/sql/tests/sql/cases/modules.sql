CREATE ROUTE FROM cars WHEN speed > 100 AND lane + 1 = 2 THEN fast WHEN towing THEN slow ELSE other;
SELECT id FROM slow UNION ALL SELECT id FROM other
--> 0 scan cars (id, lane, speed, towing): File("cars.csv"), Csv, Fail
--> 1 filter speed <= 100.0 OR speed IS NULL OR lane + 1 <> 2 OR lane IS NULL, towing
--> 2 map id
--> 3 (0) filter speed <= 100.0 OR speed IS NULL OR lane + 1 <> 2 OR lane IS NULL, NOT towing OR towing IS NULL
--> 4 map id
--> 5 (2, 4) union
--> = id INT

CREATE ROUTE FROM cars WHEN speed THEN a; SELECT id FROM a
--> error: q.sql:2:29: a condition must be BOOLEAN, but this is DECIMAL(5, 1)
-->   2 | CREATE ROUTE FROM cars WHEN speed THEN a; SELECT id FROM a
-->     |                             ^^^^^
-->   help: compare it with something

CREATE ROUTE FROM cars WHEN towing THEN a ELSE a; SELECT id FROM a
--> error: q.sql:2:48: `a` is declared twice
-->   2 | CREATE ROUTE FROM cars WHEN towing THEN a ELSE a; SELECT id FROM a
-->     |                                                ^
-->   help: rename one of them; names match in any letter case

CREATE ROUTE lanes FROM cars WHEN towing THEN a
--> error: q.sql:2:14: expected FROM: a route has no name, but its branches do
-->   2 | CREATE ROUTE lanes FROM cars WHEN towing THEN a
-->     |              ^^^^^
-->   help: write CREATE ROUTE FROM t WHEN x > 0 THEN high ELSE low

CREATE VIEW counts(t TABLE, size INTERVAL, least DECIMAL(4, 1)) AS
SELECT SUM(id * least) AS n FROM TUMBLE(t, DESCRIPTOR(ts), size) WHERE id > least GROUP BY window_end;
SELECT counts.n FROM counts(TABLE tolls, least => 3, size => INTERVAL '1' HOUR)
--> 0 scan tolls (ts, id): File("tolls.jsonl"), JsonLines, Fail
--> 1 watermark less 0 s
--> 2 filter id > 3
--> 3 map ts, id * 3.0
--> 4 aggregate 1 h of ts every 1 h
-->     calls sum(id * 3.0)
--> 5 map n
--> = n DECIMAL(38, 1)

-- A parameter hides a column, and a table shows only what is declared of it.
CREATE VIEW top(t TABLE (lane BIGINT), lane INT) AS SELECT * FROM t WHERE t.lane > lane LIMIT lane;
CREATE VIEW outer_one(n INT) AS SELECT * FROM top(cars, n + 1);
SELECT * FROM outer_one(2)
--> 0 scan cars (lane): File("cars.csv"), Csv, Fail
--> 1 filter lane > 3
--> 2 map CAST(lane AS BIGINT)
--> 3 limit 3 after 0
--> = lane BIGINT

CREATE VIEW v(n INT) AS SELECT n FROM cars; SELECT * FROM v(1.5)
--> error: q.sql:2:61: the parameter `n` is INT, but this is DECIMAL(2, 1)
-->   2 | CREATE VIEW v(n INT) AS SELECT n FROM cars; SELECT * FROM v(1.5)
-->     |                                                             ^^^
-->   help: give such a value, or CAST this one

CREATE VIEW v(n TINYINT) AS SELECT n FROM cars; SELECT * FROM v(300)
--> error: q.sql:2:65: the parameter `n` is TINYINT, but this has no such value
-->   2 | CREATE VIEW v(n TINYINT) AS SELECT n FROM cars; SELECT * FROM v(300)
-->     |                                                                 ^^^
-->   help: give a constant that is in range

CREATE VIEW v(n INT) AS SELECT n FROM cars; SELECT * FROM v(TABLE cars)
--> error: q.sql:2:67: the parameter `n` is INT, but this is a table
-->   2 | CREATE VIEW v(n INT) AS SELECT n FROM cars; SELECT * FROM v(TABLE cars)
-->     |                                                                   ^^^^
-->   help: check the order of the arguments

CREATE VIEW v(t TABLE, n INT) AS SELECT n FROM t; SELECT * FROM v(cars)
--> error: q.sql:2:65: expected 2 arguments, found 1
-->   2 | CREATE VIEW v(t TABLE, n INT) AS SELECT n FROM t; SELECT * FROM v(cars)
-->     |                                                                 ^
-->   help: write v(TABLE t, n)

CREATE VIEW v(t TABLE (plate INT)) AS SELECT * FROM t; SELECT * FROM v(TABLE cars)
--> error: q.sql:2:78: the parameter `t` needs `plate` INT, but in this table it is VARCHAR
-->   2 | CREATE VIEW v(t TABLE (plate INT)) AS SELECT * FROM t; SELECT * FROM v(TABLE cars)
-->     |                                                                              ^^^^
-->   help: pass a subquery that selects it so

CREATE VIEW v(t TABLE (plate VARCHAR)) AS SELECT * FROM t; SELECT * FROM v(TABLE tolls)
--> error: q.sql:2:82: the parameter `t` needs `plate` VARCHAR, but this table has no such column
-->   2 | CREATE VIEW v(t TABLE (plate VARCHAR)) AS SELECT * FROM t; SELECT * FROM v(TABLE tolls)
-->     |                                                                                  ^^^^^
-->   help: pass a subquery that selects it so

CREATE VIEW v(t TABLE) AS SELECT speed FROM t;
SELECT * FROM v(TABLE tolls)
--> error: q.sql:3:15: in `v`, at 2:34: unknown column `speed`
-->   3 | SELECT * FROM v(TABLE tolls)
-->     |               ^
-->   help: choose from ts, id, paid, issued

-- A view sees only what is declared before it, so it cannot call itself.
CREATE VIEW v(n INT) AS SELECT * FROM v(n); SELECT * FROM v(1)
--> error: q.sql:3:59: in `v`, at 3:39: the table function `v` is not supported
-->   3 | CREATE VIEW v(n INT) AS SELECT * FROM v(n); SELECT * FROM v(1)
-->     |                                                           ^
-->   help: use TUMBLE, HOP, SESSION, BSORT, CHANGES, FUSE, LATEST, or one that is declared before this

CREATE VIEW v(n INT) AS SELECT * FROM w;
WITH w AS (SELECT id FROM cars) SELECT * FROM v(1)
--> error: q.sql:3:47: in `v`, at 2:39: unknown table `w`
-->   3 | WITH w AS (SELECT id FROM cars) SELECT * FROM v(1)
-->     |                                               ^
-->   help: choose from cars, tolls, lanes

CREATE VIEW v(n INT, N INT) AS SELECT n FROM cars; SELECT id FROM cars
--> error: q.sql:2:22: `N` is declared twice
-->   2 | CREATE VIEW v(n INT, N INT) AS SELECT n FROM cars; SELECT id FROM cars
-->     |                      ^
-->   help: rename one of them; names match in any letter case

SELECT * FROM cars(1)
--> error: q.sql:2:15: `cars` has no parameters
-->   2 | SELECT * FROM cars(1)
-->     |               ^^^^
-->   help: write its name with no parentheses
