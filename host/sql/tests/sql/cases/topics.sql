CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'topic' = 'cars', 'properties.bootstrap.servers' = 'A:1, b, [0::1]:3',
'scan.startup.mode' = 'latest-offset', 'properties.group.id' = 'g', 'key.fields' = 'n',
'properties.security.protocol' = 'SASL_SSL', 'properties.sasl.mechanism' = 'scram-sha-512',
'properties.sasl.username' = 'ann', 'properties.sasl.password' = 'xyzzy',
'properties.ssl.ca.location' = 'ca.pem', 'properties.linger.ms' = '20'
); SELECT n FROM t
--> 0 scan t (n): Topic(Topic { protocol: Kafka(Kafka { starts_at_end: true, group: Some("g"), mechanism: "SCRAM-SHA-512", key: Some(0), tuning: [("linger.ms", "20")] }), brokers: ["a:1", "b:9092", "[::1]:3"], name: "cars", client_id: None, login: Some(Login { user: "ann", password: Some(Given(***)) }), tls: Some(File("ca.pem")), delivery_timeout: 30s }), JsonLines, Skip
--> 1 map n
--> = n INT

CREATE TABLE t (n INT) WITH (
'connector' = 'mqtt', 'url' = 'mqtts://Broker/', 'topic' = 'cars/+/gps/#', 'qos' = '0',
'user' = 'ann', 'password-file' = 'pw', 'format' = 'csv', 'session-expiry' = '1 hour'
); SELECT n FROM t
--> 0 scan t (n): Topic(Topic { protocol: Mqtt(Mqtt { is_acknowledged: false, session_expiry: 3600s }), brokers: ["broker:8883"], name: "cars/+/gps/#", client_id: None, login: Some(Login { user: "ann", password: Some(File("pw")) }), tls: Some(System), delivery_timeout: 30s }), Csv, Skip
--> 1 map n
--> = n INT

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'topic' = 't'
); SELECT n FROM t
--> error: q.sql:2:14: table `t` has no 'brokers'
-->   2 | CREATE TABLE t (n INT) WITH (
-->     |              ^
-->   help: add 'brokers' = 'host:9092'

CREATE TABLE t (n INT) WITH (
'connector' = 'mqtt', 'broker' = 'h'
); SELECT n FROM t
--> error: q.sql:2:14: table `t` has no 'topic'
-->   2 | CREATE TABLE t (n INT) WITH (
-->     |              ^
-->   help: add 'topic' = 'name'

CREATE TABLE t (n INT) WITH (
'topic' = 't'
); SELECT n FROM t
--> error: q.sql:3:1: 'topic' means nothing for a file
-->   3 | 'topic' = 't'
-->     | ^^^^^^^
-->   help: remove it, or set 'connector' = 'kafka' or 'mqtt'

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't', 'follow' = 'true'
); SELECT n FROM t
--> error: q.sql:3:56: 'follow' means nothing for a Kafka topic
-->   3 | 'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't', 'follow' = 'true'
-->     |                                                        ^^^^^^^^
-->   help: remove it, or set 'connector' = 'file'

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't', 'qos' = '1'
); SELECT n FROM t
--> error: q.sql:3:56: 'qos' means nothing for a Kafka topic
-->   3 | 'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't', 'qos' = '1'
-->     |                                                        ^^^^^
-->   help: remove it, or set 'connector' = 'mqtt'

CREATE TABLE t (n INT) WITH (
'connector' = 'mqtt', 'broker' = 'h', 'topic' = 't', 'format' = 'parquet'
); SELECT n FROM t
--> error: q.sql:3:65: Parquet is no 'format' for an MQTT topic
-->   3 | 'connector' = 'mqtt', 'broker' = 'h', 'topic' = 't', 'format' = 'parquet'
-->     |                                                                 ^^^^^^^^^
-->   help: write 'json' or 'csv'

CREATE TABLE t (n INT) WITH (
'connector' = 'stream', 'path' = 'a.csv'
); SELECT n FROM t
--> error: q.sql:3:25: 'path' means nothing for a pushed stream
-->   3 | 'connector' = 'stream', 'path' = 'a.csv'
-->     |                         ^^^^^^
-->   help: remove it, or set 'connector' = 'file'

