-- The column that has taken a dropped one's name is renamed before the table is copied.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, total int, cents int);
INSERT INTO @ VALUES (1, 1, 100);
-- view
SELECT id, total FROM @
-- otherwise
SELECT id, amount FROM @
-- step
ALTER TABLE @ DROP total, RENAME COLUMN cents TO total;
ALTER TABLE @ RENAME COLUMN total TO amount;
-- step
INSERT INTO @ VALUES (2, 200);
