CREATE TABLE items (id int PRIMARY KEY, shelf text, price numeric(8,2), stock int);
CREATE MATERIALIZED VIEW shelves AS SELECT shelf, count(*) AS items, sum(price) AS worth, min(price) AS cheapest FROM items GROUP BY shelf;
CREATE MATERIALIZED VIEW bargains AS SELECT i.id, i.shelf FROM items i JOIN shelves s ON s.shelf = i.shelf AND s.cheapest = i.price;
CREATE MATERIALIZED VIEW held AS SELECT sum(stock) AS stock FROM items;
CREATE MATERIALIZED VIEW broken AS SELECT max(100 / stock) AS share FROM items;
CREATE MATERIALIZED VIEW gone AS SELECT id FROM items;