CREATE TABLE t (n TIMESTAMP, WATERMARK FOR n AS n) WITH (
'path' = 'a.parquet', 'timeout' = '1 s'
); SELECT n FROM t
--> error: q.sql:3:35: 'timeout' means nothing for Parquet
-->   3 | 'path' = 'a.parquet', 'timeout' = '1 s'
-->     |                                   ^^^^^
-->   help: remove it: only a live source can fall silent

CREATE TABLE t (n TIMESTAMP, WATERMARK FOR n AS n) WITH (
'path' = 'a.csv', 'sort' = 'true', 'timeout' = '1 s'
); SELECT n FROM t
--> error: q.sql:3:48: 'timeout' means nothing for a table that 'sort' reads to its end
-->   3 | 'path' = 'a.csv', 'sort' = 'true', 'timeout' = '1 s'
-->     |                                                ^^^^^
-->   help: remove it: only a live source can fall silent

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't',
'properties.plugin.library.paths' = 'a.so'
); SELECT n FROM t
--> error: q.sql:4:1: unknown option `properties.plugin.library.paths`
-->   4 | 'properties.plugin.library.paths' = '****'
-->     | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: choose from topic, brokers, broker, user, username, password, password-file, tls, ca-file, client-id, delivery-timeout, startup, group, key, sasl-mechanism, scan.startup.mode, …

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't',
'properties.sasl.jaas.config' = 'xyzzy'
); SELECT n FROM t
--> error: q.sql:4:1: unknown option `properties.sasl.jaas.config`
-->   4 | 'properties.sasl.jaas.config' = '*****'
-->     | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: give 'user', and 'password' or 'password-file'

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't',
'user' = 'ann', 'pasword' = 'xyzzy'
); SELECT n FROM t
--> error: q.sql:4:17: unknown option `pasword`
-->   4 | 'user' = 'ann', 'pasword' = '*****'
-->     |                 ^^^^^^^^^
-->   help: did you mean `password`?

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't',
'user' = 'ann', 'password' = xyzzy
); SELECT n FROM t
--> error: q.sql:4:30: cannot read an option whose value may be a secret
-->   4 | 'user' = 'ann', 'password' = *****
-->     |                              ^^^^^
-->   help: write 'name' = 'value', with '' for a quote inside the value

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't', 'password' = 'xyzzy'
); SELECT n FROM t
--> error: q.sql:2:14: table `t` has no 'user'
-->   2 | CREATE TABLE t (n INT) WITH (
-->     |              ^
-->   help: add the 'user' who logs in

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't',
'password' = 'a', 'properties.sasl.password' = 'b'
); SELECT n FROM t
--> error: q.sql:4:19: 'password' and 'properties.sasl.password' are the same option
-->   4 | 'password' = '*', 'properties.sasl.password' = '*'
-->     |                   ^^^^^^^^^^^^^^^^^^^^^^^^^^
-->   help: remove one of them

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't',
'properties.security.protocol' = 'SSL', 'user' = 'ann', 'password' = 'xyzzy'
); SELECT n FROM t
--> error: q.sql:4:34: this protocol has no login
-->   4 | 'properties.security.protocol' = 'SSL', 'user' = 'ann', 'password' = '*****'
-->     |                                  ^^^^^
-->   help: write 'SASL_SSL' or 'SASL_PLAINTEXT', or remove the user

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't', 'key' = 'm'
); SELECT n FROM t
--> error: q.sql:3:64: unknown column `m`
-->   3 | 'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't', 'key' = 'm'
-->     |                                                                ^^^
-->   help: choose from n

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h:port', 'topic' = 't'
); SELECT n FROM t
--> error: q.sql:3:36: cannot read a broker's address
-->   3 | 'connector' = 'kafka', 'brokers' = 'h:port', 'topic' = 't'
-->     |                                    ^^^^^^^^
-->   help: write host:port, as in localhost:9092 or [::1]:9092

