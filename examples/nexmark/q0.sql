-- Pass through: every bid, unchanged.

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, date_time TIMESTAMP, extra VARCHAR
) WITH ('path' = 'build/nexmark/bid.csv');

SELECT auction, bidder, price, date_time, extra FROM bid;
