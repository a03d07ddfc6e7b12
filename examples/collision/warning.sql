-- A collision warning over vehicle-to-vehicle (V2V) messages, for ten seconds.
--
--   symbiote run examples/collision/warning.sql --stats stats.json
--
-- Given to a server, it predicts the other vehicles' motion on the node `radio`, and joins on the server.
-- Positions are metres east and north, and headings are radians from north.

SET 'deadline' = '10ms';

CREATE TABLE own (t TIMESTAMP, x DOUBLE, y DOUBLE, speed DOUBLE, heading DOUBLE, WATERMARK FOR t AS t)
WITH (
  'connector' = 'generator', 'rows-per-second' = '1000', 'number-of-rows' = '10000', 'seed' = '1',
  'fields.x.min' = '-0.5', 'fields.x.max' = '0.5',
  'fields.y.min' = '-0.5', 'fields.y.max' = '0.5',
  'fields.speed.min' = '13.5', 'fields.speed.max' = '14.5',
  'fields.heading.min' = '-0.02', 'fields.heading.max' = '0.02'
);

CREATE TABLE v2v (
  t TIMESTAMP, message BIGINT, vehicle INT, x DOUBLE, y DOUBLE, speed DOUBLE, heading DOUBLE,
  WATERMARK FOR t AS t
) WITH (
  'connector' = 'generator', 'rows-per-second' = '100000', 'number-of-rows' = '1000000', 'seed' = '2',
  'node' = 'radio',
  'fields.message.kind' = 'sequence', 'fields.message.start' = '0',
  'fields.vehicle.min' = '1', 'fields.vehicle.max' = '10000',
  'fields.x.min' = '-150', 'fields.x.max' = '150',
  'fields.y.min' = '-150', 'fields.y.max' = '150',
  'fields.speed.min' = '0', 'fields.speed.max' = '35',
  'fields.heading.min' = '0', 'fields.heading.max' = '6.283'
);

-- Where each vehicle will be in a second, when a driver could first react.
CREATE VIEW own_ahead AS
SELECT t, x + vx AS x, y + vy AS y, vx, vy
FROM (SELECT *, speed * SIN(heading) AS vx, speed * COS(heading) AS vy FROM own);

CREATE VIEW others_ahead AS
SELECT t, message, vehicle, x + vx AS x, y + vy AS y, vx, vy
FROM (SELECT *, speed * SIN(heading) AS vx, speed * COS(heading) AS vy FROM v2v);

-- Each message, as seen from our own latest position.
CREATE VIEW relative AS
SELECT o.t, o.message, o.vehicle, o.x - me.x AS x, o.y - me.y AS y, o.vx - me.vx AS vx, o.vy - me.vy AS vy
FROM others_ahead o ASOF JOIN own_ahead me ON o.t >= me.t;

-- How long after that the two are closest.
CREATE VIEW approaches AS
SELECT *, -(x * vx + y * vy) / NULLIF(vx * vx + vy * vy, 0) AS closest FROM relative;

SELECT message, t, vehicle, ROUND(1 + closest, 2) AS seconds_to_collision
FROM approaches
WHERE closest BETWEEN 0 AND 3 AND POWER(x + vx * closest, 2) + POWER(y + vy * closest, 2) < 2.5 * 2.5;
