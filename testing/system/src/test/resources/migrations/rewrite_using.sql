-- why: every value changes with no event, the next transaction is on another table, and a TRUNCATE then hides the rewrite
-- schema
CREATE TABLE prices (sku int PRIMARY KEY, amount int);
CREATE TABLE sales (id int PRIMARY KEY, sku int, qty int);
-- view
CREATE MATERIALIZED VIEW v AS SELECT sum(qty * amount) AS taken FROM sales JOIN prices USING (sku);
-- seed
INSERT INTO prices VALUES (1, 5), (2, 5);
INSERT INTO sales VALUES (1, 1, 1);
-- txn
ALTER TABLE prices ALTER amount TYPE int USING amount * 100;
-- txn
INSERT INTO sales VALUES (2, 2, 3);
-- txn
TRUNCATE prices;
INSERT INTO prices VALUES (1, 2);
