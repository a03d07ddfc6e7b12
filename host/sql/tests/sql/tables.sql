CREATE TABLE cars (
  ts TIMESTAMP, id INT, lane TINYINT, speed DECIMAL(5, 1), plate VARCHAR, odometer BIGINT,
  mass DOUBLE, towing BOOLEAN,
  WATERMARK FOR ts AS ts - INTERVAL '2' SECOND
) WITH ('path' = 'cars.csv');

CREATE TABLE tolls (
  ts TIMESTAMP, id INT, paid DECIMAL(6, 2), issued TIMESTAMP,
  WATERMARK FOR ts AS ts
) WITH ('path' = 'tolls.jsonl');

CREATE TABLE lanes (lane INT, opened TIMESTAMP, total DECIMAL(30, 0)) WITH ('path' = 'lanes.csv');
