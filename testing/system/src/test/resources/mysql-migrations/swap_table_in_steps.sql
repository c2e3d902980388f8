-- The table makes way by a rename, and later another is made under its name.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, n int);
INSERT INTO @ VALUES (1, 1);
-- view
SELECT id, n FROM @
-- otherwise
SELECT id, n FROM @_old
-- step
RENAME TABLE @ TO @_old;
INSERT INTO @_old VALUES (2, 2);
-- step
CREATE TABLE @ LIKE @_old;
INSERT INTO @ VALUES (3, 3);
-- step
INSERT INTO @_old VALUES (4, 4);
UPDATE @ SET n = 30;
-- copies: 1
