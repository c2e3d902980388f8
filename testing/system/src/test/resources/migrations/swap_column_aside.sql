-- why: the old column is kept under another name, and the view goes with the name in its SQL
-- schema
CREATE TABLE wages (id int PRIMARY KEY, pay int);
-- view
CREATE MATERIALIZED VIEW v AS SELECT sum(pay) AS pay FROM wages;
-- oracle
SELECT sum(coalesce(j ->> 'pay', j ->> 'pay_old')::bigint) AS pay FROM wages w, to_jsonb(w) j
-- seed
INSERT INTO wages VALUES (1, 5), (2, 6);
-- txn
ALTER TABLE wages ADD pay_new bigint;
UPDATE wages SET pay_new = pay * 100;
ALTER TABLE wages RENAME pay TO pay_old;
-- txn
ALTER TABLE wages RENAME pay_new TO pay;
-- txn
INSERT INTO wages VALUES (3, NULL, 700);
