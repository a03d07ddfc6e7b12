-- Only the statement that waits on time reads through the watermark.
CREATE TABLE out (id BIGINT, note VARCHAR) WITH ('path' = 'out.csv');
EXECUTE STATEMENT SET BEGIN
INSERT INTO out (id) SELECT id FROM cars;
INSERT OVERWRITE out (SELECT COUNT(*), 'count' FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_end);
END;
--> 0 scan cars (ts, id): File("cars.csv"), Csv, Fail
--> 1 map CAST(id AS BIGINT), NULL
--> 2 (0) watermark less 2 s
--> 3 aggregate 1 min of ts every 1 min
-->     calls count(*)
--> 4 map COUNT(*), 'count'
--> 5 (1, 4) union
--> 6 write out
--> = id BIGINT, note VARCHAR

CREATE TABLE out (id BIGINT, note VARCHAR) WITH ('path' = 'out.csv');
INSERT INTO out SELECT id FROM cars
--> error: q.sql:3:13: wrong number of columns for `out`: expected 2, found 1
-->   3 | INSERT INTO out SELECT id FROM cars
-->     |             ^^^
-->   help: select one value for each, or list the columns after the table's name

CREATE TABLE out (id BIGINT, note VARCHAR) WITH ('path' = 'out.csv');
INSERT INTO out SELECT speed, plate FROM cars
--> error: q.sql:3:13: `id` is BIGINT, but the query gives DECIMAL(5, 1) for it
-->   3 | INSERT INTO out SELECT speed, plate FROM cars
-->     |             ^^^
-->   help: values go to columns by position; reorder them, or convert this one with CAST

CREATE TABLE out (id BIGINT, note VARCHAR) WITH ('path' = 'out.csv');
INSERT INTO out (id, not_e) SELECT id, plate FROM cars
--> error: q.sql:3:22: unknown column `not_e`
-->   3 | INSERT INTO out (id, not_e) SELECT id, plate FROM cars
-->     |                      ^^^^^
-->   help: did you mean `note`?

CREATE VIEW v AS SELECT * FROM lanes;
INSERT INTO v SELECT * FROM lanes
--> error: q.sql:3:13: `v` is a view, so it takes no rows
-->   3 | INSERT INTO v SELECT * FROM lanes
-->     |             ^
-->   help: insert into a table that has a 'path' or a 'topic'
