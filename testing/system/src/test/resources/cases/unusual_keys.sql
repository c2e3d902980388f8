-- why: a deferred key may repeat inside a transaction, an index may stand in for it, and NaN is a key like any other
-- schema
CREATE TABLE t (id int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, v text, big text); ALTER TABLE t REPLICA IDENTITY FULL; ALTER TABLE t ALTER big SET STORAGE EXTERNAL;
CREATE TABLE u (a int NOT NULL, b int PRIMARY KEY DEFERRABLE, v text); CREATE UNIQUE INDEX ua ON u(a) INCLUDE (v); ALTER TABLE u REPLICA IDENTITY USING INDEX ua;
CREATE TABLE w (id numeric PRIMARY KEY, f float8);
-- view
CREATE MATERIALIZED VIEW v AS SELECT id, v, length(big) l FROM t UNION ALL SELECT a, v, b FROM u UNION ALL SELECT 0, id::text || f::text, 0 FROM w;
-- seed
INSERT INTO t VALUES (1,'a',repeat('x',3000)),(2,'a',repeat('y',3001)); INSERT INTO u VALUES (1,1,'a'),(2,2,'b'); INSERT INTO w VALUES ('NaN','NaN'),(1.0,0),('Infinity',1);
-- txn
UPDATE t SET id=3-id; UPDATE u SET b=3-b; UPDATE w SET id=1.00 WHERE id=1;
-- txn
INSERT INTO t SELECT * FROM t; DELETE FROM t WHERE ctid IN (SELECT min(ctid) FROM t GROUP BY id); UPDATE u SET a=a+10; UPDATE w SET f='-0';
-- txn
DELETE FROM u WHERE b=1; DELETE FROM w WHERE id IN ('NaN',1);
