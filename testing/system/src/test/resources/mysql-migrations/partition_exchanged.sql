-- A loaded table takes the place of a partition.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, cents int) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN MAXVALUE);
CREATE TABLE @_staged (id int PRIMARY KEY, cents int);
INSERT INTO @ VALUES (1, 1), (11, 20);
INSERT INTO @_staged VALUES (12, 300);
-- view
SELECT id, cents FROM @
-- step
ALTER TABLE @ EXCHANGE PARTITION high WITH TABLE @_staged;
-- step
UPDATE @ SET cents = cents + 1;
-- copies: 1
