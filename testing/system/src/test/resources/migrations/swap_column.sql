-- why: a column is filled beside another, which is dropped, and takes its name one transaction later
-- schema
CREATE TABLE loans (id int PRIMARY KEY, owed int);
-- view
CREATE MATERIALIZED VIEW v AS SELECT sum(owed) AS owed FROM loans;
-- seed
INSERT INTO loans VALUES (1, 5), (2, 6);
-- txn
ALTER TABLE loans ADD owed_new numeric(12,2);
UPDATE loans SET owed_new = owed / 4.0;
-- txn
ALTER TABLE loans DROP owed; -- the view waits
-- txn
ALTER TABLE loans RENAME owed_new TO owed;
-- txn
UPDATE loans SET owed = 7.25 WHERE id = 1;
