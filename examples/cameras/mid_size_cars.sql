-- How many mid-size cars pass the two cameras? Each node filters and counts its own vehicles, and
-- the server adds up the counts. The windows are short, as the demo's clips are.

CREATE TABLE north WITH ('connector' = 'video', 'node' = 'north');
CREATE TABLE south WITH ('connector' = 'video', 'node' = 'south');

CREATE VIEW vehicles AS SELECT * FROM north UNION ALL SELECT * FROM south;

SELECT window_start, COUNT(*) AS cars
FROM TUMBLE(TABLE vehicles, DESCRIPTOR(time), INTERVAL '15' SECOND)
WHERE size_class = 'mid-size'
GROUP BY window_start, window_end;
