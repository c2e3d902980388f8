package dev.lockstep.sql.internal;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Queries of the table {@code notes} whose two integer columns depend on the time zone or on a collation. */
final class RandomLocaleQueries {
    private static final List<String> COLLATIONS =
            List.of("\"C\"", "\"en_US.utf8\"", "\"de-x-icu\"", "\"default\"", "ucs_basic");
    private static final List<String> COMPARISONS = List.of("<", "<=", ">", ">=", "=");
    private static final List<String> SPANS =
            List.of("1 day", "24 hours", "1 month", "-1 day 30 minutes", "7 months -3 days");
    private static final Pattern HOLE = Pattern.compile("#(\\w)");

    /** In these, T is a text, M a timestamptz, N an integer, O a comparison, D a direction and I an interval. */
    private static final Map<Character, List<String>> FORMS = Map.of(
            'T', forms("""
                    upper(#T); lower(#T); initcap(#T); (#T || #T); coalesce(#T, #T); greatest(#T, #T); least(#T, #T)
                    CASE WHEN #T #O #T THEN #T ELSE #T END; (ARRAY[#T, #T])[2]; (#T)::varchar(2); (#M)::text
                    to_char(#M, 'Dy DD HH24:MI TZ OF'); concat(#M, ARRAY[#M]); (to_jsonb(#M) ->> 0); regexp_replace(#T, '\\w', '', 'g')"""),
            'M', forms("""
                    (#M + #I); (#M - #I); date_trunc('day', #M); date_trunc('month', #M); date_trunc('hour', #M)
                    (#M)::date::timestamptz; (#M)::timestamp::timestamptz; (#M)::timestamp::text::timestamptz; coalesce(#M, shown)
                    to_timestamp(to_char(#M, 'YYYY MM DD HH24'), 'YYYY MM DD HH24'); date_bin('1 day', #M, '2024-01-01')"""),
            'N', forms("""
                    (#T #O #T)::int; (#T BETWEEN #T AND #T)::int; ((#T, id) #O (#T, 3))::int; (ARRAY[#T]::text[] #O ARRAY[#T]::text[])::int
                    (#T #O ANY (ARRAY[#T, #T]))::int; (#T ILIKE 'ä%')::int; (#T ~* 'É|ä')::int; (to_jsonb(#T) #O to_jsonb(#T))::int
                    (code #O 'a b')::int; ascii(md5(#T)) % 5; ascii(md5(#T)) % 5; extract(hour FROM #M)::int % 5
                    extract(day FROM #M)::int % 5; extract(timezone_hour FROM #M)::int; (#M #O shown)::int; (day #O #M)::int
                    ascii(md5(age(#M, #M)::text)) % 5; (#M #O '2024-03-31 02:00')::int"""),
            'Q', forms("""
                    SELECT id AS c0, #N AS c1 FROM notes; SELECT #N AS c0, #N AS c1 FROM notes WHERE #N > 0
                    SELECT id AS c0, #N AS c1 FROM notes ORDER BY #T #D, id LIMIT 3
                    SELECT id AS c0, 1 AS c1 FROM notes ORDER BY #T #D FETCH FIRST 2 ROWS WITH TIES
                    SELECT DISTINCT ON (id % 2) id % 2 AS c0, id AS c1 FROM notes ORDER BY id % 2, #T #D, id
                    SELECT id AS c0, (rank() OVER (ORDER BY #T #D))::int AS c1 FROM notes
                    SELECT id AS c0, lag(id) OVER (ORDER BY code #D, #T, id) AS c1 FROM notes
                    SELECT id AS c0, ascii(md5(max(#T) OVER (ORDER BY id ROWS 2 PRECEDING))) % 5 AS c1 FROM notes
                    SELECT ascii(md5(min(#T))) % 5 AS c0, ascii(md5(max(#T))) % 5 AS c1 FROM notes GROUP BY id % 2
                    SELECT (array_agg(id ORDER BY #T #D, id))[1] AS c0, ascii(md5(string_agg(DISTINCT #T, ','))) % 5 AS c1 FROM notes
                    SELECT count(*)::int AS c0, ascii(md5(jsonb_agg(#M ORDER BY id)::text)) % 5 AS c1 FROM notes GROUP BY (#M)::date
                    SELECT id AS c0, (count(*) OVER (ORDER BY at #D RANGE '1 day' PRECEDING))::int AS c1 FROM notes
                    SELECT id AS c0, (#T #O ALL (SELECT #T FROM notes WHERE id > 4))::int AS c1 FROM notes
                    SELECT id AS c0, (SELECT count(*) FROM notes WHERE #T #O n.body)::int AS c1 FROM notes n
                    SELECT id AS c0, (rank() OVER (ORDER BY t))::int AS c1 FROM (SELECT id, #T AS t FROM notes UNION SELECT id, body FROM notes) u
                    SELECT id AS c0, (dense_rank() OVER (ORDER BY m))::int AS c1 FROM (SELECT id, #M AS m FROM notes UNION ALL SELECT id, day FROM notes) u
                    SELECT id AS c0, 1 AS c1 FROM notes WHERE #M #O current_date + 60"""));

    private final Random random;

    /** Two different collations would conflict, so each query has one column and one clause beside the default. */
    private List<String> texts = List.of();

    RandomLocaleQueries(Random random) {
        this.random = random;
    }

    private static List<String> forms(String list) {
        return List.of(list.split("; |\n"));
    }

    String next() {
        String clause = " COLLATE " + pick(COLLATIONS) + ")";
        texts = random.nextInt(4) == 0
                ? List.of("body", "(body" + clause, "(icu" + clause, "'b'::text")
                : List.of(
                        "body",
                        "body",
                        "code::text",
                        pick(List.of("body", "plain", "libc", "icu::text")),
                        pick(Scripts.TEXTS) + "::text");
        return expand('Q', 3 + random.nextInt(2));
    }

    private String expand(char sort, int depth) {
        boolean isLeaf = depth <= 0 || random.nextBoolean();
        return switch (sort) {
            case 'O' -> pick(COMPARISONS);
            case 'D' -> pick(List.of("ASC", "DESC"));
            case 'I' -> "interval '" + pick(SPANS) + "'";
            case 'T' -> isLeaf ? pick(texts) : branch(sort, depth);
            case 'M' ->
                isLeaf ? pick(List.of("at", "at", "shown::timestamptz", "day::timestamptz")) : branch(sort, depth);
            default -> branch(sort, depth);
        };
    }

    private String branch(char sort, int depth) {
        return HOLE.matcher(pick(FORMS.get(sort)))
                .replaceAll(
                        hole -> Matcher.quoteReplacement(expand(hole.group(1).charAt(0), depth - 1)));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