CREATE TABLE t (n INT) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 'a;b'
); SELECT n FROM t
--> error: q.sql:3:51: `a;b` is not the name of a Kafka topic
-->   3 | 'connector' = 'kafka', 'brokers' = 'h', 'topic' = 'a;b'
-->     |                                                   ^^^^^
-->   help: name one topic, in letters, digits, `.`, `_` and `-`; join several with UNION ALL

CREATE TABLE t (n INT) WITH (
'connector' = 'mqtt', 'url' = 'mqtt://ann:xyzzy@h', 'topic' = 't'
); SELECT n FROM t
--> error: q.sql:3:31: a broker's address cannot hold a login
-->   3 | 'connector' = 'mqtt', 'url' = 'mqtt://*********@h', 'topic' = 't'
-->     |                               ^^^^^^^^^^^^^^^^^^^^
-->   help: give 'user', and 'password' or 'password-file'

CREATE TABLE t (n INT) WITH (
'connector' = 'mqtt', 'url' = 'ws://h', 'topic' = 't'
); SELECT n FROM t
--> error: q.sql:3:31: the broker's URL has an unknown scheme
-->   3 | 'connector' = 'mqtt', 'url' = 'ws://h', 'topic' = 't'
-->     |                               ^^^^^^^^
-->   help: write mqtt://host:port, or mqtts://host:port for TLS

CREATE TABLE t (n INT) WITH (
'connector' = 'mqtt', 'url' = 'mqtt://h', 'topic' = 't', 'ca-file' = 'ca.pem'
); SELECT n FROM t
--> error: q.sql:3:31: this turns TLS off, but another option asks for it
-->   3 | 'connector' = 'mqtt', 'url' = 'mqtt://h', 'topic' = 't', 'ca-file' = 'ca.pem'
-->     |                               ^^^^^^^^^^
-->   help: change it, or remove 'tls' and 'ca-file'

CREATE TABLE t (n INT) WITH (
'connector' = 'mqtt', 'broker' = 'h', 'topic' = 't', 'qos' = '2'
); SELECT n FROM t
--> error: q.sql:3:62: 'qos' must be 0 or 1
-->   3 | 'connector' = 'mqtt', 'broker' = 'h', 'topic' = 't', 'qos' = '2'
-->     |                                                              ^^^
-->   help: write '1' for at least once; QoS 2 would give no more across a restart

CREATE TABLE t (n INT) WITH (
'connector' = 'mqtt', 'broker' = 'h', 'topic' = 'a/#/b'
); SELECT n FROM t
--> error: q.sql:3:49: `a/#/b` has a wildcard in the wrong place
-->   3 | 'connector' = 'mqtt', 'broker' = 'h', 'topic' = 'a/#/b'
-->     |                                                 ^^^^^^^
-->   help: + stands for one whole level and # for all the last, as in 'cars/+/gps/#'

CREATE TABLE t (n INT) WITH (
'connector' = 'mqtt', 'broker' = 'h', 'topic' = 'a/+'
); INSERT INTO t SELECT 1 FROM cars
--> error: q.sql:4:16: the topic of `t` has a wildcard, so it takes no rows
-->   4 | ); INSERT INTO t SELECT 1 FROM cars
-->     |                ^
-->   help: declare a table with one topic for them

-- Partitions come in no one order, so their place breaks ties.
CREATE TABLE t (n TIMESTAMP, WATERMARK FOR n AS n) WITH (
'connector' = 'kafka', 'brokers' = 'h', 'topic' = 't'
); SELECT n FROM t ORDER BY n
--> 0 scan t (n): Topic(Topic { protocol: Kafka(Kafka { starts_at_end: false, group: None, mechanism: "PLAIN", key: None, tuning: [] }), brokers: ["h:9092"], name: "t", client_id: None, login: None, tls: None, delivery_timeout: 30s }), JsonLines, Skip
--> 1 watermark less 0 s
--> 2 order as time passes by n, #line
--> 3 map n
--> = n TIMESTAMP
