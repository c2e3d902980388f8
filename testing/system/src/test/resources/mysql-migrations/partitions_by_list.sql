-- Listed texts are compared by the column's collation.
-- schema
CREATE TABLE @ (id int, region varchar(3) COLLATE utf8mb4_general_ci, PRIMARY KEY (id, region)) PARTITION BY LIST COLUMNS (region) (PARTITION eu VALUES IN ('de', 'fr'), PARTITION am VALUES IN ('us'));
INSERT INTO @ VALUES (1, 'de'), (2, 'FR'), (3, 'us');
-- view
SELECT id FROM @
-- step
ALTER TABLE @ REORGANIZE PARTITION eu INTO (PARTITION de VALUES IN ('de'), PARTITION fr VALUES IN ('fr', 'be'));
ALTER TABLE @ DROP PARTITION fr;
-- step
ALTER TABLE @ ADD PARTITION (PARTITION asia VALUES IN ('jp'));
INSERT INTO @ VALUES (4, 'Jp');
ALTER TABLE @ TRUNCATE PARTITION asia, de;
-- copies: 0
