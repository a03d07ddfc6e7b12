-- Auction statistics: each auction's bids and prices, by day. A day's row comes when the day ends.

CREATE TABLE bid (
  auction BIGINT, price BIGINT, date_time TIMESTAMP,
  WATERMARK FOR date_time AS date_time
) WITH ('path' = 'build/nexmark/bid.csv');

WITH banded AS (
  SELECT *,
    CASE WHEN price < 10000 THEN 'low' WHEN price < 1000000 THEN 'middle' ELSE 'high' END AS band
  FROM bid
)
SELECT auction, window_start AS on_day,
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE band = 'low') AS low_bids,
  COUNT(*) FILTER (WHERE band = 'middle') AS middle_bids,
  COUNT(*) FILTER (WHERE band = 'high') AS high_bids,
  MIN(price) AS least, MAX(price) AS most, AVG(price) AS mean, SUM(price) AS total
FROM TUMBLE(TABLE banded, DESCRIPTOR(date_time), INTERVAL '1' DAY)
GROUP BY window_start, window_end, auction;
