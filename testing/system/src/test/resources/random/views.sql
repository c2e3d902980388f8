-- A view whose name ends in _by_value may show 2.5 where PostgreSQL shows 2.50.
CREATE MATERIALIZED VIEW ticks AS
  SELECT ticks FROM clock;
CREATE MATERIALIZED VIEW constants AS
  SELECT 1 AS one, 'x' AS letter UNION ALL SELECT 2, NULL;
CREATE MATERIALIZED VIEW all_of_a AS
  SELECT * FROM a;
CREATE MATERIALIZED VIEW all_of_c AS
  SELECT * FROM c;
CREATE MATERIALIZED VIEW filtered AS
  SELECT id, n * x + 1 AS scaled, s || '!' AS loud FROM a WHERE k BETWEEN 0 AND 2 OR s LIKE 'a%' OR NOT (x IN (1, NULL));
CREATE MATERIALIZED VIEW guarded AS
  SELECT id, CASE WHEN x <> 0 THEN 10 / x END AS ratio, n / nullif(k, 0) AS quotient, coalesce(k, x, -9) AS first FROM a;
CREATE MATERIALIZED VIEW stacked AS
  SELECT k, s FROM a UNION ALL SELECT k, s FROM c UNION ALL SELECT big, NULL FROM b WHERE flag;
CREATE MATERIALIZED VIEW inner_on_key AS
  SELECT b.id, a.s FROM b JOIN a ON a.id = b.a_id;
CREATE MATERIALIZED VIEW inner_many AS
  SELECT a.id AS a_id, b.id AS b_id, b.day FROM a JOIN b ON a.k = b.k AND a.id <> b.id;
CREATE MATERIALIZED VIEW composite AS
  SELECT a.id, c.price FROM a JOIN c ON a.k = c.k AND a.s = c.s;
CREATE MATERIALIZED VIEW mixed_types AS
  SELECT a.id AS a_id, b.id AS b_id FROM a JOIN b ON a.x = b.k OR a.n = b.big;
CREATE MATERIALIZED VIEW on_numeric AS
  SELECT p.id AS p_id, q.id AS q_id, q.n FROM a p JOIN a q ON p.n = q.n;
CREATE MATERIALIZED VIEW on_float AS
  SELECT p.id AS p_id, q.id AS q_id FROM a p JOIN a q ON p.f = q.f;
CREATE MATERIALIZED VIEW left_on_key AS
  SELECT b.id, a.n FROM b LEFT JOIN a ON a.id = b.a_id;
CREATE MATERIALIZED VIEW left_with_condition AS
  SELECT a.id AS a_id, b.id AS b_id FROM a LEFT JOIN b ON a.k = b.k AND a.id < b.id AND b.flag;
CREATE MATERIALIZED VIEW left_on_left_only AS
  SELECT a.id, c.s FROM a LEFT JOIN c ON a.k = c.k AND a.x > 0;
CREATE MATERIALIZED VIEW anti AS
  SELECT a.id FROM a LEFT JOIN b ON b.a_id = a.id WHERE b.id IS NULL;
CREATE MATERIALIZED VIEW right_keyless AS
  SELECT a.s AS a_s, c.s AS c_s FROM a RIGHT JOIN c ON a.k = c.k AND a.s <> c.s;
CREATE MATERIALIZED VIEW full_keyed AS
  SELECT a.id AS a_id, b.id AS b_id FROM a FULL JOIN b ON a.k = b.k;
CREATE MATERIALIZED VIEW full_keyless AS
  SELECT p.s AS p_s, q.price FROM c p FULL JOIN c q ON p.k = q.k + 1 AND p.s > q.s;
CREATE MATERIALIZED VIEW full_of_groups AS
  SELECT p.k AS p_k, p.n AS p_n, q.k AS q_k, q.n AS q_n FROM (SELECT k, count(*) AS n FROM a GROUP BY k) p FULL JOIN (SELECT k, count(*) AS n FROM b GROUP BY k) q ON p.k = q.k;
CREATE MATERIALIZED VIEW outer_without_key AS
  SELECT a.id, b.k FROM a LEFT JOIN b ON a.id + 8 < b.id;
CREATE MATERIALIZED VIEW padded_constant AS
  SELECT a.id, m.mark FROM a LEFT JOIN (SELECT a_id, coalesce(k, 5) AS mark FROM b) m ON m.a_id = a.id;
CREATE MATERIALIZED VIEW crossed AS
  SELECT a.x, b.flag FROM a CROSS JOIN b WHERE a.id < 3;
CREATE MATERIALIZED VIEW counted_cross AS
  SELECT count(*) AS n FROM a, b, c;
CREATE MATERIALIZED VIEW four_tables AS
  SELECT a.id, c.s, p.x FROM c, b, a, a p WHERE a.id = b.a_id AND b.k = c.k AND p.id = a.k;
