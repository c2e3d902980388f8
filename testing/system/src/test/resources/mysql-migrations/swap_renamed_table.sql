-- A table that was renamed is swapped under its new name, at once and then in two steps.
-- schema
CREATE TABLE @ (id int PRIMARY KEY);
INSERT INTO @ VALUES (1);
-- view
SELECT id FROM @
-- otherwise
SELECT id FROM @_2
-- otherwise
SELECT id FROM @_old
-- step
RENAME TABLE @ TO @_2;
CREATE TABLE @_new (id int PRIMARY KEY) SELECT 2 AS id;
-- step
RENAME TABLE @_2 TO @_del, @_new TO @_2;
CREATE TABLE @_new (id int PRIMARY KEY) SELECT 3 AS id;
-- step
RENAME TABLE @_2 TO @_old;
RENAME TABLE @_new TO @_2;
INSERT INTO @_2 VALUES (4);
