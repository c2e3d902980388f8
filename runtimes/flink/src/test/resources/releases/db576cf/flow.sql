CREATE TABLE payers (id int PRIMARY KEY, name text);
CREATE TABLE postings (id int PRIMARY KEY, payer int, at timestamptz, cents int);
CREATE MATERIALIZED VIEW days AS SELECT at::date AS day, sum(cents) AS cents FROM postings GROUP BY 1;
CREATE MATERIALIZED VIEW by_payer AS
  SELECT name, count(*) AS postings, max(cents) AS largest FROM postings JOIN payers ON payers.id = payer GROUP BY name;
CREATE MATERIALIZED VIEW first_payer AS SELECT name FROM by_payer ORDER BY name LIMIT 1;
