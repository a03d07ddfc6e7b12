CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a.mp4');
SELECT v.time, COUNT(*) OVER (ORDER BY time) FROM v WHERE time > '2024-05-13'
--> 0 scan v (time): Video(Video { source: Some(File("a.mp4")), rows: Vehicles, options: Options { frame_rate: None, frame_size: None, start: None, lanes: [], scale: None, size_classes: None, stopped_after: None } }), Csv, Fail
--> 1 watermark less 0 s
--> 2 filter time > TIMESTAMP '2024-05-13T00:00:00Z'
--> 3 map time
--> 4 order as time passes by time
--> 5 over Peers None..=Some(0), by time
-->     order time
-->     calls count(*)
--> 6 map time, COUNT
--> = time TIMESTAMP, COUNT(*) OVER (ORDER BY time) BIGINT

CREATE TABLE v WITH ('connector' = 'video', 'node' = 'n', 'rows' = 'events', 'timeout' = '5 s');
SELECT * FROM v
--> 0 scan v (time, kind, id, lane, from_lane): Video(Video { source: None, rows: Events, options: Options { frame_rate: None, frame_size: None, start: None, lanes: [], scale: None, size_classes: None, stopped_after: None } }), Csv, Fail
--> 1 map time, kind, id, lane, from_lane
--> = time TIMESTAMP, kind VARCHAR, id BIGINT, lane INT, from_lane INT

CREATE TABLE v (WATERMARK FOR time AS time - INTERVAL '1' SECOND)
WITH ('connector' = 'video', 'path' = 'a.mp4');
SELECT COUNT(*) FROM TUMBLE(TABLE v, DESCRIPTOR(time), INTERVAL '1' MINUTE) GROUP BY window_end
--> 0 scan v (time): Video(Video { source: Some(File("a.mp4")), rows: Vehicles, options: Options { frame_rate: None, frame_size: None, start: None, lanes: [], scale: None, size_classes: None, stopped_after: None } }), Csv, Fail
--> 1 watermark less 1 s
--> 2 aggregate 1 min of time every 1 min
-->     calls count(*)
--> 3 map COUNT(*)
--> = COUNT(*) BIGINT

CREATE TABLE v (sped DOUBLE) WITH ('connector' = 'video', 'path' = 'a'); SELECT id FROM v
--> error: q.sql:2:17: unknown video column `sped`
-->   2 | CREATE TABLE v (sped DOUBLE) WITH ('connector' = 'video', 'path' = 'a'); SELECT id FROM v
-->     |                 ^^^^
-->   help: did you mean `speed`?

CREATE TABLE v (speed INT) WITH ('connector' = 'video', 'path' = 'a'); SELECT id FROM v
--> error: q.sql:2:23: a video's `speed` is DOUBLE
-->   2 | CREATE TABLE v (speed INT) WITH ('connector' = 'video', 'path' = 'a'); SELECT id FROM v
-->     |                       ^^^
-->   help: declare it so, or leave out the list of columns

CREATE TABLE v WITH ('path' = 'a.mp4'); SELECT id FROM v
--> error: q.sql:2:14: the table has no columns
-->   2 | CREATE TABLE v WITH ('path' = 'a.mp4'); SELECT id FROM v
-->     |              ^
-->   help: declare each, as in `(speed INT)`; only 'video' and 'violations' have their own

CREATE TABLE v WITH ('connector' = 'video'); SELECT id FROM v
--> error: q.sql:2:14: table `v` has no 'path'
-->   2 | CREATE TABLE v WITH ('connector' = 'video'); SELECT id FROM v
-->     |              ^
-->   help: add 'path' = 'clip.mp4', or 'node' = 'north' for that node's camera

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'http://host/a.mp4'); SELECT id FROM v
--> error: q.sql:2:54: a video's URL must be RTSP
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'http://host/a.mp4'); SELECT id FROM v
-->     |                                                      ^^^^^^^^^^^^^^^^^^^
-->   help: name a file, a camera such as /dev/video0, or an rtsp:// URL

