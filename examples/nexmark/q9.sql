-- Winning bids: each auction, with the first of its highest bids. It needs the whole input.

CREATE TABLE auction (
  id BIGINT, item_name VARCHAR, description VARCHAR, initial_bid BIGINT, reserve BIGINT,
  date_time TIMESTAMP, expires TIMESTAMP, seller BIGINT, category INT, extra VARCHAR
) WITH ('path' = 'build/nexmark/auction.csv');

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, date_time TIMESTAMP,
  WATERMARK FOR date_time AS date_time
) WITH ('path' = 'build/nexmark/bid.csv');

WITH ranked AS (
  SELECT a.*, b.bidder, b.price, b.date_time AS bid_time,
    ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.date_time, b.bidder) AS place
  FROM bid b JOIN auction a ON a.id = b.auction AND b.date_time BETWEEN a.date_time AND a.expires
)
SELECT id, item_name, description, initial_bid, reserve, date_time, expires, seller, category,
  extra, bidder, price, bid_time
FROM ranked WHERE place <= 1;
