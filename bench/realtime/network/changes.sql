-- The parts of a change network: only what differs from the last value goes on.
CREATE VIEW reading(t TABLE) AS SELECT * FROM CHANGES(TABLE t PARTITION BY site, DESCRIPTOR(v));

CREATE VIEW pair(a TABLE, b TABLE) AS
SELECT ts, site, a.v AS x, b.v AS y FROM LATEST(TABLE a PARTITION BY site, TABLE b PARTITION BY site);
