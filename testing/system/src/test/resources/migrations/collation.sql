-- why: a new collation changes the answer, though no stored value
-- schema
CREATE TABLE words (id int PRIMARY KEY, word text COLLATE "C");
-- view
CREATE MATERIALIZED VIEW v AS SELECT min(word) AS first FROM words;
-- seed
INSERT INTO words VALUES (1, 'apple');
-- txn
INSERT INTO words VALUES (2, 'Zebra');
-- txn
ALTER TABLE words ALTER word TYPE text COLLATE "en-x-icu";
-- txn
INSERT INTO words VALUES (3, 'Mango');
