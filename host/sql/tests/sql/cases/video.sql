CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a.mp4');
SELECT v.time, COUNT(*) OVER (ORDER BY time) FROM v WHERE time > '2024-05-13'

CREATE TABLE v WITH ('connector' = 'video', 'node' = 'n', 'rows' = 'events', 'timeout' = '5 s');
SELECT * FROM v

CREATE TABLE v (WATERMARK FOR time AS time - INTERVAL '1' SECOND)
WITH ('connector' = 'video', 'path' = 'a.mp4');
SELECT COUNT(*) FROM TUMBLE(TABLE v, DESCRIPTOR(time), INTERVAL '1' MINUTE) GROUP BY window_end

CREATE TABLE v (sped DOUBLE) WITH ('connector' = 'video', 'path' = 'a'); SELECT id FROM v

CREATE TABLE v (speed INT) WITH ('connector' = 'video', 'path' = 'a'); SELECT id FROM v

CREATE TABLE v WITH ('path' = 'a.mp4'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'http://host/a.mp4'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = '-'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'rtsp://:554/a'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'node' = 'n', 'scale' = '9'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'rows' = 'cars'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'frame-rate' = 'NaN'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'frame-size' = '640x480'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'start-time' = 'noon'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'lanes' = '3'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'scale' = '0'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'size-classes' = '6, 4'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'slack' = '4'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a', 'timeout' = '1 s'); SELECT id FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = '/dev/video0'); SELECT COUNT(*) FROM v

CREATE TABLE v WITH ('connector' = 'video', 'path' = 'a'); INSERT INTO v SELECT * FROM v