-- database: TEMPLATE template0 LOCALE 'en_US.UTF-8'
-- schema
CREATE COLLATION numbers (provider = icu, locale = 'en-u-kn');
CREATE DOMAIN label AS text COLLATE numbers;
CREATE TABLE streets (id int PRIMARY KEY, name text, house label);
-- view
CREATE MATERIALIZED VIEW v AS SELECT upper(name) AS name, rank() OVER (ORDER BY house) AS by_house, name < 'b10' COLLATE numbers AS early
FROM (SELECT * FROM streets ORDER BY name LIMIT 4) first;
-- seed
INSERT INTO streets VALUES (1, 'iris', '10'), (2, 'Zinc', '9'), (3, 'élm', '100a'), (4, '1-1b', '2'), (5, '11b', '20');
-- txn
INSERT INTO streets VALUES (6, 'b9', '3');
-- txn
DELETE FROM streets WHERE id IN (4, 5);
