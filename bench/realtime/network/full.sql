-- The same parts for full recomputation: every node of every site is computed at every tick.
CREATE VIEW reading(t TABLE) AS SELECT * FROM t;

CREATE VIEW pair(a TABLE, b TABLE) AS
SELECT ts, site, a.v AS x, b.v AS y FROM FUSE(TABLE a PARTITION BY site, TABLE b PARTITION BY site);
