-- The key moves to a new column, which the view never reads.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, page varchar(9));
INSERT INTO @ VALUES (1, 'home'), (2, 'home'), (3, 'help');
-- view
SELECT page, count(*) AS n FROM @ GROUP BY page
-- step
ALTER TABLE @ ADD big_id bigint;
UPDATE @ SET big_id = id + 1000;
-- step
ALTER TABLE @ DROP PRIMARY KEY, ADD PRIMARY KEY (big_id), DROP COLUMN id;
-- step
DELETE FROM @ WHERE big_id = 1002;
-- copies: 1
