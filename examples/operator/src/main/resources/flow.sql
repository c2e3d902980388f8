CREATE TABLE customers (id bigint PRIMARY KEY, name text NOT NULL, credit_limit numeric NOT NULL);
CREATE TABLE orders (id bigint PRIMARY KEY, customer_id bigint NOT NULL, price numeric NOT NULL, quantity int NOT NULL);

CREATE MATERIALIZED VIEW decisions AS
  SELECT * FROM credit_check(TABLE (SELECT id, customer_id, price * quantity AS total FROM orders));
CREATE UNIQUE INDEX ON decisions (id);

CREATE MATERIALIZED VIEW prices AS
  SELECT slug(c.name) AS customer, weighted_average(o.price, o.quantity) AS average_price
  FROM orders o JOIN customers c ON c.id = o.customer_id
  GROUP BY 1;
