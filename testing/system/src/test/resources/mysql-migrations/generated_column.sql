-- The server computes a stored column anew from one that no view reads.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, price decimal(5,2), twice decimal(6,2) AS (price * 2) STORED);
INSERT INTO @ (id, price) VALUES (1, 1.25);
-- view
SELECT id, twice FROM @
-- step
ALTER TABLE @ MODIFY price decimal(5,1);
INSERT INTO @ (id, price) VALUES (2, 3);
