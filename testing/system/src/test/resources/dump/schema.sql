-- One of everything that pg_dump writes.
CREATE SCHEMA "Sales";
CREATE EXTENSION citext;
CREATE TYPE mood AS ENUM ('glad', 'it''s; sad');
CREATE TYPE pair AS (n int, words text COLLATE "C");
CREATE TYPE span AS RANGE (subtype = float8);
CREATE DOMAIN price AS numeric(8,2) NOT NULL DEFAULT 0 CHECK (VALUE >= 0);
CREATE DOMAIN "Sales".small_price AS price;
ALTER DOMAIN price ADD CONSTRAINT sane CHECK (VALUE < 100000) NOT VALID;
CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE UNLOGGED SEQUENCE tickets;

CREATE TABLE orders (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    region varchar(9) COLLATE "C" NOT NULL DEFAULT 'north' || '',
    total price,
    fee "Sales".small_price,
    doubled numeric GENERATED ALWAYS AS (total * 2) STORED,
    mood mood DEFAULT 'glad',
    tags text[] DEFAULT ARRAY[]::text[],
    "order" serial,
    "time" time(2) DEFAULT LOCALTIME(2),
    wait interval day to second(1) DEFAULT '1 day',
    sign int DEFAULT CASE WHEN random() > 0.5 THEN -1 ELSE 1 END CHECK (sign <> 0),
    flags bit(2) DEFAULT B'01',
    who name DEFAULT CURRENT_USER,
    nick text COLLATE loose,
    mail citext,
    two pair DEFAULT ROW(1, 'a'),
    during span,
    EXCLUDE USING gist (during WITH &&) WHERE (sign > 0)
) WITH (fillfactor = 80);
ALTER TABLE orders ALTER tags SET STORAGE EXTERNAL, ALTER region SET STATISTICS 5, ALTER tags SET COMPRESSION pglz,
    ALTER region SET (n_distinct = 3), CLUSTER ON orders_pkey, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE TABLE "Sales".orders (
    code text NOT NULL, line int PRIMARY KEY, parent bigint REFERENCES public.orders ON DELETE SET NULL DEFERRABLE);
CREATE UNIQUE INDEX by_code ON "Sales".orders (code);
ALTER TABLE "Sales".orders REPLICA IDENTITY USING INDEX by_code;
CREATE TABLE seats (id int PRIMARY KEY, place int NOT NULL UNIQUE);
ALTER TABLE seats REPLICA IDENTITY USING INDEX seats_place_key, ADD CHECK (place > 0) NOT VALID;
CREATE TABLE agenda (slot int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED);
CREATE UNLOGGED TABLE scratch (note text);
CREATE TABLE nothing ();
CREATE TABLE pairs OF pair (n WITH OPTIONS PRIMARY KEY);
CREATE TABLE places (name text, height int DEFAULT 0);
CREATE TABLE capitals (state char(2), name text NOT NULL) INHERITS (places);
ALTER TABLE capitals ALTER height SET NOT NULL;
CREATE TABLE fares (id int, year int, PRIMARY KEY (id, year)) PARTITION BY RANGE (year);
CREATE TABLE fares_old PARTITION OF fares FOR VALUES FROM (MINVALUE) TO (2020) PARTITION BY HASH (id);
CREATE TABLE fares_old_0 PARTITION OF fares_old FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE fares_rest PARTITION OF fares DEFAULT;

CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN CREATE TABLE x (); RETURN NEW; END $$;
CREATE FUNCTION watch() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN END $$;
CREATE FUNCTION signum(n int) RETURNS int LANGUAGE sql RETURN CASE WHEN n < 0 THEN -1 ELSE 1 END;
CREATE FUNCTION amount(pair) RETURNS int LANGUAGE sql AS 'SELECT $1.n';
CREATE AGGREGATE total(int) (sfunc = int4pl, stype = int);
CREATE OPERATOR === (function = int4eq, leftarg = int, rightarg = int);
CREATE OPERATOR CLASS same FOR TYPE int USING hash AS OPERATOR 1 ===, FUNCTION 1 hashint4(int);
CREATE CAST (pair AS int) WITH FUNCTION amount(pair);
CREATE DEFAULT CONVERSION latin FOR 'LATIN1' TO 'UTF8' FROM iso8859_1_to_utf8;
CREATE TEXT SEARCH CONFIGURATION plain (COPY = simple);
CREATE ACCESS METHOD heap2 TYPE TABLE HANDLER heap_tableam_handler;
CREATE TRIGGER touched BEFORE UPDATE ON seats FOR EACH ROW EXECUTE FUNCTION touch();
ALTER TABLE seats DISABLE TRIGGER touched;
CREATE EVENT TRIGGER watched ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION watch();
CREATE RULE twice AS ON DELETE TO scratch DO ALSO (NOTIFY one; NOTIFY two);
CREATE POLICY own ON orders USING (who = CURRENT_USER);
CREATE STATISTICS related ON region, total FROM orders;
CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER far FOREIGN DATA WRAPPER nowhere;
CREATE USER MAPPING FOR PUBLIC SERVER far;
CREATE FOREIGN TABLE remote (n int OPTIONS (name 'm') DEFAULT 1) SERVER far;
CREATE PUBLICATION everything FOR TABLE seats;

CREATE VIEW lucky AS SELECT id, region, random() AS luck FROM orders GROUP BY id;
ALTER VIEW lucky ALTER luck SET DEFAULT 0;
CREATE MATERIALIZED VIEW revenue AS SELECT region, sum(total) AS revenue FROM orders WHERE total > 0 GROUP BY region;
CREATE UNIQUE INDEX ON revenue (region);
CREATE MATERIALIZED VIEW regions AS SELECT count(*) AS n FROM revenue;

COMMENT ON TABLE orders IS 'CREATE TABLE hidden (n int);';
GRANT SELECT (region), UPDATE ON orders TO PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC;
INSERT INTO orders (region, total, fee) VALUES ('north', 2.5, 0), ('north', 4, 0), ('south', 1, 0);