CREATE MATERIALIZED VIEW outer_chain AS
  SELECT a.id AS a_id, b.id AS b_id, c.s FROM a LEFT JOIN b ON b.a_id = a.id FULL JOIN c ON c.k = b.k;
CREATE MATERIALIZED VIEW outer_nested AS
  SELECT a.id, c.price FROM a LEFT JOIN (b JOIN c ON b.k = c.k) ON b.a_id = a.id WHERE a.k IS DISTINCT FROM 3;
CREATE MATERIALIZED VIEW safe_division AS
  SELECT b.id, 100 / p.x AS ratio FROM b JOIN (SELECT id, x FROM a WHERE x <> 0) p ON p.id = b.a_id WHERE 100 / p.x > 0;
CREATE MATERIALIZED VIEW totals AS
  SELECT count(*) AS n, count(x) AS xs, sum(x) AS sum_x, avg(x) AS avg_x, sum(n) AS sum_n, avg(n) AS avg_n, min(s) AS lowest, max(s) AS highest FROM a;
CREATE MATERIALIZED VIEW wide_sums AS
  SELECT flag, sum(big) AS total, avg(big) AS mean, min(day) AS first, max(big) AS top FROM b GROUP BY flag;
CREATE MATERIALIZED VIEW float_sums AS
  SELECT k, sum(f) AS total, avg(f) AS mean, min(f) AS lowest, max(f) AS highest, count(DISTINCT f) AS kinds FROM a GROUP BY k;
CREATE MATERIALIZED VIEW prices AS
  SELECT k, s, sum(price) AS total, avg(price) AS mean, max(price) AS top, sum(DISTINCT price) AS once_each FROM c GROUP BY k, s;
CREATE MATERIALIZED VIEW distinct_calls AS
  SELECT x, count(DISTINCT n) AS ns, count(DISTINCT s) AS ss, avg(DISTINCT k) AS mean, sum(k) FILTER (WHERE s > 'a') AS partial, count(*) FILTER (WHERE n > 0) AS positive FROM a GROUP BY x;
CREATE MATERIALIZED VIEW numeric_groups_by_value AS
  SELECT n, count(*) AS copies FROM a GROUP BY n;
CREATE MATERIALIZED VIEW numeric_extremes_by_value AS
  SELECT k, min(n) AS lowest, max(n) AS highest, sum(DISTINCT n) AS once_each FROM a GROUP BY k;
CREATE MATERIALIZED VIEW crowded AS
  SELECT k + 1 AS shifted, max(id) - min(id) AS spread FROM b GROUP BY k + 1 HAVING count(*) > 1;
CREATE MATERIALIZED VIEW busy AS
  SELECT 'busy' AS state FROM c HAVING count(*) > 4;
CREATE MATERIALIZED VIEW distinct_pairs AS
  SELECT DISTINCT s, k FROM c;
CREATE MATERIALIZED VIEW distinct_of_join AS
  SELECT DISTINCT b.flag, a.s FROM a RIGHT JOIN b ON a.k = b.k;
CREATE MATERIALIZED VIEW grouped_outer AS
  SELECT a.id, a.s, count(b.id) AS children, max(b.day) AS latest FROM a LEFT JOIN b ON b.a_id = a.id GROUP BY a.id;
CREATE MATERIALIZED VIEW group_sizes AS
  SELECT size, count(*) AS groups FROM (SELECT k, count(*) AS size FROM c GROUP BY k) g GROUP BY size;
CREATE MATERIALIZED VIEW above_average AS
  WITH mean AS (SELECT avg(k) AS k FROM b) SELECT b.id, b.k - mean.k AS excess FROM b, mean WHERE b.k > mean.k;
CREATE MATERIALIZED VIEW shared_with AS
  WITH g AS (SELECT k, count(*) AS n FROM a GROUP BY k) SELECT p.k, q.n FROM g p JOIN g q ON q.k = p.n;
CREATE MATERIALIZED VIEW one_row_of_three AS
  SELECT p.n AS in_a, q.n AS in_b, r.top FROM (SELECT count(*) AS n FROM a) p, (SELECT count(*) AS n FROM b) q, (SELECT max(k) AS top FROM c) r;
CREATE MATERIALIZED VIEW on_views AS
  SELECT w.flag, w.total, count(d.s) AS names FROM wide_sums w LEFT JOIN distinct_of_join d ON d.flag = w.flag GROUP BY w.flag, w.total;
CREATE MATERIALIZED VIEW on_view_and_table AS
  SELECT s.k, count(*) AS n, max(o.names) AS names FROM stacked s JOIN b ON b.k = s.k LEFT JOIN on_views o ON o.flag = b.flag GROUP BY s.k;
