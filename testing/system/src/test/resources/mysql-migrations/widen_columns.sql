-- A longer varchar, then text, a key that outgrows int, and more digits.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, label varchar(5), grams smallint, price decimal(5,2), code char(2));
INSERT INTO @ VALUES (1, 'small', 40, 1.25, 'a'), (2, 'tube', 900, 10, 'bc');
-- view
SELECT id, label, grams * 2 AS packed, price, code FROM @
-- step
ALTER TABLE @ MODIFY label varchar(40);
INSERT INTO @ VALUES (3, 'a rather long label', 7, 2, 'd');
-- step
ALTER TABLE @ MODIFY id bigint unsigned, MODIFY grams bigint, MODIFY label text, MODIFY code varchar(9);
INSERT INTO @ VALUES (18000000000000000000, 'pallet', 2000000000, 3, 'longer');
-- step
ALTER TABLE @ MODIFY price decimal(12,4), CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
UPDATE @ SET price = 12345678.0001 WHERE id = 1;
DELETE FROM @ WHERE id = 2;
-- copies: 0
