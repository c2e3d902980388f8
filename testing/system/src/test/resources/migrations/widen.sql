-- why: types widen in place and then with a rewrite, and a column starts to hold nulls
-- schema
CREATE TABLE parcels (id int PRIMARY KEY, label varchar(5), price numeric(4,1), grams int NOT NULL);
-- view
CREATE MATERIALIZED VIEW v AS SELECT id, label, price, grams * 2 AS packed FROM parcels;
-- seed
INSERT INTO parcels VALUES (1, 'small', 1.5, 40);
-- txn
ALTER TABLE parcels ALTER label TYPE varchar(40), ALTER price TYPE numeric(9,1), ALTER grams DROP NOT NULL;
INSERT INTO parcels VALUES (2, 'a rather long label', 123456.5, NULL);
-- txn
ALTER TABLE parcels ALTER id TYPE bigint, ALTER grams TYPE bigint, ALTER price TYPE numeric(12,3);
-- txn
INSERT INTO parcels VALUES (5000000000, 'pallet', 0.125, 2000000000);
