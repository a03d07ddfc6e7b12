-- Highest bid: the bids with the highest price of each ten seconds.

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, date_time TIMESTAMP, extra VARCHAR,
  WATERMARK FOR date_time AS date_time
) WITH ('path' = 'build/nexmark/bid.csv');

WITH highest AS (
  SELECT window_end, MAX(price) AS price
  FROM TUMBLE(TABLE bid, DESCRIPTOR(date_time), INTERVAL '10' SECOND)
  GROUP BY window_start, window_end
)
SELECT b.auction, b.bidder, b.price, b.date_time, b.extra
FROM bid b JOIN highest h
  ON b.price = h.price
 AND b.date_time >= h.window_end - INTERVAL '10' SECOND AND b.date_time < h.window_end;
