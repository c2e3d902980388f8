-- The key moves to columns that the store has, and then goes.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, shop int, item int);
INSERT INTO @ VALUES (1, 1, 1), (2, 1, 2);
-- view
SELECT id, shop, item FROM @
-- step
ALTER TABLE @ DROP PRIMARY KEY, ADD CONSTRAINT k PRIMARY KEY (shop, item);
INSERT INTO @ VALUES (1, 2, 1);
UPDATE @ SET id = 7 WHERE item = 2;
-- step
DROP INDEX `PRIMARY` ON @;
INSERT INTO @ VALUES (1, 2, 1);
DELETE FROM @ WHERE id = 7;
-- copies: 0
