-- MySQL copies a table's timestamps through local time, so the two of a repeated hour become one. MariaDB keeps both.
-- schema
INSERT INTO mysql.time_zone VALUES (9000, 'N');
INSERT INTO mysql.time_zone_name VALUES ('@', 9000);
INSERT INTO mysql.time_zone_transition_type VALUES (9000, 0, 3600, 0, 'W'), (9000, 1, 7200, 1, 'S');
INSERT INTO mysql.time_zone_transition VALUES (9000, 1711846800, 1), (9000, 1729990800, 0);
CREATE TABLE @ (id int PRIMARY KEY, n int, seen timestamp NULL);
INSERT INTO @ VALUES (1, 1, FROM_UNIXTIME(1729989000)), (2, 2, FROM_UNIXTIME(1729992600));
-- view
SELECT count(DISTINCT seen) AS moments FROM @
-- step
SET time_zone = '@'; ALTER TABLE @ MODIFY n bigint; SET time_zone = DEFAULT;
