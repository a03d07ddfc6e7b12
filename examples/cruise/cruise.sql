-- Adaptive cruise control: three fusions, a selector and two processing blocks.
SET 'deadline' = '20ms';

CREATE TABLE radar (seen TIMESTAMP, gap DOUBLE, closing DOUBLE, WATERMARK FOR seen AS seen)
WITH ('connector' = 'rust');
CREATE TABLE camera (seen TIMESTAMP, gap DOUBLE, WATERMARK FOR seen AS seen) WITH ('connector' = 'rust');
CREATE TABLE wheels (seen TIMESTAMP, speed DOUBLE, WATERMARK FOR seen AS seen) WITH ('connector' = 'rust');
CREATE TABLE gps (seen TIMESTAMP, speed DOUBLE, WATERMARK FOR seen AS seen) WITH ('connector' = 'rust');
CREATE TABLE throttle (seen TIMESTAMP, mode VARCHAR, acceleration DOUBLE) WITH ('connector' = 'rust');

CREATE FUNCTION keep_gap RETURNS TABLE (acceleration DOUBLE) LANGUAGE RUST;
CREATE FUNCTION keep_speed RETURNS TABLE (acceleration DOUBLE) LANGUAGE RUST;

-- The camera and the GPS are slower than the sensors that they correct, so they are optional.
CREATE VIEW ahead AS
SELECT seen, COALESCE(0.8 * radar.gap + 0.2 * camera.gap, radar.gap) AS gap, closing
FROM FUSE(TABLE radar, OPTIONAL(TABLE camera), TOLERANCE => INTERVAL '30' MILLISECOND);

CREATE VIEW own AS
SELECT seen, COALESCE((wheels.speed + gps.speed) / 2, wheels.speed) AS speed
FROM FUSE(TABLE wheels, OPTIONAL(TABLE gps), TOLERANCE => INTERVAL '30' MILLISECOND);

CREATE VIEW scene AS
SELECT seen, gap, closing, speed FROM FUSE(TABLE ahead, TABLE own, TOLERANCE => INTERVAL '10' MILLISECOND);

CREATE ROUTE FROM scene WHEN gap < 70 THEN near ELSE clear;

INSERT INTO throttle
SELECT seen, 'following', acceleration FROM keep_gap(TABLE near, DESCRIPTOR(seen))
UNION ALL
SELECT seen, 'cruising', acceleration FROM keep_speed(TABLE clear, DESCRIPTOR(seen));
