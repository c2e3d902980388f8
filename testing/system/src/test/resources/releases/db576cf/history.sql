CREATE TABLE postings (id int PRIMARY KEY, payer text, at timestamptz, cents int, memo text); INSERT INTO postings VALUES (1, 'Zoe', '2026-01-01 23:30+00', 1, 'unread 1'), (2, 'adam', '2026-01-01 12:00+00', 20, 'unread 2');
INSERT INTO postings VALUES (3, 'Bea', '2026-01-02 23:30+00', 300, 'unread 3');
UPDATE postings SET cents = 2 WHERE id = 1;
INSERT INTO postings VALUES (4, 'émile', '2026-01-02 08:00+00', 4000, 'unread 4'), (5, 'Yan', '2026-01-02 09:00+00', 50000, 'unread 5');
DELETE FROM postings WHERE id = 5;
