-- why: a table is renamed and moved, and its new schema is renamed
-- loses: nothing
-- schema
CREATE TABLE lamps (id int PRIMARY KEY, watts int);
CREATE VIEW lamps_now AS SELECT * FROM lamps;
CREATE SCHEMA attic;
-- view
CREATE MATERIALIZED VIEW v AS SELECT sum(watts) AS watts FROM lamps;
-- oracle
SELECT sum(watts) AS watts FROM lamps_now
-- seed
INSERT INTO lamps VALUES (1, 40);
-- txn
INSERT INTO lamps VALUES (2, 60);
ALTER TABLE lamps RENAME TO lights;
-- txn
ALTER TABLE lights SET SCHEMA attic;
INSERT INTO attic.lights VALUES (3, 100);
-- txn
ALTER SCHEMA attic RENAME TO loft;
DELETE FROM loft.lights WHERE id = 1;
