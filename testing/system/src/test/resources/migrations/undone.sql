-- why: each change is undone again, so after a stop the catalog differs only in its stamps
-- schema
CREATE TYPE mood AS ENUM ('calm');
CREATE TABLE guests (id int PRIMARY KEY, mood mood);
-- view
CREATE MATERIALIZED VIEW v AS SELECT mood, count(*) AS n FROM guests GROUP BY mood;
-- seed
INSERT INTO guests VALUES (1, 'calm');
-- txn
ALTER TYPE mood RENAME VALUE 'calm' TO 'cross';
-- txn
DELETE FROM guests WHERE id = 0;
-- txn
ALTER TYPE mood RENAME VALUE 'cross' TO 'calm';
