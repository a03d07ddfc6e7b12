-- Channel statistics: the figures of q15 for each channel, with the minute of its last bid. A day's
-- row comes when the day ends.

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, channel VARCHAR, date_time TIMESTAMP,
  WATERMARK FOR date_time AS date_time
) WITH ('path' = 'build/nexmark/bid.csv');

WITH banded AS (
  SELECT *,
    CASE WHEN price < 10000 THEN 'low' WHEN price < 1000000 THEN 'middle' ELSE 'high' END AS band
  FROM bid
)
SELECT channel, window_start AS on_day, DATE_FORMAT(MAX(date_time), 'HH:mm') AS last_minute,
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE band = 'low') AS low_bids,
  COUNT(*) FILTER (WHERE band = 'middle') AS middle_bids,
  COUNT(*) FILTER (WHERE band = 'high') AS high_bids,
  COUNT(DISTINCT bidder) AS bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE band = 'low') AS low_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE band = 'middle') AS middle_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE band = 'high') AS high_bidders,
  COUNT(DISTINCT auction) AS auctions,
  COUNT(DISTINCT auction) FILTER (WHERE band = 'low') AS low_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE band = 'middle') AS middle_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE band = 'high') AS high_auctions
FROM TUMBLE(TABLE banded, DESCRIPTOR(date_time), INTERVAL '1' DAY)
GROUP BY window_start, window_end, channel;
