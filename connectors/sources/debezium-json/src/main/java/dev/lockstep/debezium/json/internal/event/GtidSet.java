package dev.lockstep.debezium.json.internal.event;

import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * The GTIDs of the transactions that the store has read, as numbers from {@link BinlogCommits}. The last one alone would not
 * do, since Group Replication gives each member its own block of GTIDs.
 *
 * <p>DDL uses a GTID and sends no END, which leaves gaps. Every position holds the set, so it keeps few ranges and closes the
 * narrowest gap first. It can therefore contain too much, and callers also check an event's time before they drop it as a
 * repeat.
 */
public final class GtidSet {
    private static final int MAX_RANGES = 16;

    /** The first and the last number of each range. */
    private final NavigableMap<Long, Long> ranges = new TreeMap<>();

    /** Reads what {@link #text} wrote. */
    public static GtidSet parse(String text) {
        GtidSet set = new GtidSet();
        String[] steps = text.split("[.,]", -1);
        long last = 0;
        for (int i = 0; i + 1 < steps.length; i += 2) {
            long first = last + Long.parseLong(steps[i], Character.MAX_RADIX);
            last = first + Long.parseLong(steps[i + 1], Character.MAX_RADIX);
            set.ranges.put(first, last);
        }
        return set;
    }

    /** Each range as {@code first.last}, where each number is the step from the one before, in base 36. */
    public String text() {
        StringJoiner text = new StringJoiner(",");
        long previous = 0;
        for (Map.Entry<Long, Long> range : ranges.entrySet()) {
            text.add(Long.toString(range.getKey() - previous, Character.MAX_RADIX)
                    + '.'
                    + Long.toString(range.getValue() - range.getKey(), Character.MAX_RADIX));
            previous = range.getValue();
        }
        return text.toString();
    }

    public boolean contains(long number) {
        Map.Entry<Long, Long> range = ranges.floorEntry(number);
        return range != null && number <= range.getValue();
    }

    public void add(long number) {
        add(number, number);
    }

    public void addAll(GtidSet other) {
        other.ranges.forEach(this::add);
    }

    public void add(long first, long last) {
        Map.Entry<Long, Long> before = ranges.floorEntry(first);
        long start = before != null && before.getValue() + 1 >= first ? before.getKey() : first;
        Map<Long, Long> joined = ranges.subMap(start, true, last + 1, true);
        long end = joined.values().stream().reduce(last, Math::max);
        joined.clear();
        ranges.put(start, end);
        if (ranges.size() > MAX_RANGES) {
            closeNarrowestGap();
        }
    }

    /** If every range is of another server, no gap can be closed, and the first range is dropped. */
    private void closeNarrowestGap() {
        long from = 0;
        long to = Long.MAX_VALUE;
        for (long end : ranges.values()) {
            Long next = ranges.higherKey(end);
            if (next != null && BinlogCommits.areOfOneSeries(end, next) && next - end < to - from) {
                from = end;
                to = next;
            }
        }
        if (to == Long.MAX_VALUE) {
            ranges.pollFirstEntry();
        } else {
            add(from, to);
        }
    }
}
