package dev.lockstep.sql.internal;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;

/** Constant expressions, mostly well typed, and mostly without parentheses so that precedence decides their meaning. */
final class RandomExpressions {
    /** What each placeholder can become. Leaves hold no placeholder. */
    private static final Map<Character, List<String>> LEAVES = Map.of(
            'N', split("""
                    0 ; 1 ; 2 ; 7 ; -3 ; 32767::int2 ; 2::int2 ; 2147483647 ; 9223372036854775807 ; 5::int8 ; 0.00 ; 2.50 ;
                    0.007 ; 12345.6789 ; 1e-20 ; 99999999999999999.9 ; 0.1::real ; 3e30::real ; 0.1::float8 ; 1e300::float8 ;
                    'NaN'::numeric ; 'inf'::numeric ; '-inf'::float8 ; 'nan'::real ; '4' ; NULL ; NULL::int"""),
            'B', split("true ; false ; NULL ; NULL::bool ; 't'"),
            'T', split("'' ; 'a' ; 'ab' ; 'é' ; 'a%' ; '_b' ; '%' ; '12' ; 'abc'::varchar(2) ; NULL ; 'B'::text"),
            'D', split("""
                    date '2024-02-29' ; date '1969-12-31' ; date 'infinity' ; timestamp '2024-02-29 00:00' ;
                    timestamptz '2024-02-28 23:30:00.55-01' ; NULL::date"""));

    private static final Map<Character, List<String>> BRANCHES = Map.of(
            'N', split("""
                    #N + #N ; #N - #N ; #N * #N ; #N / #N ; #N % #N ; - #N ; (#N) ; #N::numeric ; #N::int ; (#N)::real ;
                    CAST(#N AS numeric(8,3)) ; (#N)::float8 ; (#N)::int8 ; (#B)::int ; coalesce(#N, #N) ; nullif(#N, #N) ;
                    CASE WHEN #B THEN #N ELSE #N END ; CASE #N WHEN #N THEN #N END ; (#D)::date - date '2000-01-01'"""),
            'B', split("""
                    #N = #N ; #N < #N ; #N >= #N ; #T <> #T ; #T > #T ; #D <= #D ; #B = #B ; #B AND #B ; #B OR #B ; NOT #B ;
                    (#B) ; #B IS TRUE ; #B IS NOT FALSE ; #B IS UNKNOWN ; #N IS NULL ; #B IS NOT NULL ; #N IN (#N, #N) ;
                    #B NOT IN (#B) ; #N BETWEEN #N AND #N ; #D NOT BETWEEN #D AND #D ; #T LIKE #T ; #T NOT LIKE #T ESCAPE 'a' ;
                    #N IS DISTINCT FROM #N ; #B IS NOT DISTINCT FROM #B"""),
            'T', split("#T || #T ; #T || #N ; #D || #T ; (#N)::text ; (#B)::text ; (#T)::varchar(3) ; nullif(#T, #T)"),
            'D', split("(#D)::date + 40 ; (#D)::timestamp(1) ; (#D)::timestamptz ; coalesce(#D, #D) ; nullif(#D, #D)"));

    private final Random random;

    RandomExpressions(long seed) {
        random = new Random(seed);
    }

    String next() {
        return expand("NNNBBBTD".charAt(random.nextInt(8)), 1 + random.nextInt(3));
    }

    private String expand(char placeholder, int depth) {
        List<String> choices = (depth == 0 ? LEAVES : BRANCHES).get(placeholder);
        return Pattern.compile("#(.)")
                .matcher(choices.get(random.nextInt(choices.size())))
                .replaceAll(hole -> expand(hole.group(1).charAt(0), random.nextInt(4) == 0 ? 0 : depth - 1));
    }

    private static List<String> split(String choices) {
        return List.of(choices.split("\\s+;\\s+"));
    }
}
