-- Average selling price by seller: as each auction closes, the mean of its seller's last ten
-- winning bids. It needs the whole input.

CREATE TABLE auction (
  id BIGINT, date_time TIMESTAMP, expires TIMESTAMP, seller BIGINT
) WITH ('path' = 'build/nexmark/auction.csv');

CREATE TABLE bid (
  auction BIGINT, price BIGINT, date_time TIMESTAMP,
  WATERMARK FOR date_time AS date_time
) WITH ('path' = 'build/nexmark/bid.csv');

WITH sales AS (
  SELECT a.id, a.seller, a.expires, MAX(b.price) AS price
  FROM bid b JOIN auction a ON a.id = b.auction AND b.date_time BETWEEN a.date_time AND a.expires
  GROUP BY a.id, a.seller, a.expires
)
SELECT seller, id AS auction, AVG(price) OVER (
  PARTITION BY seller ORDER BY expires, id ROWS BETWEEN 9 PRECEDING AND CURRENT ROW
) AS mean_price
FROM sales;
