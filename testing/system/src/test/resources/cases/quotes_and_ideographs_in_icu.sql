-- database: TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'
-- schema
CREATE COLLATION numbers (provider = icu, locale = 'de-u-co-phonebk-kn-kf-upper');
CREATE TABLE people (id int PRIMARY KEY, name text);
-- view
CREATE MATERIALIZED VIEW v AS SELECT name, rank() OVER (ORDER BY name) AS place, rank() OVER (ORDER BY name COLLATE numbers) AS in_book,
    (SELECT count(*) FROM people other WHERE other.name < people.name) AS earlier
FROM people;
-- seed
INSERT INTO people VALUES (1, 'O''Neil'), (2, 'O’Brien'), (3, '"Zed"'), (4, '“Abe”'), (5, 'ג׳ון'), (6, 'ג''ק'), (7, 'a10'), (8, 'a9'), (9, 'A9');
-- txn
INSERT INTO people VALUES (10, '钱'), (11, '鑫'), (12, '许'), (13, '謝'), (14, '红'), (15, '練'), (16, 'Müller'), (17, 'Muff');
-- txn
DELETE FROM people WHERE id IN (1, 11);
