-- Over the tables of the random histories: each way of spreading an operator, and views that fail on the way.
CREATE MATERIALIZED VIEW in_buckets AS
  SELECT count(*) AS n, sum(big) AS total, avg(big) AS mean, sum(k) AS ks, bool_and(flag) AS every, bool_or(flag) AS some,
    min(day) AS first, count(*) FILTER (WHERE flag) AS flagged FROM b;
CREATE MATERIALIZED VIEW prices_in_buckets AS
  SELECT sum(price) AS total, avg(price) AS mean, max(price) AS top FROM c;
CREATE MATERIALIZED VIEW distinct_in_buckets AS
  SELECT count(DISTINCT n) AS kinds, sum(DISTINCT n) AS total, avg(DISTINCT n) AS mean, min(n) AS lowest, max(f) AS top FROM a;
CREATE MATERIALIZED VIEW not_in_buckets AS
  SELECT sum(f) AS total, var_samp(n) AS spread, count(DISTINCT k) AS ks, count(DISTINCT s) AS ss, string_agg(s, ',' ORDER BY id) AS texts FROM a;
CREATE MATERIALIZED VIEW top_of_each AS
  SELECT DISTINCT ON (n) n, id FROM a ORDER BY n, x DESC, id;
CREATE MATERIALIZED VIEW second_page AS
  SELECT id, k FROM b ORDER BY k, id LIMIT 3 OFFSET 2;
CREATE MATERIALIZED VIEW windows AS
  SELECT k, s, rank() OVER (PARTITION BY k ORDER BY price) AS place, row_number() OVER (ORDER BY s, k, price) AS number,
    sum(price) OVER (PARTITION BY s ORDER BY k) AS so_far FROM c;
CREATE MATERIALIZED VIEW above_the_rest AS
  SELECT id FROM a WHERE k >= (SELECT max(k) - 1 FROM b);
CREATE MATERIALIZED VIEW surplus AS
  SELECT k, s FROM c EXCEPT ALL SELECT k, s FROM a;
CREATE MATERIALIZED VIEW twice AS
  WITH g AS (SELECT k, count(*) AS n FROM c GROUP BY k) SELECT * FROM g UNION ALL SELECT * FROM g;
CREATE MATERIALIZED VIEW unnested AS
  SELECT id, unnest(ARRAY[k, x]) AS part FROM a;
CREATE MATERIALIZED VIEW reachable AS
  WITH RECURSIVE r AS (SELECT id FROM a WHERE k = 1 UNION SELECT b.a_id FROM r JOIN b ON b.id = r.id) SELECT id FROM r;
CREATE MATERIALIZED VIEW fails_at_once AS
  SELECT 1 / (id - 1) AS ratio FROM clock;
CREATE MATERIALIZED VIEW fails_later AS
  SELECT 100 / (20 - max(ticks)) AS ratio FROM clock;
CREATE MATERIALIZED VIEW fails_with_its_parent AS
  SELECT ratio, count(*) AS n FROM fails_later GROUP BY ratio;
CREATE MATERIALIZED VIEW fails_on_its_key AS
  SELECT 30 AS tick UNION ALL SELECT ticks FROM clock;
CREATE UNIQUE INDEX ON fails_on_its_key (tick);
