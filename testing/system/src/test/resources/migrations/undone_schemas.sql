-- why: two schemas swap their names and swap them back
-- schema
CREATE SCHEMA blue;
CREATE SCHEMA green;
CREATE TABLE blue.prices (id int PRIMARY KEY, cents int);
CREATE TABLE green.prices (id int PRIMARY KEY, cents int);
-- view
CREATE MATERIALIZED VIEW v AS SELECT sum(cents) AS cents FROM blue.prices;
-- seed
INSERT INTO blue.prices VALUES (1, 5);
INSERT INTO green.prices VALUES (1, 7);
-- txn
ALTER SCHEMA blue RENAME TO teal;
ALTER SCHEMA green RENAME TO blue;
ALTER SCHEMA teal RENAME TO green;
-- txn
ALTER SCHEMA blue RENAME TO teal;
ALTER SCHEMA green RENAME TO blue;
ALTER SCHEMA teal RENAME TO green;
