-- why: tables are both renamed and swapped, with or without a column's rename, and so is a schema
-- schema
CREATE SCHEMA depot;
CREATE TABLE kegs (id int PRIMARY KEY, n int);
CREATE TABLE vats (id int PRIMARY KEY, n int);
CREATE TABLE depot.jars (id int PRIMARY KEY, n int);
CREATE VIEW cellar AS SELECT n FROM kegs UNION ALL SELECT n FROM vats UNION ALL SELECT n FROM depot.jars;
-- view
CREATE MATERIALIZED VIEW v AS SELECT n FROM kegs UNION ALL SELECT n FROM vats UNION ALL SELECT n FROM depot.jars;
-- oracle
SELECT n FROM cellar
-- seed
INSERT INTO kegs VALUES (1, 1);
INSERT INTO vats VALUES (1, 2);
INSERT INTO depot.jars VALUES (1, 3);
-- txn
ALTER TABLE kegs RENAME TO casks;
ALTER TABLE casks RENAME n TO litres;
CREATE TABLE casks_new (LIKE casks INCLUDING ALL);
INSERT INTO casks_new VALUES (1, 10);
CREATE OR REPLACE VIEW cellar AS SELECT litres AS n FROM casks_new UNION ALL SELECT n FROM vats UNION ALL SELECT n FROM depot.jars;
DROP TABLE casks;
ALTER TABLE casks_new RENAME TO casks;
-- txn
ALTER TABLE vats RENAME TO vats_old;
CREATE TABLE vats (LIKE vats_old INCLUDING ALL);
INSERT INTO vats VALUES (1, 20);
ALTER TABLE vats RENAME TO tuns;
ALTER TABLE tuns RENAME n TO litres;
ALTER SCHEMA depot RENAME TO depot_old;
CREATE SCHEMA depot;
CREATE TABLE depot.jars (LIKE depot_old.jars INCLUDING ALL);
INSERT INTO depot.jars VALUES (1, 30);
ALTER SCHEMA depot RENAME TO pantry;
CREATE OR REPLACE VIEW cellar AS SELECT litres AS n FROM casks UNION ALL SELECT litres FROM tuns UNION ALL SELECT n FROM pantry.jars;
-- txn
UPDATE casks SET litres = 11;
UPDATE tuns SET litres = 21;
UPDATE pantry.jars SET n = 31;
