-- MariaDB leaves a row in the DEFAULT partition when a new one lists its value. MySQL has no such partition.
-- schema
CREATE TABLE @ (n int PRIMARY KEY) PARTITION BY LIST (n) (PARTITION a VALUES IN (1), PARTITION rest /*M! DEFAULT */ /*!80000 VALUES IN (2) */);
INSERT INTO @ VALUES (1), (2) /*M! , (3) */;
-- view
SELECT n FROM @
-- step
ALTER TABLE @ ADD PARTITION (PARTITION c VALUES IN (3));
ALTER TABLE @ DROP PARTITION rest;
