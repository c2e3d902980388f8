-- why: a partitioned table whose key is deferrable has none in the stream, and is read beside one of its own partitions
-- schema
CREATE TABLE seats (hall int, place int, guest text, PRIMARY KEY (hall, place) DEFERRABLE) PARTITION BY LIST (hall);
CREATE TABLE small PARTITION OF seats FOR VALUES IN (1);
CREATE TABLE large PARTITION OF seats FOR VALUES IN (2);
ALTER TABLE small REPLICA IDENTITY FULL;
ALTER TABLE large REPLICA IDENTITY FULL;
-- view
CREATE MATERIALIZED VIEW v AS SELECT * FROM seats UNION ALL SELECT * FROM small;
-- seed
INSERT INTO seats VALUES (1, 1, 'a'), (1, 2, 'a'), (2, 1, 'b');
-- txn
UPDATE seats SET place = place + 1;
-- txn
UPDATE seats SET hall = 3 - hall;
-- txn
TRUNCATE large;
