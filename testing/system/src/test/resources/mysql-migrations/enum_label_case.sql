-- A label changes its case while rows hold it.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, stage enum('new','paid'));
INSERT INTO @ VALUES (1, 'new'), (2, 'paid');
-- view
SELECT id, stage FROM @
-- step
ALTER TABLE @ MODIFY stage enum('new','PAID');
INSERT INTO @ VALUES (3, 'PAID');
