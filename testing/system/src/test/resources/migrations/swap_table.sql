-- why: a copy with other columns and rows takes the table's name, one transaction after the table gave it up
-- schema
CREATE TABLE seats (id int PRIMARY KEY, cents int);
CREATE VIEW seats_now AS SELECT cents::bigint FROM seats;
-- view
CREATE MATERIALIZED VIEW v AS SELECT sum(cents) AS cents FROM seats;
-- oracle
SELECT sum(cents) AS cents FROM seats_now
-- seed
INSERT INTO seats VALUES (1, 5);
-- txn
CREATE TABLE seats_new (cents bigint, aisle text, id bigint PRIMARY KEY);
INSERT INTO seats_new SELECT cents * 10, 'a', id FROM seats;
ALTER TABLE seats RENAME TO seats_old;
-- txn
ALTER TABLE seats_new RENAME TO seats;
CREATE OR REPLACE VIEW seats_now AS SELECT cents FROM seats;
-- txn
INSERT INTO seats VALUES (7, 'b', 2);
DROP TABLE seats_old;
