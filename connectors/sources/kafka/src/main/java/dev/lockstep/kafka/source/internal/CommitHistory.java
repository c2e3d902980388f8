package dev.lockstep.kafka.source.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.debezium.json.internal.event.BinlogCommits;
import dev.lockstep.debezium.json.internal.event.GtidSet;
import dev.lockstep.debezium.json.internal.event.RecordHeader;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Remembers enough of the committed transactions to tell a repeated event from one that was never applied. Positions keep it
 * as {@code base/place/micros/gtids/table=statement,.../table=statement,...}. Numbers are in base 36, and a statement is given
 * by its distance from the last commit.
 */
final class CommitHistory {
    private static final int RADIX = Character.MAX_RADIX;

    /** For each table, the last statement without a GTID that touched it. A later statement cannot be a repeat. */
    private final Map<String, Long> lastStatements = new TreeMap<>();

    /**
     * The table and the number of each statement since the last END. They count as applied only at the next END, because a
     * table that is read again up to the last END needs them once more. Applying a statement twice changes nothing.
     */
    private final Set<Map.Entry<String, Long>> statements = new LinkedHashSet<>();

    private GtidSet gtids = new GtidSet();
    private long lastCommit;

    /** The last commit of a {@code kafka1} position, which had no history. Everything up to it counts as applied. */
    private long base;

    private long lastPlace;
    private long latestMicros;

    /** Parses {@link #text}. It is empty in a new store and in a {@code kafka1} position. */
    CommitHistory(long lastCommit, String text) {
        this.lastCommit = lastCommit;
        if (text.isEmpty()) {
            base = lastCommit;
            latestMicros = lastCommit == 0 ? 0 : System.currentTimeMillis() * 1000;
            return;
        }
        String[] parts = text.split("/", -1);
        base = Long.parseLong(parts[0], RADIX);
        lastPlace = Long.parseLong(parts[1], RADIX);
        latestMicros = Long.parseLong(parts[2], RADIX);
        gtids = GtidSet.parse(parts[3]);
        pairsIn(parts[4]).forEach(pair -> lastStatements.put(pair.getKey(), pair.getValue()));
        statements.addAll(pairsIn(parts[5]));
    }

    private List<Map.Entry<String, Long>> pairsIn(String text) {
        return Stream.of(text.split(",", -1))
                .filter(pair -> !pair.isEmpty())
                .map(pair -> pair.split("=", -1))
                .map(pair -> Map.entry(URLDecoder.decode(pair[0], UTF_8), lastCommit - Long.parseLong(pair[1], RADIX)))
                .toList();
    }

    String text() {
        return String.join(
                "/",
                Long.toString(base, RADIX),
                Long.toString(lastPlace, RADIX),
                Long.toString(latestMicros, RADIX),
                gtids.text(),
                textOf(lastStatements.entrySet()),
                textOf(statements));
    }

    private String textOf(Set<Map.Entry<String, Long>> pairs) {
        StringJoiner text = new StringJoiner(",");
        pairs.forEach(pair -> text.add(
                URLEncoder.encode(pair.getKey(), UTF_8) + '=' + Long.toString(lastCommit - pair.getValue(), RADIX)));
        return text.toString();
    }

    long lastCommit() {
        return lastCommit;
    }

    /** Whether the record's transaction has a GTID, which says nothing of its place among the others. */
    static boolean hasGtid(RecordHeader record) {
        return record.isBinlog() && BinlogCommits.isGtid(record.lsn());
    }

    boolean goesOnFromEarlierRelease() {
        return base != 0;
    }

    private boolean hasTaken(long gtid) {
        return gtid <= base || gtids.contains(gtid);
    }

    boolean isNew(RecordHeader end) {
        return hasGtid(end) ? !hasTaken(end.lsn()) : end.lsn() > lastCommit;
    }

    /** Whether the event's transaction lies at or before the last commit. */
    boolean hasPassed(RecordHeader event) {
        if (!hasGtid(event)) {
            return event.isCommittedBy(lastCommit);
        }
        // An earlier place with a later time is in the binlog of another member of the replication group.
        return hasTaken(event.lsn() + 1)
                || (event.binlogPlace() != 0 && event.binlogPlace() < lastPlace && !isLater(event));
    }

    /** For an event that {@link #hasPassed}, gives false if it is certain that it was never applied. */
    boolean mayBeTaken(RecordHeader event) {
        // Under a kafka1 position no DDL was applied, so the tables may still have rows that a statement removed.
        long takenByEarlier = event.isDdl() ? 0 : base;
        boolean isKnown = hasGtid(event)
                ? event.lsn() < takenByEarlier || gtids.contains(event.lsn() + 1)
                : !event.isAutocommit()
                        || event.isCommittedBy(lastStatements.getOrDefault(event.table(), takenByEarlier));
        return isKnown && !isLater(event);
    }

    /** Whether the source made the change later than every change that was applied. */
    boolean isLater(RecordHeader event) {
        return event.sourceMicros() > latestMicros;
    }

    void take(RecordHeader event) {
        if (event.isDefinition()) {
            return;
        }
        latestMicros = Math.max(latestMicros, event.sourceMicros());
        if (event.isAutocommit()) {
            statements.add(Map.entry(event.table(), event.lsn() + 1));
        }
    }

    /** @param place where in the binlog its events lay, or 0 */
    void commit(RecordHeader end, long place) {
        if (hasGtid(end)) {
            statements.forEach(statement -> gtids.add(statement.getValue()));
            gtids.add(end.lsn());
            lastPlace = place == 0 ? lastPlace : place;
        } else {
            statements.forEach(statement -> lastStatements.merge(statement.getKey(), statement.getValue(), Math::max));
        }
        statements.clear();
        lastCommit = end.lsn();
    }

    /** Adds what a reading of other tables up to the same commit has taken. */
    void addAll(CommitHistory other) {
        other.lastStatements.forEach((table, commit) -> lastStatements.merge(table, commit, Math::max));
        gtids.addAll(other.gtids);
        lastPlace = Math.max(lastPlace, other.lastPlace);
        latestMicros = Math.max(latestMicros, other.latestMicros);
    }
}