CREATE TABLE v WITH ('connector' = 'video', 'path' = '-'); SELECT id FROM v
--> error: q.sql:2:54: a video cannot be standard input
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = '-'); SELECT id FROM v
-->     |                                                      ^^^
-->   help: name a file, a camera such as /dev/video0, or an rtsp:// URL

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'rtsp://:554/a'); SELECT id FROM v
--> error: q.sql:2:54: cannot read the camera's host
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'rtsp://:554/a'); SELECT id FROM v
-->     |                                                      ^^^^^^^^^^^^^^^
-->   help: write it as rtsp://host:554/stream, or rtsp://user:password@host/stream

CREATE TABLE v WITH ('connector' = 'video', 'node' = 'n', 'scale' = '9'); SELECT id FROM v
--> error: q.sql:2:59: 'scale' means nothing for a node's own camera
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'node' = 'n', 'scale' = '9'); SELECT id FROM v
-->     |                                                           ^^^^^^^
-->   help: start the node with `--camera-option scale=VALUE`: it watches once, for every query

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'rows' = 'cars'); SELECT id FROM v
--> error: q.sql:2:68: unknown rows `cars`
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'rows' = 'cars'); SELECT id FROM v
-->     |                                                                    ^^^^^^
-->   help: choose from vehicles, events

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'frame-rate' = 'NaN'); SELECT id FROM v
--> error: q.sql:2:74: 'frame-rate' must be from 1 to 60 frames a second
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'frame-rate' = 'NaN'); SELECT id FROM v
-->     |                                                                          ^^^^^
-->   help: write it as '10'

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'frame-size' = '640x480'); SELECT id FROM v
--> error: q.sql:2:74: 'frame-size' must be a width and a height, each from 16 to 192 pixels
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'frame-size' = '640x480'); SELECT id FROM v
-->     |                                                                          ^^^^^^^^^
-->   help: write it as '160x120'

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'start-time' = 'noon'); SELECT id FROM v
--> error: q.sql:2:74: 'start-time' must be a timestamp
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'start-time' = 'noon'); SELECT id FROM v
-->     |                                                                          ^^^^^^
-->   help: write it as '2024-05-13 15:00:00'

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'lanes' = '3'); SELECT id FROM v
--> error: q.sql:2:69: 'lanes' must be the edges of 1 to 32 lanes, rising, as fractions of the picture from 0 to 1
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'lanes' = '3'); SELECT id FROM v
-->     |                                                                     ^^^
-->   help: write it as '0.1, 0.5, 0.9'

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'scale' = '0'); SELECT id FROM v
--> error: q.sql:2:69: 'scale' must be the metres that the picture is wide
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'scale' = '0'); SELECT id FROM v
-->     |                                                                     ^^^
-->   help: write it as '24'

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'size-classes' = '6, 4'); SELECT id FROM v
--> error: q.sql:2:76: 'size-classes' must be the metres from which a vehicle is mid-size, and then large
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'size-classes' = '6, 4'); SELECT id FROM v
-->     |                                                                            ^^^^^^
-->   help: write it as '4, 6'

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'slack' = '4'); SELECT id FROM v
--> error: q.sql:2:59: 'slack' means nothing for a video
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'slack' = '4'); SELECT id FROM v
-->     |                                                           ^^^^^^^
-->   help: remove it, or set 'connector' = 'file'

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'timeout' = '1 s'); SELECT id FROM v
--> error: q.sql:2:71: 'timeout' means nothing for a video file
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'timeout' = '1 s'); SELECT id FROM v
-->     |                                                                       ^^^^^
-->   help: remove it: only a live source can fall silent

CREATE TABLE v WITH ('connector' = 'video', 'path' = '/dev/video0'); SELECT COUNT(*) FROM v
--> error: q.sql:2:70: with no window, the groups would wait for the end of `v`, which is a camera
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = '/dev/video0'); SELECT COUNT(*) FROM v
-->     |                                                                      ^^^^^^
-->   help: select FROM TUMBLE(TABLE t, DESCRIPTOR(time), INTERVAL '1' MINUTE), and GROUP BY window_start, window_end; only a video file has an end

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a'); INSERT INTO v SELECT * FROM v
--> error: q.sql:2:72: `v` is a video, so it takes no rows
-->   2 | CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a'); INSERT INTO v SELECT * FROM v
-->     |                                                                        ^
-->   help: insert into a table that has a 'path' or a 'topic'
