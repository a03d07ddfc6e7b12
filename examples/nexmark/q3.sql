-- Local item suggestion: who sells in category 10 from Oregon, Idaho or California? The people are
-- a table, since nothing bounds the time from a person to their auctions.

CREATE TABLE person (
  id BIGINT, name VARCHAR, city VARCHAR, state VARCHAR
) WITH ('path' = 'build/nexmark/person.csv');

CREATE TABLE auction (
  id BIGINT, date_time TIMESTAMP, seller BIGINT, category INT,
  WATERMARK FOR date_time AS date_time
) WITH ('path' = 'build/nexmark/auction.csv');

SELECT p.name, p.city, p.state, a.id AS auction
FROM auction a JOIN person p ON p.id = a.seller
WHERE a.category = 10 AND p.state IN ('or', 'id', 'ca');
