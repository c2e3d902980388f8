-- Digits are rounded, nulls become zeros and numbers text. A column is renamed while the table waits for its copy.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, price decimal(5,2), stock int, code int);
INSERT INTO @ VALUES (1, 1.25, NULL, 7), (2, 2.04, 5, 10);
-- view
SELECT id, price, stock, code FROM @
-- otherwise
SELECT id, price, quantity, code FROM @
-- step
ALTER TABLE @ MODIFY price decimal(5,1);
-- step
SET sql_mode = '';
ALTER TABLE @ MODIFY stock int NOT NULL;
SET sql_mode = DEFAULT;
-- step
ALTER TABLE @ MODIFY code varchar(5);
ALTER TABLE @ RENAME COLUMN stock TO quantity;
INSERT INTO @ VALUES (3, 3, 3, 'x');
