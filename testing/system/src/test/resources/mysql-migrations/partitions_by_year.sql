-- A table is partitioned, and loses a year. A null counts as the least value.
-- schema
CREATE TABLE @ (born datetime, n int);
INSERT INTO @ VALUES (NULL, 1), ('2019-12-31 23:59:59', 2), ('2020-01-01', 3);
-- view
SELECT count(born) AS dated, sum(n) AS n FROM @
-- step
ALTER TABLE @ PARTITION BY RANGE (YEAR(born)) (PARTITION old VALUES LESS THAN (2020), PARTITION young VALUES LESS THAN MAXVALUE);
-- step
ALTER TABLE @ DROP PARTITION old;
INSERT INTO @ VALUES ('2001-01-01', 10);
-- copies: 0
