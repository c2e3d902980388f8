CREATE TABLE customers (id int PRIMARY KEY, region text NOT NULL);
CREATE TABLE orders (id bigint PRIMARY KEY, customer_id int NOT NULL, status text NOT NULL);
CREATE TABLE items (order_id bigint, line int, product text NOT NULL, qty int NOT NULL, price numeric(12,2) NOT NULL, PRIMARY KEY (order_id, line));

CREATE MATERIALIZED VIEW revenue AS
SELECT c.region, count(DISTINCT o.id) AS orders, sum(i.qty * i.price) AS revenue
FROM customers c JOIN orders o ON o.customer_id = c.id JOIN items i ON i.order_id = o.id
GROUP BY c.region ORDER BY revenue DESC;

CREATE MATERIALIZED VIEW open_orders AS
SELECT o.id, c.region, o.status
FROM orders o JOIN customers c ON c.id = o.customer_id
WHERE o.status <> 'shipped';

CREATE MATERIALIZED VIEW best_sellers AS
SELECT product, sum(qty) AS sold FROM items
GROUP BY product ORDER BY sold DESC, product LIMIT 5;

CREATE MATERIALIZED VIEW market_share AS
SELECT region, round(100 * revenue / sum(revenue) OVER (), 1) AS percent
FROM revenue ORDER BY percent DESC;
