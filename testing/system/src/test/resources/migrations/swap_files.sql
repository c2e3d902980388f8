-- why: two tables trade their files in the catalog, as under pg_repack
-- schema
CREATE TABLE bins (id int PRIMARY KEY, kilos int);
CREATE TABLE bins_packed (id int PRIMARY KEY, kilos int);
-- view
CREATE MATERIALIZED VIEW v AS SELECT sum(kilos) AS kilos FROM bins;
-- seed
INSERT INTO bins VALUES (1, 5);
INSERT INTO bins_packed VALUES (1, 5), (2, 6);
-- txn
LOCK bins, bins_packed;
UPDATE pg_class c SET relfilenode = other.relfilenode
FROM pg_class other, (VALUES ('bins', 'bins_packed'), ('bins_pkey', 'bins_packed_pkey')) pair(a, b)
WHERE (c.relname, other.relname) IN ((a, b), (b, a));
-- txn
UPDATE bins SET kilos = 9 WHERE id = 2;
