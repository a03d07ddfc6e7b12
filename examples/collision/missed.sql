-- A handler for the warning's violations, as another query of the same server.
--
--   symbiote submit examples/collision/missed.sql --name missed

CREATE TABLE missed WITH ('connector' = 'violations');

SELECT window_start, query, node, SUM(late_rows) AS late_rows, MAX(observed) * 1000 AS worst_ms
FROM TUMBLE(TABLE missed, DESCRIPTOR(seen), INTERVAL '1' SECOND)
WHERE kind = 'deadline'
GROUP BY window_start, window_end, query, node;
