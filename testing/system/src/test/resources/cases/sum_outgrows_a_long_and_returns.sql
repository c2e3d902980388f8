-- why: within one batch, some groups' sums take a second scale, a NaN or more than 64 bits, beside groups that stay plain
-- key: k
-- schema
CREATE TABLE t (id int PRIMARY KEY, k int NOT NULL, n numeric, b bigint);
-- view
CREATE MATERIALIZED VIEW v AS SELECT k, count(n) AS terms, sum(n) AS n, avg(n) AS mean, sum(b) AS b FROM t GROUP BY k;
-- seed
INSERT INTO t VALUES (1, 1, 1.5, 1), (2, 2, 2.25, 9223372036854775807), (3, 3, 3, -9223372036854775807), (4, 4, NULL, NULL);
-- txn
INSERT INTO t VALUES (5, 1, 0.125, 2), (6, 2, 0.75, 9223372036854775807), (7, 3, 'NaN', -5), (8, 5, 7.0, 7);
-- txn
UPDATE t SET n = 4.00, b = 4 WHERE id = 4;
UPDATE t SET n = 8.125 WHERE id = 8;
-- txn
DELETE FROM t WHERE id IN (1, 6, 7);
-- txn
UPDATE t SET n = 92233720368547758.07 WHERE k IN (2, 4);
INSERT INTO t VALUES (9, 4, 0.01, 1), (10, 5, 1.000, 1);
-- txn
UPDATE t SET n = NULL WHERE k IN (1, 4);
-- txn
UPDATE t SET n = 6 WHERE k IN (1, 4);
