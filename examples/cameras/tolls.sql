-- Does the toll collected match the toll that is due by the size of the vehicles? The toll station
-- is at the south camera, and has the rates and the payments. So north's rows go straight there.

CREATE TABLE north WITH ('connector' = 'video', 'node' = 'north');
CREATE TABLE south WITH ('connector' = 'video', 'node' = 'south');

CREATE TABLE rates (size_class VARCHAR, toll DECIMAL(5, 2))
WITH ('path' = 'station/rates.csv', 'node' = 'south');

CREATE TABLE payments (time TIMESTAMP, road VARCHAR, paid DECIMAL(5, 2), WATERMARK FOR time AS time)
WITH ('path' = 'station/payments.csv', 'node' = 'south');

CREATE VIEW vehicles AS
SELECT time, 'north' AS road, size_class FROM north
UNION ALL
SELECT time, 'south' AS road, size_class FROM south;

CREATE VIEW ledger AS
SELECT v.time, v.road, r.toll AS due, 0.00 AS paid
FROM vehicles v JOIN rates r ON r.size_class = v.size_class
UNION ALL
SELECT time, road, 0.00 AS due, paid FROM payments;

SELECT window_start, road, SUM(due) AS due, SUM(paid) AS collected, SUM(due) = SUM(paid) AS agrees
FROM TUMBLE(TABLE ledger, DESCRIPTOR(time), INTERVAL '5' MINUTE)
GROUP BY window_start, window_end, road;
