-- why: DDL that changes nothing which the view reads
-- loses: nothing
-- schema
CREATE TABLE fares (id int PRIMARY KEY, spare int, zone int, cents int);
-- view
CREATE MATERIALIZED VIEW v AS SELECT zone, sum(cents) AS cents FROM fares GROUP BY zone;
-- seed
INSERT INTO fares VALUES (1, 0, 1, 5);
-- txn
ALTER TABLE fares ADD note text DEFAULT 'none', ADD luck float DEFAULT random();
CREATE INDEX ON fares (zone);
GRANT SELECT ON fares TO PUBLIC;
ANALYZE fares;
INSERT INTO fares VALUES (2, 0, 1, 7);
-- txn
ALTER TABLE fares ALTER spare TYPE bigint USING spare + 1;
UPDATE fares SET cents = 8 WHERE id = 2;
-- txn
ALTER TABLE fares DROP spare;
INSERT INTO fares VALUES (3, 2, 9);
