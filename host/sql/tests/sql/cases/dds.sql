CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'dds', 'topic' = 'T', 'domain' = '7', 'type-name' = 'a::B', 'key' = 's, n',
'reliability' = 'best-effort', 'durability' = 'transient-local', 'history' = '5',
'extensibility' = 'appendable', 'interface' = 'eth0', 'fields.at_time.type' = 'time'
); SELECT n FROM t
--> 0 scan t (n): Topic(Topic { protocol: Dds(Dds { domain: 7, type_name: "a::B", is_appendable: true, fields: [Signed(4), Time, String], keys: [0, 2], is_reliable: false, is_durable: true, history: Some(5), interface: Some("eth0") }), brokers: [], name: "T", client_id: None, login: None, tls: None, delivery_timeout: 30s }), JsonLines, Skip
--> 1 map n
--> = n INT

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'dds', 'topic' = 'T', 'domain' = '233'
); SELECT n FROM t
--> error: q.sql:3:48: 'domain' must be from 0 to 232
-->   3 | 'connector' = 'dds', 'topic' = 'T', 'domain' = '233'
-->     |                                                ^^^^^
-->   help: write it as '0'

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'dds', 'topic' = 'T', 'history' = '0'
); SELECT n FROM t
--> error: q.sql:3:49: 'history' must be 'all', or from 1 to 4096 samples
-->   3 | 'connector' = 'dds', 'topic' = 'T', 'history' = '0'
-->     |                                                 ^^^
-->   help: write it as '10'

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'dds', 'topic' = 'T', 'key' = 'n; m'
); SELECT n FROM t
--> error: q.sql:3:45: unknown column `m`
-->   3 | 'connector' = 'dds', 'topic' = 'T', 'key' = 'n; m'
-->     |                                             ^^^^^^
-->   help: choose from n, at_time, s

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'dds', 'topic' = 'T', 'type-name' = 'a b'
); SELECT n FROM t
--> error: q.sql:3:51: this is not the name of an IDL type
-->   3 | 'connector' = 'dds', 'topic' = 'T', 'type-name' = 'a b'
-->     |                                                   ^^^^^
-->   help: write up to 255 letters, digits, `_`, `-`, `.`, `/` and `:`

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'dds', 'topic' = 'T', 'fields.n.type' = 'float'
); SELECT n FROM t
--> error: q.sql:3:55: `n` is INT, which cannot travel as float
-->   3 | 'connector' = 'dds', 'topic' = 'T', 'fields.n.type' = 'float'
-->     |                                                       ^^^^^^^
-->   help: change the column's type, or write one of int8, int16, int32, int64, uint8, octet, uint16, uint32, uint64

CREATE TABLE t (n INT, at_time TIMESTAMP, s VARCHAR) WITH (
'connector' = 'dds', 'topic' = 'T', 'format' = 'json'
); SELECT n FROM t
--> error: q.sql:3:37: 'format' means nothing for a DDS topic
-->   3 | 'connector' = 'dds', 'topic' = 'T', 'format' = 'json'
-->     |                                     ^^^^^^^^
-->   help: remove it, or set 'connector' = 'file'
