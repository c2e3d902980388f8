-- A column is dropped, and the next statement gives its name to another.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, total int);
INSERT INTO @ VALUES (1, 1), (2, 2);
-- view
SELECT id, total FROM @
-- step
ALTER TABLE @ ADD cents bigint;
UPDATE @ SET cents = total * 100;
-- step
ALTER TABLE @ DROP total;
DO SLEEP(0.3);
ALTER TABLE @ RENAME COLUMN cents TO total;
-- step
INSERT INTO @ VALUES (3, 300);
