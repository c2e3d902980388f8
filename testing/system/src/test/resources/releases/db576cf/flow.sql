CREATE MATERIALIZED VIEW days AS SELECT at::date AS day, sum(cents) AS cents FROM postings GROUP BY 1;
CREATE MATERIALIZED VIEW first_payers AS SELECT id, payer FROM postings ORDER BY payer LIMIT 2;
CREATE MATERIALIZED VIEW payers AS SELECT payer, sum(cents) AS cents FROM postings GROUP BY payer;
CREATE MATERIALIZED VIEW total AS SELECT count(*) AS postings, sum(cents) AS cents FROM postings;
