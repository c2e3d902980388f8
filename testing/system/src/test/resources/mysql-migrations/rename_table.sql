-- A view follows its table through two renames.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, n int);
INSERT INTO @ VALUES (1, 1);
-- view
SELECT id, n FROM @
-- otherwise
SELECT id, n FROM @_2
-- otherwise
SELECT id, n FROM @_3
-- step
RENAME TABLE @ TO @_2;
INSERT INTO @_2 VALUES (2, 2);
-- step
ALTER TABLE @_2 MODIFY n bigint, RENAME TO @_3;
UPDATE @_3 SET n = 5000000000 WHERE id = 1;
-- copies: 0
