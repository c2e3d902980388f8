-- A session that is not strict adds a label that the collation cannot tell from an old one, and that takes its rows.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, stage enum('new','paid') COLLATE utf8mb4_general_ci);
INSERT INTO @ VALUES (1, 'new'), (2, 'paid');
-- view
SELECT id, stage FROM @
-- step
SET sql_mode = '';
ALTER TABLE @ MODIFY stage enum('NEW','new','paid') COLLATE utf8mb4_general_ci;
SET sql_mode = DEFAULT;
