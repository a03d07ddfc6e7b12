-- Hot items: every two seconds, the auctions with the most bids in the last ten.

CREATE TABLE bid (
  auction BIGINT, date_time TIMESTAMP,
  WATERMARK FOR date_time AS date_time
) WITH ('path' = 'build/nexmark/bid.csv');

WITH counts AS (
  SELECT window_start, window_end, auction, COUNT(*) AS bids
  FROM HOP(TABLE bid, DESCRIPTOR(date_time), INTERVAL '2' SECOND, INTERVAL '10' SECOND)
  GROUP BY window_start, window_end, auction
), ranked AS (
  SELECT *, RANK() OVER (PARTITION BY window_start, window_end ORDER BY bids DESC) AS place
  FROM counts
)
SELECT window_end, auction, bids FROM ranked WHERE place <= 1;
