-- why: the key moves to a column that the view never reads, and for a while there is none
-- schema
CREATE TABLE visits (id int PRIMARY KEY, page text);
-- view
CREATE MATERIALIZED VIEW v AS SELECT page, count(*) AS n FROM visits GROUP BY page;
-- seed
INSERT INTO visits VALUES (1, 'home'), (2, 'home'), (3, 'help');
-- txn
ALTER TABLE visits ADD big_id bigint;
UPDATE visits SET big_id = id + 1000;
ALTER TABLE visits DROP CONSTRAINT visits_pkey; -- the view waits
-- txn
ALTER TABLE visits ADD PRIMARY KEY (big_id), DROP id;
-- txn
DELETE FROM visits WHERE big_id = 1002;
