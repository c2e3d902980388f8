-- An integer becomes a decimal and a float a double. A strict session proves that the values fit a smaller integer.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, n int, units int, ratio float);
INSERT INTO @ VALUES (1, 40, -3, 0.1);
-- view
SELECT id, n, units FROM @ WHERE ratio > 0.100000001
-- step
ALTER TABLE @ MODIFY n mediumint unsigned NOT NULL, MODIFY units decimal(11,1), MODIFY ratio double;
UPDATE @ SET n = 16000000;
-- copies: 0
