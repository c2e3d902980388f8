-- why: values of any type, and the key itself, can lie outside their row, and an update that leaves them alone does not send them
-- schema
CREATE TYPE mood AS ENUM ('a','b'); CREATE DOMAIN big AS text;
CREATE TABLE t (id text PRIMARY KEY, n int, j json, c char(40), d big, ma mood[], ba bool[], fa float8[], na numeric[], ta timestamptz[], ya bytea[], ia interval[], x xml, nn numeric, tv tsvector, pad text) WITH (toast_tuple_target=128);
ALTER TABLE t ALTER pad SET STORAGE PLAIN;
INSERT INTO t SELECT repeat(md5(g::text),3), 0, '{"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa": 1}', md5('a'), md5('b'), '{a,b,a,b}', '{t,f,t,t,t,t,t,t,t,t,t}', '{1,2}', '{1.50,NaN}', '{2020-01-01}', '{"\\x00",""}', '{"1 mon"}', '<aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa/>', 1e80+0.1234567890123456789012345678901234567890, 'a b c d e f g h i', repeat('x',3000) FROM generate_series(1,3) g;
-- view
CREATE MATERIALIZED VIEW v AS SELECT id,n,j::jsonb,c,d,ma,ba,fa,na,ta,ya,ia,nn FROM t;
-- txn
UPDATE t SET n=1;
-- txn
UPDATE t SET id=id||'x';
-- txn
UPDATE t SET ba=NULL, n=2; UPDATE t SET n=3;
-- txn
DELETE FROM t WHERE id < 'd';
