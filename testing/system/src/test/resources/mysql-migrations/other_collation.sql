-- Groups merge when a column starts to ignore case.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, name varchar(9) COLLATE utf8mb4_bin);
INSERT INTO @ VALUES (1, 'ann'), (2, 'Ann'), (3, 'bo');
-- view
SELECT min(id) AS least, count(*) AS n FROM @ GROUP BY name
-- step
ALTER TABLE @ MODIFY name varchar(9) COLLATE utf8mb4_general_ci;
INSERT INTO @ VALUES (4, 'BO');
-- step
ALTER TABLE @ MODIFY name varchar(9) BINARY;
INSERT INTO @ VALUES (5, 'ANN');
-- copies: 0
