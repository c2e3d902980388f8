package dev.lockstep.mysql.source.internal.log;

import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.LogFile;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds the rows of XA transactions from their PREPARE, where the log has them, until their COMMIT, where they take
 * effect. They stay in memory, because the log's rows include columns that the store must not write to disk.
 */
final class PreparedTransactions {
    private static final long MOST_HELD_BYTES = 32 << 20;
    private static final long MOST_SEARCHED_BYTES = 4L << 30;

    private final Map<String, Held> prepared = new HashMap<>();
    private final @Nullable LogReader reader;

    /** Every transaction that was prepared from here on has been seen. */
    private BinlogPosition seenFrom;

    private long searchedBytes;
    private long heldBytes;
    private @Nullable Held open;

    private static final class Held {
        final List<LogEntry> entries = new ArrayList<>();
        final Set<RelationName> unheldTables = new HashSet<>();
        String xid = "";
        long bytes;
    }

    /** @param reader finds the transactions that were prepared before the start, or is null if they do not matter */
    PreparedTransactions(BinlogPosition start, @Nullable LogReader reader) {
        this.seenFrom = start;
        this.reader = reader;
    }

    void begin() {
        open = new Held();
    }

    void name(String xid) {
        if (open != null) {
            open.xid = xid;
        }
    }

    /** Does nothing outside an XA transaction. */
    void hold(LogEntry entry, int bytes) {
        if (open == null) {
            return;
        }
        if (entry instanceof LoggedRows rows && heldBytes + open.bytes + bytes > MOST_HELD_BYTES) {
            open.unheldTables.add(rows.table().name());
        } else {
            open.entries.add(entry);
            open.bytes += bytes;
        }
    }

    void prepare() {
        if (open != null) {
            forget(open.xid);
            keep(open);
        }
    }

    private void keep(Held held) {
        if (prepared.putIfAbsent(held.xid, held) == null) {
            heldBytes += held.bytes;
        }
    }

    void endTransaction() {
        open = null;
    }

    void forget(String xid) {
        Held held = prepared.remove(xid);
        heldBytes -= held == null ? 0 : held.bytes;
    }

    /** What a transaction did, with a gap for what cannot be had. */
    List<LogEntry> entriesOf(String xid) {
        if (reader != null && !prepared.containsKey(xid)) {
            search(reader, xid);
        }
        Held held = prepared.get(xid);
        if (held == null) {
            return List.of(
                    new LogEntry.Gap("an XA transaction has committed whose PREPARE was not found in the binary log"));
        }
        List<LogEntry> entries = new ArrayList<>(held.entries);
        if (!held.unheldTables.isEmpty()) {
            entries.add(
                    0, new LogEntry.Gap("an XA transaction was too large to hold until its commit", held.unheldTables));
        }
        return entries;
    }

    /** Goes back one file at a time, and keeps all that each leaves prepared. */
    private void search(LogReader log, String xid) {
        List<LogFile> files;
        try (MySqlSession session = MySqlSession.open(log.address())) {
            files = LogFile.list(session);
        }
        for (int i = files.size() - 1;
                i >= 0 && !prepared.containsKey(xid) && searchedBytes < MOST_SEARCHED_BYTES;
                i--) {
            BinlogPosition start = files.get(i).start(seenFrom.server());
            if (start.isBefore(seenFrom)) {
                BinlogAssembler earlier = BinlogAssembler.forSearch(start, List.of());
                log.readUntil(seenFrom, earlier);
                earlier.preparedTransactions().prepared.values().forEach(this::keep);
                seenFrom = start;
                searchedBytes += files.get(i).bytes();
            }
        }
    }
}
