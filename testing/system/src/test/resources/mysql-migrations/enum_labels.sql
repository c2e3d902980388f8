-- Labels are added at the end and in the middle, and one is renamed in the three steps that this takes.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, stage enum('new','paid') NOT NULL);
INSERT INTO @ VALUES (1, 'new'), (2, 'paid');
-- view
SELECT stage, count(*) AS n FROM @ GROUP BY stage
-- step
ALTER TABLE @ MODIFY stage enum('new','paid','refunded') NOT NULL;
INSERT INTO @ VALUES (3, 'refunded');
-- step
ALTER TABLE @ MODIFY stage enum('new','held ','paid','refunded','settled') NOT NULL;
INSERT INTO @ VALUES (4, 'held');
UPDATE @ SET stage = 'settled' WHERE stage = 'paid';
-- step
ALTER TABLE @ MODIFY stage enum('new','held','settled','refunded') NOT NULL;
INSERT INTO @ VALUES (5, 'settled');
DELETE FROM @ WHERE id = 3;
-- copies: 0
