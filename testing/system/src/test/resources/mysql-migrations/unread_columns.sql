-- Columns that no view reads come, change and go.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, a int, note text);
INSERT INTO @ VALUES (1, 1, '12');
-- view
SELECT id, a FROM @
-- step
ALTER TABLE @ ADD extra json FIRST, MODIFY note int;
INSERT INTO @ VALUES ('[]', 2, 2, 2);
-- step
ALTER TABLE @ DROP note, DROP extra, ADD INDEX (a);
UPDATE @ SET a = a + 1;
-- copies: 0
