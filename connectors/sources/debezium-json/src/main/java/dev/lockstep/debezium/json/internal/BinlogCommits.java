package dev.lockstep.debezium.json.internal;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives numbers to the transactions of MySQL and MariaDB. Those of places in the binlog rise as they commit, as PostgreSQL's
 * LSNs do, and those of GTIDs belong in a {@link GtidSet}. A series is one server's GTIDs, one domain's, or all places.
 * Positions keep these numbers for good.
 */
public final class BinlogCommits {
    private static final Pattern GTID = Pattern.compile("([\\p{XDigit}-]{36}(?::\\w+)?):(\\d{1,13})");
    private static final Pattern MARIADB_GTID = Pattern.compile("(\\d+)-\\d+-(\\d{1,13})");
    private static final Pattern PLACE = Pattern.compile("file=.*\\.(\\d{1,8}),pos=(\\d{1,10})");
    private static final int COUNT_BITS = 44;
    private static final int SERIES_BITS = 18;
    private static final long PLACES = 1L << (COUNT_BITS + SERIES_BITS);
    private static final int POSITION_BITS = 35;

    private BinlogCommits() {}

    /** The number of a transaction's id, or 0 if it has none of these forms. */
    static long numberOf(String id) {
        for (Pattern form : new Pattern[] {GTID, MARIADB_GTID}) {
            Matcher gtid = form.matcher(id);
            if (gtid.matches()) {
                return (long) Math.floorMod(gtid.group(1).hashCode(), 1 << SERIES_BITS) << COUNT_BITS
                        | Long.parseLong(gtid.group(2));
            }
        }
        Matcher place = PLACE.matcher(id);
        return place.matches() ? place(Long.parseLong(place.group(1)), Long.parseLong(place.group(2))) : 0;
    }

    /** That of a statement that commits by itself and has no GTID. It lies before a transaction at the same place. */
    static long numberOfLone(long file, long position) {
        return position == 0 ? 0 : place(file, position) - 1;
    }

    static long place(long file, long position) {
        return PLACES | file << POSITION_BITS | position << 1;
    }

    public static boolean areOfOneSeries(long first, long second) {
        return first >> COUNT_BITS == second >> COUNT_BITS || (first & second & PLACES) != 0;
    }

    public static boolean isGtid(long number) {
        return number > 0 && (number & PLACES) == 0;
    }

    static long firstOfSeries(long gtid) {
        return gtid >> COUNT_BITS << COUNT_BITS;
    }
}
