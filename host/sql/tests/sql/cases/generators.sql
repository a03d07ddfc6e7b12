CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'datagen', 'rows-per-second' = '2.5', 'number-of-rows' = '50', 'seed' = '3',
'fields.N.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '9', 'fields.s.length' = '4'
); SELECT n FROM t
--> 0 scan t (n): Generator(Generator { rows: Some(9), rate: Some(Rate(2500)), seed: 3, fields: [Sequence(1, 9), Time, Text(4)] }), Csv, Fail
--> 1 map n
--> = n INT

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'generator', 'rows-per-second' = '0'
); SELECT n FROM t
--> error: q.sql:3:48: 'rows-per-second' must be from 0.001 to 1000000000
-->   3 | 'connector' = 'generator', 'rows-per-second' = '0'
-->     |                                                ^^^
-->   help: write it as '1000'

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'generator', 'fields.m.max' = '1'
); SELECT n FROM t
--> error: q.sql:3:28: unknown column `m`
-->   3 | 'connector' = 'generator', 'fields.m.max' = '1'
-->     |                            ^^^^^^^^^^^^^^
-->   help: choose from n, at_time, s

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'generator', 'fields.n.maxx' = '1'
); SELECT n FROM t
--> error: q.sql:3:28: unknown option of a column `maxx`
-->   3 | 'connector' = 'generator', 'fields.n.maxx' = '*'
-->     |                            ^^^^^^^^^^^^^^^
-->   help: did you mean `max`?

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'generator', 'fields.n.max' = '3000000000'
); SELECT n FROM t
--> error: q.sql:3:45: 'fields.n.max' must be a value that INT holds
-->   3 | 'connector' = 'generator', 'fields.n.max' = '3000000000'
-->     |                                             ^^^^^^^^^^^^
-->   help: write it as '9'

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'generator', 'fields.n.min' = '5', 'fields.n.max' = '4'
); SELECT n FROM t
--> error: q.sql:3:67: 'fields.n.min' is above 'fields.n.max'
-->   3 | 'connector' = 'generator', 'fields.n.min' = '5', 'fields.n.max' = '4'
-->     |                                                                   ^^^
-->   help: give both, with the lesser first

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'generator', 'fields.n.start' = '5'
); SELECT n FROM t
--> error: q.sql:3:28: 'fields.n.start' means nothing for `n`, which is a random number
-->   3 | 'connector' = 'generator', 'fields.n.start' = '5'
-->     |                            ^^^^^^^^^^^^^^^^
-->   help: give its 'min' and 'max', or change its 'kind'

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'generator', 'fields.at_time.kind' = 'sequence'
); SELECT n FROM t
--> error: q.sql:3:28: 'fields.at_time.kind' means nothing for `at_time`, which holds the moment at which its row is due
-->   3 | 'connector' = 'generator', 'fields.at_time.kind' = 'sequence'
-->     |                            ^^^^^^^^^^^^^^^^^^^^^
-->   help: remove it

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'generator', 'fields.s.length' = '65537'
); SELECT n FROM t
--> error: q.sql:3:48: 'fields.s.length' must be from 1 to 65536
-->   3 | 'connector' = 'generator', 'fields.s.length' = '65537'
-->     |                                                ^^^^^^^
-->   help: write it as '8'

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'rust', 'paced' = 'true'
); SELECT n FROM t
--> 0 scan t (n): Rust, Csv, Fail
--> 1 map n
--> = n INT

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'path' = 'a.csv', 'paced' = 'true'
); SELECT n FROM t
--> error: q.sql:3:19: cannot pace a file, which makes no rows on request
-->   3 | 'path' = 'a.csv', 'paced' = 'true'
-->     |                   ^^^^^^^
-->   help: remove 'paced': it is for a generator, a camera or a source in Rust

CREATE TABLE t (n INT) WITH ('connector' = 'generator');
INSERT INTO t SELECT n FROM t
--> error: q.sql:3:13: `t` is a generator, so it takes no rows
-->   3 | INSERT INTO t SELECT n FROM t
-->     |             ^
-->   help: insert into a table that has a 'path' or a 'topic'

CREATE TABLE t WITH ('connector' = 'violations'); SELECT * FROM t
--> 0 scan t (seen, query, node, kind, source, required, observed, late_rows): Violations, Csv, Fail
--> 1 map seen, query, node, kind, source, required, observed, late_rows
--> = seen TIMESTAMP, query VARCHAR, node VARCHAR, kind VARCHAR, source VARCHAR, required DOUBLE, observed DOUBLE, late_rows BIGINT

CREATE TABLE t (kind INT) WITH ('connector' = 'violations'); SELECT * FROM t
--> error: q.sql:2:22: a violation's `kind` is VARCHAR
-->   2 | CREATE TABLE t (kind INT) WITH ('connector' = 'violations'); SELECT * FROM t
-->     |                      ^^^
-->   help: declare it so, or leave out the list of columns

CREATE TABLE t WITH ('connector' = 'violations');
INSERT INTO t SELECT * FROM t
--> error: q.sql:3:13: `t` is the table of violations, so it takes no rows
-->   3 | INSERT INTO t SELECT * FROM t
-->     |             ^
-->   help: insert into a table that has a 'path' or a 'topic'

CREATE TABLE t WITH ('connector' = 'video', 'path' = 'a.mp4',
'paced' = 'true'); SELECT id FROM t
--> error: q.sql:3:11: cannot pace a video file
-->   3 | 'paced' = 'true'); SELECT id FROM t
-->     |           ^^^^^^
-->   help: remove 'paced': a file waits for its reader, and loses no frame

CREATE TABLE t WITH ('connector' = 'video', 'node' = 'north',
'paced' = 'true'); SELECT id FROM t
--> error: q.sql:3:11: cannot pace a node's own camera, which is watched once for every query
-->   3 | 'paced' = 'true'); SELECT id FROM t
-->     |           ^^^^^^
-->   help: remove 'paced', or name the camera in 'path'
