-- Monitor new users: the people who joined and opened an auction in the same ten seconds.

CREATE TABLE person (
  id BIGINT, name VARCHAR, date_time TIMESTAMP,
  WATERMARK FOR date_time AS date_time
) WITH ('path' = 'build/nexmark/person.csv');

CREATE TABLE auction (
  date_time TIMESTAMP, seller BIGINT,
  WATERMARK FOR date_time AS date_time
) WITH ('path' = 'build/nexmark/auction.csv');

WITH joiners AS (
  SELECT window_start, window_end, id, name
  FROM TUMBLE(TABLE person, DESCRIPTOR(date_time), INTERVAL '10' SECOND)
  GROUP BY window_start, window_end, id, name
), sellers AS (
  SELECT window_end, seller
  FROM TUMBLE(TABLE auction, DESCRIPTOR(date_time), INTERVAL '10' SECOND)
  GROUP BY window_start, window_end, seller
)
SELECT j.id, j.name, j.window_start
FROM joiners j JOIN sellers s ON s.seller = j.id AND s.window_end = j.window_end;
