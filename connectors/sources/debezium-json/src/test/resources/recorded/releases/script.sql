CREATE TABLE edges (id int PRIMARY KEY, d date, ts timestamp, ts3 timestamp(3), tstz timestamptz,
                    tsa timestamp[], ia int[], ua uuid[], pad text) WITH (toast_tuple_target = 128);
-- The padding pushes even small arrays out of the row. column.exclude.list keeps it out of the events.
ALTER TABLE edges ALTER pad SET STORAGE PLAIN;
INSERT INTO edges SELECT n, v::date, v::timestamp, v::timestamp, v::timestamptz
FROM unnest('{infinity,-infinity,0001-01-01}'::text[]) WITH ORDINALITY t(v, n);
UPDATE edges SET tsa = ARRAY[ts] WHERE id = 3;

-- After the snapshot:
INSERT INTO edges SELECT id + 10, d, ts, ts3, tstz, tsa FROM edges ORDER BY id;
INSERT INTO edges (id, ia, ua, pad) VALUES (20, '{1,2,3}', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}', repeat('x', 3000));
UPDATE edges SET d = '2024-01-01' WHERE id = 20;
