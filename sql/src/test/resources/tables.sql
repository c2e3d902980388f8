CREATE TABLE customers (id int PRIMARY KEY, name varchar(20) NOT NULL, region text, profile xml);
CREATE TABLE orders (id bigint PRIMARY KEY, customer_id int, status text NOT NULL, total numeric(12,2), placed date);
CREATE TABLE items (order_id bigint, line int, qty int NOT NULL, price numeric, PRIMARY KEY (order_id, line));
CREATE TABLE visits (customer_id int, page text, seconds smallint);
CREATE TABLE zoo (
    b boolean, i2 smallint, i4 int, i8 bigint, n numeric, n52 numeric(5,2), f4 real, f8 double precision,
    t text, v5 varchar(5), d date, ts timestamp, ts3 timestamp(3), tz timestamptz, u uuid, y bytea,
    "Mixed Case" int, "select" int, value int, key int);
CREATE TYPE size AS ENUM ('s', 'm', 'l', 'a b');
CREATE TABLE shirts (
    id int PRIMARY KEY, size size, sizes size[], code char(3), prices numeric(4,2)[], attrs jsonb, raw json, wait interval, opens time);
CREATE TABLE notes (
    id int PRIMARY KEY, body text, code char(4), plain text COLLATE "C", libc text COLLATE "en_US.utf8",
    icu varchar(9) COLLATE "sv-x-icu", at timestamptz, shown timestamp, day date);

INSERT INTO customers VALUES (1, 'Ann', 'north'), (2, 'Bo', 'north'), (3, 'Cy', NULL), (4, 'Ann', 'south'), (0, 'Di', NULL);
INSERT INTO orders VALUES
    (1, 1, 'new', 2.50, '2024-01-31'), (2, 1, 'paid', 0, '2024-02-29'), (3, NULL, 'new', NULL, NULL),
    (5, 3, 'north', 1, '2024-01-31'), (6, 9, 'paid', 2.50, NULL), (7, NULL, 'paid', 3, NULL);
INSERT INTO items VALUES (1, 1, 2, 2.5), (1, 2, 0, 2.50), (2, 1, 2, NULL), (4, 1, 1, 1.0), (5, 3, 3, 3), (8, 2, 0, NULL);
INSERT INTO visits VALUES (1, 'new', 2), (1, 'new', 2), (NULL, NULL, NULL), (NULL, 'Ann', 0), (3, NULL, 1), (7, 'north', 3);
INSERT INTO zoo VALUES
    (true, 1, 2, 3, 2.50, 1.25, 0.1, 0.1, 'é', 'abc', '2024-02-29', '2024-02-29', '2024-02-29 10:00:00.123',
     '2024-02-29 10:00+02', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\x00ff', 1, 2, 3, 4);
INSERT INTO zoo DEFAULT VALUES;
INSERT INTO shirts VALUES
    (1, 'l', '{s,"a b"}', 'a', '{1.5,NULL}', '{"n": 1, "tags": ["x"]}', '[ 1 ]', '1 day', '09:00'),
    (2, 's', '{}', 'a b', '{}', '{"n": 2.50}', 'null', '-1 mon', '24:00'),
    (3, 'm', '{l,NULL}', 'a', '{2}', '[]', '{}', '1 day', NULL),
    (4, 'l', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
