-- The fields of a ROW are columns, named by their paths.
CREATE TABLE t (pos ROW<lat DOUBLE, fix ROW<n INT, q ROW<z INT>>>, car ROW(id INT, `on` ROW<a INT>),
  `x.y` INT, x.z INT) WITH ('path' = 't.jsonl');
SELECT * FROM t
--> 0 scan t (pos.lat, pos.fix.n, pos.fix.q.z, car.id, car.on.a, x.y, x.z): File("t.jsonl"), JsonLines, Fail
--> 1 map pos.lat, pos.fix.n, pos.fix.q.z, car.id, car.on.a, x.y, x.z
--> = pos.lat DOUBLE, pos.fix.n INT, pos.fix.q.z INT, car.id INT, car.on.a INT, x.y INT, x.z INT

CREATE TABLE t (meta ROW<ts TIMESTAMP(3)>, WATERMARK FOR meta.ts AS `meta.ts`) WITH ('path' = 't');
SELECT COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(`meta.ts`), INTERVAL '1' HOUR) GROUP BY window_start
--> 0 scan t (meta.ts): File("t"), Csv, Fail
--> 1 watermark less 0 s
--> 2 aggregate 1 h of meta.ts every 1 h
-->     calls count(*)
--> 3 map COUNT(*)
--> = COUNT(*) BIGINT

CREATE TABLE t (a ROW<b INT>, `A.b` INT) WITH ('path' = 't'); SELECT 1 FROM t
--> error: q.sql:2:31: `A.b` is declared twice
-->   2 | CREATE TABLE t (a ROW<b INT>, `A.b` INT) WITH ('path' = 't'); SELECT 1 FROM t
-->     |                               ^^^^^
-->   help: rename one of them; names match in any letter case

CREATE TABLE t (a ROW<b INT) WITH ('path' = 't'); SELECT 1 FROM t
--> error: q.sql:2:28: expected `,` or `>`, found `)`
-->   2 | CREATE TABLE t (a ROW<b INT) WITH ('path' = 't'); SELECT 1 FROM t
-->     |                            ^
-->   help: look just before it for something missing or extra

CREATE TABLE t (a ROW<b INT>>) WITH ('path' = 't'); SELECT 1 FROM t
--> error: q.sql:2:28: expected `,` or `>`, found `>>`
-->   2 | CREATE TABLE t (a ROW<b INT>>) WITH ('path' = 't'); SELECT 1 FROM t
-->     |                            ^^
-->   help: look just before it for something missing or extra

-- Options that say how values are written.
CREATE TABLE t (n INT) WITH ('path' = 't', 'csv.field-delimiter' = '\t', 'csv.null-literal' = 'NA',
  'encoding' = 'latin-1', 'decimal' = ',', 'date-order' = 'DMY', 'epoch-unit' = 'ms');
SELECT n FROM t
--> 0 scan t (n): File("t"), Csv, Fail
--> 1 map n
--> = n INT

CREATE TABLE t (n INT) WITH ('path' = 't', 'delimiter' = '||'); SELECT n FROM t
--> error: q.sql:2:58: `||` cannot separate fields
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't', 'delimiter' = '||'); SELECT n FROM t
-->     |                                                          ^^^^
-->   help: write one ASCII character that is no letter, digit or quote, or '\t' for a tab

CREATE TABLE t (n INT) WITH ('path' = 't', 'null' = '', 'csv.null-literal' = ''); SELECT n FROM t
--> error: q.sql:2:78: 'null' and 'csv.null-literal' are the same option
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't', 'null' = '', 'csv.null-literal' = ''); SELECT n FROM t
-->     |                                                                              ^^
-->   help: remove one of them

CREATE TABLE t (n INT) WITH ('path' = 't', 'encoding' = 'ebcdic'); SELECT n FROM t
--> error: q.sql:2:57: unknown encoding `ebcdic`
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't', 'encoding' = 'ebcdic'); SELECT n FROM t
-->     |                                                         ^^^^^^^^
-->   help: write a name such as 'utf-8', 'utf-16le', 'windows-1250' or 'shift_jis'

CREATE TABLE t (n INT) WITH ('path' = 't', 'decimal' = 'comma'); SELECT n FROM t
--> error: q.sql:2:56: `comma` is not a decimal mark
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't', 'decimal' = 'comma'); SELECT n FROM t
-->     |                                                        ^^^^^^^
-->   help: write '.' or ','

CREATE TABLE t (n INT) WITH ('path' = 't', 'date-order' = 'european'); SELECT n FROM t
--> error: q.sql:2:59: unknown date-order `european`
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't', 'date-order' = 'european'); SELECT n FROM t
-->     |                                                           ^^^^^^^^^^
-->   help: choose from dmy, mdy, ymd

CREATE TABLE t (n INT) WITH ('path' = 't', 'timezone' = 'Europe/Berlim'); SELECT n FROM t
--> error: q.sql:2:57: unknown time zone `Europe/Berlim`
-->   2 | CREATE TABLE t (n INT) WITH ('path' = 't', 'timezone' = 'Europe/Berlim'); SELECT n FROM t
-->     |                                                         ^^^^^^^^^^^^^^^
-->   help: did you mean 'Europe/Berlin'?
