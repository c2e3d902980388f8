-- As gh-ost and pt-online-schema-change do it. The copy has other types, and differs in a row.
-- schema
CREATE TABLE @ (id int PRIMARY KEY, n int);
INSERT INTO @ VALUES (1, 1), (2, 2);
-- view
SELECT id, n FROM @
-- step
CREATE TABLE _@_gho LIKE @;
ALTER TABLE _@_gho MODIFY id bigint, ADD note text FIRST;
INSERT INTO _@_gho (id, n) SELECT id, n FROM @ WHERE id > 1;
-- step
RENAME TABLE @ TO _@_del, _@_gho TO @;
DROP TABLE _@_del;
-- step
INSERT INTO @ VALUES ('x', 5000000000, 3);
-- copies: 1
