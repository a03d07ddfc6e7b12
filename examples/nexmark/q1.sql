-- Currency conversion: every bid, with its price in euros.

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, date_time TIMESTAMP, extra VARCHAR
) WITH ('path' = 'build/nexmark/bid.csv');

SELECT auction, bidder, price * 0.908 AS euros, date_time, extra FROM bid;
