-- key: day
-- schema
DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET timezone = %L', current_database(), 'America/St_Johns'); END $$;
CREATE TABLE calls (id int PRIMARY KEY, began timestamptz);
-- view
CREATE MATERIALIZED VIEW v AS SELECT began::date AS day, count(*) AS calls, max(began + interval '1 day')::text AS callback
FROM calls WHERE began < '2025-11-03' GROUP BY 1;
-- seed
INSERT INTO calls VALUES (1, '2025-11-01 02:00+00'), (2, '2025-11-01 12:00+00');
-- txn
INSERT INTO calls VALUES (3, '2025-11-03 03:15+00'), (4, '2025-11-03 03:45+00');
