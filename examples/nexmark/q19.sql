-- Top ten prices: each auction's ten highest bids. It needs the whole input.

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, channel VARCHAR, url VARCHAR, date_time TIMESTAMP,
  extra VARCHAR
) WITH ('path' = 'build/nexmark/bid.csv');

WITH ranked AS (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, date_time, extra) AS place
  FROM bid
)
SELECT * FROM ranked WHERE place <= 10;
