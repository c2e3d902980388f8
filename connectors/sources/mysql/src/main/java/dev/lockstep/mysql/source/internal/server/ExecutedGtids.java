package dev.lockstep.mysql.source.internal.server;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A set of GTIDs, in the text that its server prints.
 *
 * <p>MySQL numbers the transactions of each server's UUID, and of each tag under it, as in {@code
 * 3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5:7}. MariaDB numbers those of each replication domain, and keeps only the last that each
 * server wrote in it, as in {@code 0-1-5,0-2-9}. Such a GTID stands for all of that server's before it.
 */
public final class ExecutedGtids {
    public static final ExecutedGtids NONE = new ExecutedGtids(new TreeMap<>());

    private static final Pattern MARIADB_GTID = Pattern.compile("(\\d+-\\d+)-(\\d+)");

    /** By UUID, by UUID and tag, or by domain and server. The ranges ascend, and do not touch. */
    private final SortedMap<String, List<Range>> series;

    private record Range(long first, long last) {
        boolean covers(Range other) {
            return first <= other.first && other.last <= last;
        }

        @Override
        public String toString() {
            return first == last ? Long.toString(first) : first + "-" + last;
        }
    }

    private ExecutedGtids(SortedMap<String, List<Range>> series) {
        this.series = series;
    }

    /** Takes a set or one GTID, of either product. */
    public static ExecutedGtids parse(String text) {
        SortedMap<String, List<Range>> series = new TreeMap<>();
        for (String item : text.split("[\\s,\\[\\]]+", -1)) {
            Matcher mariaDb = MARIADB_GTID.matcher(item);
            if (mariaDb.matches()) {
                add(series, mariaDb.group(1), new Range(1, Long.parseUnsignedLong(mariaDb.group(2))));
                continue;
            }
            String[] parts = item.toLowerCase(Locale.ROOT).split(":", -1);
            String name = parts[0];
            for (int i = 1; i < parts.length; i++) {
                if (Character.isDigit(parts[i].charAt(0))) {
                    String[] ends = parts[i].split("-", -1);
                    add(series, name, new Range(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1])));
                } else {
                    name = parts[0] + ":" + parts[i];
                }
            }
        }
        return new ExecutedGtids(series);
    }

    /** What a server has written to its log, or nothing if its transactions get no GTIDs. */
    public static Optional<ExecutedGtids> loggedBy(MySqlSession session) {
        return session
                .query(
                        session.product() == ServerProduct.MARIADB
                                ? "SELECT @@global.gtid_binlog_state"
                                : "SELECT @@global.gtid_executed FROM DUAL WHERE @@global.gtid_mode = 'ON'",
                        row -> parse(row.getString(1)))
                .stream()
                .findAny();
    }

    /** What a server has applied and no file of its log holds, such as the transactions in the backup that it was made from. */
    public static ExecutedGtids outsideLogOf(MySqlSession session) {
        if (session.product() == ServerProduct.MYSQL) {
            return parse(session.text("SELECT @@global.gtid_purged"));
        }
        ExecutedGtids applied = parse(session.text("SELECT @@global.gtid_slave_pos"));
        ExecutedGtids logged = loggedBy(session).orElse(NONE);
        return applied.where(name -> !logged.containsAll(applied.where(name::equals)));
    }

    private static void add(Map<String, List<Range>> series, String name, Range added) {
        List<Range> ranges = new ArrayList<>();
        Range joined = added;
        for (Range range : series.getOrDefault(name, List.of())) {
            if (range.last < joined.first - 1 || joined.last < range.first - 1) {
                ranges.add(range);
            } else {
                joined = new Range(Math.min(range.first, joined.first), Math.max(range.last, joined.last));
            }
        }
        ranges.add(joined);
        ranges.sort(Comparator.comparingLong(Range::first));
        series.put(name, ranges);
    }

    /** @param name the GTID without its number */
    public ExecutedGtids with(String name, long number) {
        SortedMap<String, List<Range>> more = new TreeMap<>(series);
        add(more, name, new Range(isOfMariaDb(name) ? 1 : number, number));
        return new ExecutedGtids(more);
    }

    public ExecutedGtids union(ExecutedGtids other) {
        SortedMap<String, List<Range>> both = new TreeMap<>(series);
        other.series.forEach((name, ranges) -> ranges.forEach(range -> add(both, name, range)));
        return new ExecutedGtids(both);
    }

    /**
     * Whether a server with this set has every transaction of one with another. A replica of MariaDB's forgets the servers that
     * wrote before it was made, so only the last GTID of each domain is looked for.
     */
    public boolean includes(ExecutedGtids other) {
        return containsAll(other.where(name -> !isOfMariaDb(name) || other.isLastOfDomain(name)));
    }

    /** Whether this set has all of another's that one server wrote itself. */
    public boolean includesWritesOf(String server, ExecutedGtids other) {
        return containsAll(other.writtenBy(server));
    }

    public boolean hasWritesOf(String server) {
        return !writtenBy(server).series.isEmpty();
    }

    /** Whether some server has written transactions of both sets. */
    public boolean sharesServerWith(ExecutedGtids other) {
        return !Collections.disjoint(series.keySet(), other.series.keySet());
    }

    private ExecutedGtids writtenBy(String server) {
        return where(name -> isOfMariaDb(name) ? name.endsWith("-" + server) : name.startsWith(server));
    }

    private boolean containsAll(ExecutedGtids other) {
        return other.series.entrySet().stream()
                .allMatch(asked -> asked.getValue().stream()
                        .allMatch(range -> series.getOrDefault(asked.getKey(), List.of()).stream()
                                .anyMatch(own -> own.covers(range))));
    }

    private boolean isLastOfDomain(String name) {
        String domain = name.substring(0, name.indexOf('-') + 1);
        return series.keySet().stream().noneMatch(other -> other.startsWith(domain) && lastOf(other) > lastOf(name));
    }

    private long lastOf(String name) {
        List<Range> ranges = requireNonNull(series.get(name));
        return ranges.get(ranges.size() - 1).last;
    }

    private ExecutedGtids where(Predicate<String> names) {
        SortedMap<String, List<Range>> some = new TreeMap<>(series);
        some.keySet().removeIf(names.negate());
        return new ExecutedGtids(some);
    }

    /** A UUID has four hyphens. */
    private static boolean isOfMariaDb(String name) {
        return name.indexOf('-') == name.lastIndexOf('-');
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ExecutedGtids set && series.equals(set.series);
    }

    @Override
    public int hashCode() {
        return series.hashCode();
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        series.forEach((name, ranges) -> {
            text.append(text.isEmpty() ? "" : ",").append(name);
            if (isOfMariaDb(name)) {
                text.append('-').append(Long.toUnsignedString(lastOf(name)));
            } else {
                ranges.forEach(range -> text.append(':').append(range));
            }
        });
        return text.toString();
    }
}
