CREATE TABLE a (id int PRIMARY KEY, k int, x smallint, n numeric, s text, f double precision);
CREATE TABLE b (id int PRIMARY KEY, a_id int, k int, big bigint, flag boolean, day date);
CREATE TABLE c (k int, s text, price numeric(10,2));
ALTER TABLE c REPLICA IDENTITY FULL;
-- Every transaction writes here, so that each has a revision.
CREATE TABLE clock (id int PRIMARY KEY, ticks int);
INSERT INTO clock VALUES (1, 0);
