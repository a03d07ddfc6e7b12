-- How many mid-size cars pass every five minutes?

CREATE TABLE vehicles (
  seen  TIMESTAMP,
  class VARCHAR,
  speed INT,
  WATERMARK FOR seen AS seen
) WITH ('connector' = 'file', 'path' = 'build/traffic/vehicles.csv', 'format' = 'csv');

SELECT window_start, COUNT(*) AS cars, MAX(speed) AS top_speed
FROM TUMBLE(TABLE vehicles, DESCRIPTOR(seen), INTERVAL '5' MINUTE)
WHERE class = 'mid-size'
GROUP BY window_start, window_end;
