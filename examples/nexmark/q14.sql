-- Calculation: the bids of one to fifty million euros, with the time of day and a count of letters.

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, date_time TIMESTAMP, extra VARCHAR
) WITH ('path' = 'build/nexmark/bid.csv');

SELECT auction, bidder, price * 0.908 AS euros,
  CASE WHEN HOUR(date_time) BETWEEN 8 AND 18 THEN 'day'
       WHEN HOUR(date_time) NOT BETWEEN 7 AND 19 THEN 'night'
       ELSE 'other' END AS time_of_day,
  date_time, extra, LENGTH(extra) - LENGTH(REPLACE(extra, 'c', '')) AS letters_c
FROM bid
WHERE price * 0.908 > 1000000 AND price * 0.908 < 50000000;
