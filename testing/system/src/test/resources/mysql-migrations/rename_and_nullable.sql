-- A view follows a renamed column, and a column may start to hold nulls.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, form varchar(3) NOT NULL, mark int NOT NULL);
INSERT INTO @ VALUES (1, 'a', 3), (2, 'b', 4);
-- view
SELECT form, count(mark) AS marked, sum(mark) AS total FROM @ GROUP BY form
-- otherwise
SELECT class, count(score), sum(score) FROM @ GROUP BY class
-- otherwise
SELECT class, count(mark), sum(mark) FROM @ GROUP BY class
-- step
ALTER TABLE @ RENAME COLUMN form TO class;
INSERT INTO @ VALUES (3, 'a', 5);
-- step
ALTER TABLE @ CHANGE mark score int FIRST, CHANGE id pupil int;
INSERT INTO @ VALUES (NULL, 4, 'b');
-- step
DELETE FROM @ WHERE score IS NULL;
ALTER TABLE @ MODIFY score int NOT NULL;
UPDATE @ SET score = 9 WHERE pupil = 1;
-- copies: 0
