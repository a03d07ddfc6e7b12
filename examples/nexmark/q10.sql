-- Log to a file system: every bid with its day and minute, which are columns here and not folders.

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, date_time TIMESTAMP, extra VARCHAR
) WITH ('path' = 'build/nexmark/bid.csv');

SELECT auction, bidder, price, date_time, extra,
  DATE_FORMAT(date_time, 'yyyy-MM-dd') AS on_day, DATE_FORMAT(date_time, 'HH:mm') AS at_minute
FROM bid;
