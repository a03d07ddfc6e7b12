-- Seven stateless nodes over the eight sensors of each site. None absorbs a change.
CREATE VIEW north AS SELECT ts, site, x + y AS v FROM pair(reading(s0), reading(s1));
CREATE VIEW south AS SELECT ts, site, x + y AS v FROM pair(reading(s2), reading(s3));
CREATE VIEW east AS SELECT ts, site, x + y AS v FROM pair(reading(s4), reading(s5));
CREATE VIEW west AS SELECT ts, site, x + y AS v FROM pair(reading(s6), reading(s7));

CREATE VIEW along AS SELECT ts, site, x - y AS v FROM pair(north, south);
CREATE VIEW across AS SELECT ts, site, x - y AS v FROM pair(east, west);

SELECT ts, site, 3 * x + y AS v FROM pair(along, across);
