-- Bounded side input join: every bid, with a value from a table.

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, date_time TIMESTAMP,
  WATERMARK FOR date_time AS date_time
) WITH ('path' = 'build/nexmark/bid.csv');

CREATE TABLE side_input (
  key BIGINT, value VARCHAR
) WITH ('path' = 'build/nexmark/side_input.csv');

SELECT b.auction, b.bidder, b.price, b.date_time, s.value
FROM bid b JOIN side_input s ON s.key = b.auction % 10000;
