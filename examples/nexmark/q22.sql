-- Get URL directories: every bid, with the first three folders of its URL.

CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, channel VARCHAR, url VARCHAR
) WITH ('path' = 'build/nexmark/bid.csv');

SELECT auction, bidder, price, channel, SPLIT_PART(url, '/', 4) AS first_folder,
  SPLIT_PART(url, '/', 5) AS second_folder, SPLIT_PART(url, '/', 6) AS third_folder
FROM bid;
