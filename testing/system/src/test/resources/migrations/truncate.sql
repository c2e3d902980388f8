-- why: TRUNCATE gives a table a new file, as a rewrite does
-- loses: nothing
-- schema
CREATE TABLE carts (id int PRIMARY KEY, items int);
CREATE TABLE tallies (items int);
ALTER TABLE tallies REPLICA IDENTITY FULL;
-- view
CREATE MATERIALIZED VIEW v AS SELECT items FROM carts UNION ALL SELECT items FROM tallies;
-- seed
INSERT INTO carts VALUES (1, 1);
INSERT INTO tallies VALUES (2);
-- txn
TRUNCATE carts, tallies;
-- txn
INSERT INTO carts VALUES (1, 3);
-- txn
TRUNCATE carts;
INSERT INTO tallies VALUES (4);
