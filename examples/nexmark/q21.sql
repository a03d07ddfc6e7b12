-- Add a channel id: a fixed one for the four large channels, or else the one in the bid's URL.

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, channel VARCHAR, url VARCHAR
) WITH ('path' = 'build/nexmark/bid.csv');

WITH identified AS (
  SELECT auction, bidder, price, channel,
    CASE LOWER(channel)
      WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2' WHEN 'baidu' THEN '3'
      ELSE REGEXP_EXTRACT(url, '[?&]channel_id=([^&]*)', 1)
    END AS channel_id
  FROM bid
)
SELECT * FROM identified WHERE channel_id <> '';
