-- why: a partition is dropped with its rows, a loaded one is attached, and one is loaded while it is unlogged
-- schema
CREATE TABLE postings (id int, month int, cents int, PRIMARY KEY (id, month)) PARTITION BY LIST (month);
CREATE TABLE postings_1 PARTITION OF postings FOR VALUES IN (1);
CREATE TABLE postings_2 PARTITION OF postings FOR VALUES IN (2);
CREATE TABLE staged (cents int, month int, id int, PRIMARY KEY (id, month));
-- view
CREATE MATERIALIZED VIEW v AS SELECT count(*) AS n, sum(cents) AS cents FROM postings;
-- oracle
SELECT count(*) AS n, sum(cents) AS cents FROM postings p(id, month, cents)
-- seed
INSERT INTO postings VALUES (1, 1, 100), (2, 2, 20);
INSERT INTO staged VALUES (5000, 3, 9);
-- txn
DROP TABLE postings_1;
ALTER TABLE postings ATTACH PARTITION staged FOR VALUES IN (3);
-- txn
ALTER TABLE postings_2 SET UNLOGGED;
INSERT INTO postings SELECT i, 2, i FROM generate_series(10, 20) i;
ALTER TABLE postings_2 SET LOGGED;
-- txn
UPDATE postings SET cents = cents + 1 WHERE id IN (2, 9);
ALTER TABLE postings RENAME cents TO amount;
UPDATE postings SET amount = amount + 1 WHERE id IN (9, 10);
