-- why: each column is both renamed and swapped, so that the catalog no longer shows the name in between
-- schema
CREATE TABLE bids (id int PRIMARY KEY, a int, b int, c int, d int, e int);
CREATE FUNCTION bids_now() RETURNS TABLE (id int, a bigint, b bigint, c bigint, d bigint, e bigint) LANGUAGE sql AS $$
    SELECT id, coalesce(j ->> 'a', j ->> 'a2')::bigint, coalesce(j ->> 'b', j ->> 'größe 𝄞')::bigint, coalesce(j ->> 'c', j ->> 'c2')::bigint,
        coalesce(j ->> 'd', j ->> 'd2')::bigint, coalesce(j ->> 'e', j ->> 'e2', j ->> 'e_old')::bigint
    FROM bids t, to_jsonb(t) j $$;
-- view
CREATE MATERIALIZED VIEW v AS SELECT id, a, b, c, d, e FROM bids;
-- oracle
SELECT * FROM bids_now()
-- seed
INSERT INTO bids VALUES (1, 1, 2, 3, 4, 5);
-- txn
ALTER TABLE bids RENAME e TO e_old;
-- txn
ALTER TABLE bids RENAME a TO a2;
ALTER TABLE bids ADD a_new bigint DEFAULT 10;
ALTER TABLE bids DROP a2;
ALTER TABLE bids RENAME a_new TO a2;
ALTER TABLE bids RENAME b TO "größe 𝄞";
ALTER TABLE bids RENAME "größe 𝄞" TO b_old;
ALTER TABLE bids ADD "größe 𝄞" int DEFAULT 20;
-- txn
ALTER TABLE bids DROP c, ADD c int DEFAULT 30;
ALTER TABLE bids RENAME c TO c2;
ALTER TABLE bids ADD d_new int DEFAULT 40;
ALTER TABLE bids RENAME d TO d_old;
ALTER TABLE bids RENAME d_new TO d;
ALTER TABLE bids RENAME d TO d2;
ALTER TABLE bids ADD e int DEFAULT 50;
ALTER TABLE bids RENAME e TO e2;
-- txn
UPDATE bids SET a2 = 11, "größe 𝄞" = 21, c2 = 31, d2 = 41, e2 = 51;
