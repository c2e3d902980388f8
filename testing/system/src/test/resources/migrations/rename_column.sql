-- why: columns are renamed twice, and move as one before them is dropped
-- loses: nothing
-- schema
CREATE TABLE pupils (id int PRIMARY KEY, house text, form text NOT NULL, mark int NOT NULL);
-- view
CREATE MATERIALIZED VIEW v AS SELECT form, count(*) AS n FROM pupils GROUP BY form;
-- oracle
SELECT coalesce(j ->> 'form', j ->> 'class') AS form, count(*) AS n FROM pupils p, to_jsonb(p) j GROUP BY 1
-- seed
INSERT INTO pupils VALUES (1, 'red', 'a', 3), (2, 'blue', 'b', 4);
-- txn
UPDATE pupils SET form = 'c' WHERE id = 2;
ALTER TABLE pupils RENAME form TO class;
ALTER TABLE pupils RENAME id TO code;
-- txn
ALTER TABLE pupils DROP house;
INSERT INTO pupils VALUES (3, 'a', 5);
-- txn
ALTER TABLE pupils RENAME code TO number;
UPDATE pupils SET class = 'b' WHERE number = 1;
