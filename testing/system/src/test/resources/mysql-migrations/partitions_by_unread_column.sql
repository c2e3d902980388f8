-- The store does not keep the column that places a row, so the table is copied.
-- schema
CREATE TABLE @ (day date NOT NULL, n int) PARTITION BY RANGE (TO_DAYS(day)) (PARTITION old VALUES LESS THAN (TO_DAYS('2024-01-01')), PARTITION young VALUES LESS THAN MAXVALUE);
INSERT INTO @ VALUES ('2020-01-01', 1), ('2023-12-31', 2), ('2025-01-01', 3);
-- view
SELECT n FROM @
-- step
ALTER TABLE @ DROP PARTITION old;
-- copies: 1
