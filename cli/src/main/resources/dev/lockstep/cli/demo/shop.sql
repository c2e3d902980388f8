CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL, region text, notes text);
CREATE TABLE orders (id bigint PRIMARY KEY, customer_id int NOT NULL, status text NOT NULL, placed_at timestamptz NOT NULL, memo text);
CREATE TABLE order_items (order_id bigint, line_no int, sku text NOT NULL, qty int NOT NULL, price numeric(12,2) NOT NULL, PRIMARY KEY (order_id, line_no));

CREATE MATERIALIZED VIEW order_book AS
SELECT o.id, c.name AS customer, o.status
FROM orders o JOIN customers c ON c.id = o.customer_id;

CREATE MATERIALIZED VIEW revenue AS
SELECT c.region, count(DISTINCT o.id) AS orders, sum(i.qty * i.price) AS revenue
FROM customers c JOIN orders o ON o.customer_id = c.id JOIN order_items i ON i.order_id = o.id
GROUP BY c.region;

CREATE MATERIALIZED VIEW products_sold AS
SELECT DISTINCT sku FROM order_items;
