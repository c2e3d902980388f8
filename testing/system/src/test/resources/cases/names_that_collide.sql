-- why: names with dots, quotes and wildcards, which look alike once joined or used as a pattern, stay apart
-- schema
CREATE SCHEMA "a.b"; CREATE SCHEMA a; CREATE SCHEMA "transaction"; CREATE SCHEMA "A";
CREATE TABLE "a.b".c (id int PRIMARY KEY, v text);
CREATE TABLE a."b.c" (v int, id int PRIMARY KEY);
CREATE TABLE "A"."b.c" (id int PRIMARY KEY, v date);
CREATE TABLE "transaction"."x_y" (id int PRIMARY KEY, v text);
CREATE TABLE "transaction"."x y" (id int PRIMARY KEY, v numeric);
CREATE TABLE "transaction"."xzy" (id int PRIMARY KEY, w text, v text);
CREATE TABLE "ž'%\ 🐘*" ("a b" int PRIMARY KEY, a_b text, "A_B" text, "1""" text, "?" int, "`x`" int, "'q'" int);
-- view
CREATE MATERIALIZED VIEW v AS
SELECT 1 t, id, v FROM "a.b".c UNION ALL SELECT 2, id, v::text FROM a."b.c" UNION ALL SELECT 3, id, v::text FROM "A"."b.c"
UNION ALL SELECT 4, id, v FROM "transaction".x_y UNION ALL SELECT 5, id, v::text FROM "transaction"."x y" UNION ALL SELECT 7, id, v FROM "transaction".xzy
UNION ALL SELECT 6, "a b", a_b || "A_B" || "1""" || "?" || "`x`" || "'q'" FROM "ž'%\ 🐘*";
-- seed
INSERT INTO "a.b".c VALUES (1,'x');
-- txn
INSERT INTO "a.b".c VALUES (2,'y'); INSERT INTO a."b.c" VALUES (5,1); INSERT INTO "A"."b.c" VALUES (1,'2020-01-01');
INSERT INTO "transaction".x_y VALUES (1,'q'); INSERT INTO "transaction"."x y" VALUES (1,1.50); INSERT INTO "transaction".xzy VALUES (1,'w','v');
INSERT INTO "ž'%\ 🐘*" VALUES (1,'a','b','c',4,5,6);
-- txn
UPDATE "a.b".c SET id=id+10; UPDATE a."b.c" SET v=6; DELETE FROM "A"."b.c"; UPDATE "ž'%\ 🐘*" SET "?"=9; UPDATE "transaction".x_y SET v='r'; DELETE FROM "transaction"."x y";
-- txn
TRUNCATE "a.b".c, "ž'%\ 🐘*"; INSERT INTO "a.b".c VALUES (2,'z');
