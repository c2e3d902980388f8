-- why: partitions nest, order their columns differently, appear and are truncated alone, and each sends under its own name
-- key: id, year
-- schema
CREATE TABLE fares (id int, year int, gone int, cents int, note text, PRIMARY KEY (id, year)) PARTITION BY RANGE (year);
ALTER TABLE fares DROP gone;
CREATE TABLE early PARTITION OF fares FOR VALUES FROM (MINVALUE) TO (2020) PARTITION BY HASH (id);
CREATE TABLE early_0 PARTITION OF early FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE early_1 PARTITION OF early FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE SCHEMA "Archive";
CREATE TABLE "Archive".fares (note text, cents int, year int NOT NULL, id int NOT NULL);
ALTER TABLE fares ATTACH PARTITION "Archive".fares FOR VALUES FROM (2020) TO (2021);
-- view
CREATE MATERIALIZED VIEW v AS SELECT *, to_jsonb(f) - 'note' AS whole FROM fares f;
-- seed
INSERT INTO fares SELECT n, 2017 + n % 4, n * 10 FROM generate_series(1, 12) n;
UPDATE fares SET note = (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 300) n) WHERE id = 1;
-- txn
UPDATE fares SET year = 2020 WHERE id < 3;
UPDATE "Archive".fares SET cents = cents + 1;
-- txn
CREATE TABLE late PARTITION OF fares DEFAULT;
INSERT INTO fares VALUES (20, 2030, 5);
-- txn
INSERT INTO fares VALUES (21, 2001, 1), (22, 2001, 1), (23, 2001, 1);
TRUNCATE early_1;
INSERT INTO fares SELECT n, 2002, 2 FROM generate_series(30, 33) n;
-- txn
ALTER TABLE fares ADD extra int DEFAULT 1;
DELETE FROM fares WHERE id = 20;
ALTER TABLE fares DROP extra;
-- txn
TRUNCATE fares;
INSERT INTO fares VALUES (1, 2020, 7);
