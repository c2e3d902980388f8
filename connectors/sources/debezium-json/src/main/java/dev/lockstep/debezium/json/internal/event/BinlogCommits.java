package dev.lockstep.debezium.json.internal.event;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns the id of a MySQL or MariaDB transaction into one long. Positions store these numbers, so the scheme must never
 * change.
 *
 * <p>An id is a GTID or a place in the binlog. The numbers of places rise in commit order, as PostgreSQL's LSNs do. Those of
 * GTIDs need not, so a {@link GtidSet} holds them. Two numbers are comparable only within a series: the GTIDs of one server or
 * domain, or all places.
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
    public static long numberOf(String id) {
        if (id.isEmpty()) {
            return 0;
        }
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

    /**
     * The number of a statement that commits by itself, or 0. Without a GTID, it lies just before that of a transaction at
     * the same place.
     */
    public static long numberOfAutocommit(SourceBlock statement) {
        String gtid = statement.transaction();
        if (gtid != null) {
            return numberOf(gtid);
        }
        return statement.binlogPosition() == 0 ? 0 : place(statement.binlogFile(), statement.binlogPosition()) - 1;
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

    public static long firstOfSeries(long gtid) {
        return gtid >> COUNT_BITS << COUNT_BITS;
    }
}
