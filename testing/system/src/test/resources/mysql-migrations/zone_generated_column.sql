-- A copy of the table computes a stored column anew, in the time zone of the session that alters it.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, n int, seen timestamp NULL, seen_hour int AS (hour(seen)) STORED);
INSERT INTO @ (id, seen) VALUES (1, '2024-01-02 00:30:00');
-- view
SELECT id, seen_hour FROM @
-- step
SET time_zone = '-03:00';
ALTER TABLE @ MODIFY n bigint, ALGORITHM = COPY;
SET time_zone = DEFAULT;
INSERT INTO @ (id) VALUES (2);
