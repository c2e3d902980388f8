-- The old column makes way by a rename, and is dropped later.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, total int, cents int);
INSERT INTO @ VALUES (1, 1, 100), (2, 2, 200);
-- view
SELECT id, total FROM @
-- otherwise
SELECT id, old_total FROM @
-- step
ALTER TABLE @ RENAME COLUMN total TO old_total;
-- step
ALTER TABLE @ RENAME COLUMN cents TO total;
UPDATE @ SET total = total + 1;
-- step
ALTER TABLE @ DROP old_total;
INSERT INTO @ VALUES (3, 300);
