-- Average price for a category: the mean of its auctions' winning bids. It needs the whole input.

CREATE TABLE auction (
  id BIGINT, date_time TIMESTAMP, expires TIMESTAMP, category INT
) WITH ('path' = 'build/nexmark/auction.csv');

CREATE TABLE bid (
  auction BIGINT, price BIGINT, date_time TIMESTAMP,
  WATERMARK FOR date_time AS date_time
) WITH ('path' = 'build/nexmark/bid.csv');

WITH sales AS (
  SELECT a.category, MAX(b.price) AS price
  FROM bid b JOIN auction a ON a.id = b.auction AND b.date_time BETWEEN a.date_time AND a.expires
  GROUP BY a.id, a.category
)
SELECT category, AVG(price) AS mean_price FROM sales GROUP BY category;
