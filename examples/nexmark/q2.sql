-- Selection: the bids in one auction of every 123.

CREATE TABLE bid (
  auction BIGINT, price BIGINT
) WITH ('path' = 'build/nexmark/bid.csv');

SELECT auction, price FROM bid WHERE auction % 123 = 0;
