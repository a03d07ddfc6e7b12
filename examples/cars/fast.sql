CREATE TABLE cars (seen TIMESTAMP, lane INT, speed INT, WATERMARK FOR seen AS seen - INTERVAL '5' SECOND)
WITH ('connector' = 'file', 'path' = 'cars.csv');

SELECT window_start, lane, COUNT(*) AS cars, MAX(speed) AS top
FROM TUMBLE(TABLE cars, DESCRIPTOR(seen), INTERVAL '1' MINUTE)
WHERE speed > 60
GROUP BY window_start, window_end, lane;
