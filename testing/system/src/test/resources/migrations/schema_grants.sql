-- why: so many grants on a schema that its row in the catalog moves to other pages, and leaves entries as a rename does
-- loses: nothing
-- schema
CREATE SCHEMA tenant;
CREATE TABLE tenant.dues (id int PRIMARY KEY, cents int);
-- view
CREATE MATERIALIZED VIEW v AS SELECT sum(cents) AS cents FROM tenant.dues;
-- seed
INSERT INTO tenant.dues VALUES (1, 5);
-- txn
DO $$ BEGIN FOR i IN 1..100 LOOP GRANT USAGE ON SCHEMA tenant TO PUBLIC; REVOKE USAGE ON SCHEMA tenant FROM PUBLIC; END LOOP; END $$;
INSERT INTO tenant.dues VALUES (2, 7);
