-- Constants fold, and a chain of || is one call.
SELECT UPPER('a') || plate || '-' || id AS a, POSITION('B' IN plate) AS b, TRIM(LEADING 'x' FROM plate) AS c,
  plate NOT LIKE 'A!%%' ESCAPE '!' AS d, REGEXP_EXTRACT(plate, '(\d+)', 1) AS e, LENGTH('Zoë') AS f FROM cars

SELECT FLOOR(speed) AS a, CEIL(id) AS b, ROUND(lane, -1) AS c, TRUNC(mass, 2) AS d, POWER(id, 2) AS e,
  TRY_CAST(plate AS INT) AS f FROM cars

SELECT HOUR(ts) AS a, CAST(ts AS DATE) AS b, ts - INTERVAL '1' YEAR AS c, DATE_DIFF('month', ts, issued) AS d,
  DATE_FORMAT(ts, 'HH:mm') AS e, ts AT TIME ZONE 'europe/berlin' AS f, EPOCH_MS(id) AS g FROM tolls

-- Calls that cannot fail run below a join, and those that can do not.
SELECT c.id FROM cars c JOIN tolls t ON t.ts = c.ts AND DATE(t.issued) = DATE(c.ts)
WHERE LOWER(c.plate) || '!' LIKE 'a%' AND HOUR(t.issued) * 60 > 90 AND FLOOR(c.speed) > 3
  AND REPEAT(c.plate, 2) <> 'aa' AND ROUND(c.odometer, -3) > 0

-- A call is a key wherever it is written alike.
SELECT REGEXP_EXTRACT(plate, '^..') AS town, COUNT(*) AS n
FROM TUMBLE(TABLE cars, DESCRIPTOR(ts), INTERVAL '1' HOUR)
GROUP BY window_end, REGEXP_EXTRACT(plate, '^..')

SELECT UPPER(id) FROM cars

SELECT LPAD(plate) FROM cars

SELECT SUBSTRING(plate FROM 1.5) FROM cars

SELECT YEAR(plate) FROM cars

SELECT EXTRACT(CENTURY FROM ts) FROM cars

SELECT EXTRACT(MONTH FROM issued - ts) FROM tolls

SELECT DATE_TRUNC('huor', ts) FROM cars

SELECT TIME_BUCKET(INTERVAL '0' SECOND, ts) FROM cars

SELECT CAST(id AS DATE) FROM cars

SELECT id + INTERVAL '1' MONTH FROM cars

SELECT DATE_FORMAT(ts, 'YYYY-MM-DD') FROM cars

SELECT DATE_FORMAT(ts, '%Y') FROM cars

SELECT ts AT TIME ZONE 'Europe/Berlim' FROM cars

SELECT REGEXP(plate, '(a') FROM cars

SELECT REGEXP(plate, plate) FROM cars

SELECT REGEXP(plate, '(\w{100}){100}') FROM cars

SELECT REGEXP_REPLACE(plate, '(a)', '$2') FROM cars

SELECT plate LIKE 'a' ESCAPE '!!' FROM cars

SELECT JSON_VALUE(plate, 'a.b') FROM cars

SELECT id FROM cars WHERE ts > CURRENT_TIMESTAMP

SELECT RAND() FROM cars
