-- why: numeric NaN and infinities have no BigDecimal form; they must be carried, never turned into NULL
-- schema
CREATE TABLE ratios (id int PRIMARY KEY, ratio numeric);
-- view
CREATE MATERIALIZED VIEW v AS SELECT count(ratio) AS n_known, max(ratio) AS highest FROM ratios;
-- seed
INSERT INTO ratios VALUES (1, 3.5);
-- txn
INSERT INTO ratios VALUES (2, 'Infinity');
-- txn
INSERT INTO ratios VALUES (3, 'NaN');
-- txn
DELETE FROM ratios WHERE id > 1;
