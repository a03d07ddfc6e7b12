-- Does the toll collected match the toll due? The camera counts each vehicle's axles, and the
-- vehicle pays within 30 seconds. This lists those that paid too little.

CREATE TABLE vehicles (
  seen  TIMESTAMP,
  plate VARCHAR,
  class VARCHAR,
  axles TINYINT,
  WATERMARK FOR seen AS seen
) WITH ('connector' = 'file', 'path' = 'build/traffic/vehicles.csv', 'format' = 'csv');

CREATE TABLE payments (
  paid_at TIMESTAMP,
  plate   VARCHAR,
  paid    DECIMAL(5, 2),
  WATERMARK FOR paid_at AS paid_at - INTERVAL '20' SECOND
) WITH ('connector' = 'file', 'path' = 'build/traffic/payments.jsonl', 'format' = 'json');

CREATE VIEW tolls AS
SELECT seen, plate, class, axles * 1.25 AS due FROM vehicles;

SELECT t.seen, t.plate, t.class, t.due, p.paid, t.due - p.paid AS owed
FROM tolls t JOIN payments p
  ON p.plate = t.plate
 AND p.paid_at BETWEEN t.seen AND t.seen + INTERVAL '30' SECOND
WHERE p.paid < t.due;
