-- why: labels are added at the end and in the middle, and then two swap their names
-- schema
CREATE TYPE stage AS ENUM ('new', 'paid');
CREATE TABLE tickets (id int PRIMARY KEY, desk int, stage stage NOT NULL, past stage[]);
-- view
CREATE MATERIALIZED VIEW v AS SELECT desk, max(stage) AS furthest, max(past) AS past FROM tickets GROUP BY desk;
-- seed
INSERT INTO tickets VALUES (1, 1, 'new', '{}'), (2, 2, 'paid', '{new,paid}');
-- txn
ALTER TYPE stage ADD VALUE 'refunded';
ALTER TYPE stage ADD VALUE 'held' BEFORE 'paid';
-- txn
INSERT INTO tickets VALUES (3, 1, 'refunded', '{held}'), (4, 2, 'held', '{new,held}');
-- txn
ALTER TYPE stage RENAME VALUE 'paid' TO 'x';
ALTER TYPE stage RENAME VALUE 'new' TO 'paid';
ALTER TYPE stage RENAME VALUE 'x' TO 'new';
