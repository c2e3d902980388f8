-- key: id, tag
-- schema
CREATE TYPE shelf AS ENUM ('draft', 'listed', 'archived');
CREATE TABLE products (id int PRIMARY KEY, state shelf NOT NULL, attrs jsonb, tags text[], wait interval);
-- view
CREATE MATERIALIZED VIEW v AS
SELECT id, tag, count(*) AS times, max(state) AS state, min(wait) AS wait, jsonb_agg(attrs - 'secret' ORDER BY place) AS docs
FROM products, unnest(tags) WITH ORDINALITY t(tag, place)
WHERE state > 'draft' AND NOT attrs @> '{"hidden": true}'
GROUP BY id, tag;
-- seed
INSERT INTO products VALUES (1, 'listed', '{"n": 1.0, "secret": 1}', '{a,b,a}', '1 day'), (2, 'draft', '{}', '{a,NULL}', NULL);
-- txn
UPDATE products SET attrs = '{"n": 1.00}', wait = '24 hours' WHERE id = 1;
-- txn
UPDATE products SET state = 'archived' WHERE id = 2;
UPDATE products SET tags = tags[2:] WHERE id = 1;
-- txn
UPDATE products SET attrs = attrs || '{"hidden": true}' WHERE id = 2;
UPDATE products SET tags = '{}' WHERE id = 1;
