-- Find the last bid: each bidder's latest in each auction. It needs the whole input.

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, channel VARCHAR, url VARCHAR, date_time TIMESTAMP,
  extra VARCHAR
) WITH ('path' = 'build/nexmark/bid.csv');

WITH ranked AS (
  SELECT *,
    ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY date_time DESC, price DESC, extra) AS place
  FROM bid
)
SELECT auction, bidder, price, channel, url, date_time, extra FROM ranked WHERE place <= 1;
