-- why: namesakes in two schemas, quoted names, domains, nulls under defaults and an unread generated column all pass through the stream unbent
-- schema
CREATE SCHEMA "Ea.st";
CREATE DOMAIN price AS numeric(8,2) DEFAULT 9;
CREATE TABLE "Or""ders" ("Id" int PRIMARY KEY, twice int GENERATED ALWAYS AS ("Id" * 2) STORED, id price, "due on" date DEFAULT '2000-01-01');
CREATE TABLE "Ea.st"."Or""ders" ("select" interval DEFAULT '1 day', "Id" int PRIMARY KEY);
-- view
CREATE MATERIALIZED VIEW v AS
SELECT "Id", id, "due on", "select", "due on" > date '2024-01-01' AS "Open"
FROM public."Or""ders" FULL JOIN "Ea.st"."Or""ders" east USING ("Id");
-- seed
INSERT INTO "Or""ders" ("Id") VALUES (1);
-- txn
INSERT INTO "Or""ders" ("Id", id, "due on") VALUES (2, NULL, NULL), (3, 'NaN', 'infinity');
INSERT INTO "Ea.st"."Or""ders" VALUES (NULL, 1), ('1 mon -2 days', 4);
-- txn
UPDATE "Or""ders" SET id = NULL, "due on" = '-infinity' WHERE "Id" = 1;
DELETE FROM "Ea.st"."Or""ders" WHERE "Id" = 1;
