-- The table is renamed while it waits for its copy.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, n int);
INSERT INTO @ VALUES (1, 1);
-- view
SELECT id, n FROM @
-- otherwise
SELECT id, n FROM @_2
-- step
ALTER TABLE @ MODIFY n varchar(9);
RENAME TABLE @ TO @_2;
-- step
INSERT INTO @_2 VALUES (2, 'two');
