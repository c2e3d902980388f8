package dev.lockstep.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/**
 * A connector to a {@link History}. Its position is a transaction's number. Like a replication slot, it starts again from
 * what was acknowledged, so the transactions after that come twice.
 */
final class Feed {
    private final History history;
    private final Random random;
    private int acknowledged;
    private int next;
    private int nextEvent;

    /** Sends an event for every change, and each snapshot at once. */
    Feed(History history) {
        this(history, null);
    }

    /** Has the history's silent changes repaired, and goes on streaming for a while before a later snapshot. */
    Feed(History history, Random random) {
        this.history = history;
        this.random = random;
    }

    static int transactionAt(String position) {
        return Integer.parseInt(position);
    }

    private static int stored(Ingest ingest) {
        return ingest.position().map(Feed::transactionAt).orElse(-1);
    }

    void connect(Ingest ingest) {
        ingest.discard();
        if (ingest.position().isPresent()) {
            assertThat(stored(ingest))
                    .as("the position, which covers all that was acknowledged")
                    .isGreaterThanOrEqualTo(acknowledged);
        }
        next = acknowledged + 1;
        nextEvent = 0;
    }

    boolean isDone(Ingest ingest) {
        return next > history.last() && !needsSnapshot(ingest);
    }

    private static boolean needsSnapshot(Ingest ingest) {
        return ingest.position().isEmpty() || !ingest.wanted().isEmpty();
    }

    /** Sends a snapshot if one is due, and else one event or the end of a transaction. */
    void step(Ingest ingest, Runnable betweenRows) {
        if (nextEvent == 0 && needsSnapshot(ingest) && !putsOffSnapshot(ingest)) {
            snapshot(ingest, betweenRows);
        } else if (next <= history.last() && nextEvent < history.events(next).size()) {
            if (nextEvent == 0 && random != null && next > stored(ingest)) {
                reportSilentChange(ingest);
            }
            send(ingest, history.events(next).get(nextEvent++));
        } else if (next <= history.last()) {
            if (next > stored(ingest)) {
                ingest.commit("t" + next, Instant.ofEpochSecond(next), Integer.toString(next));
            }
            ingest.discard();
            next++;
            nextEvent = 0;
        }
    }

    private boolean putsOffSnapshot(Ingest ingest) {
        return random != null && ingest.position().isPresent() && next <= history.last() && random.nextInt(3) > 0;
    }

    /** The table is then no longer followed, so none of the transaction's changes to it are sent. */
    private void reportSilentChange(Ingest ingest) {
        for (SourceTable table : ingest.tables()) {
            if (history.silentTable(next).equals(Optional.of(table.name().name()))) {
                ingest.repair(table.number(), "transaction " + next + " sent none");
            }
        }
    }

    void acknowledge(Ingest ingest) {
        ingest.flush();
        acknowledged = Math.max(acknowledged, stored(ingest));
    }

    private void snapshot(Ingest ingest, Runnable betweenRows) {
        // A store that starts over misses some transactions.
        int at = ingest.position().isPresent()
                ? stored(ingest)
                : Math.min(history.last(), acknowledged == 0 ? 0 : next + 2);
        List<SourceTable> tables = ingest.wanted().stream()
                .map(table -> table.from(Integer.toString(at)))
                .toList();
        ingest.beginSnapshot(tables);
        for (SourceTable table : tables) {
            history.rowsAfter(at, table.name().name())
                    .forEach(row -> ingest.insert(table.number(), RowWriter.rowOf(row)));
            betweenRows.run();
        }
        ingest.commitSnapshot(Instant.ofEpochSecond(at), Integer.toString(at));
        acknowledged = at;
        next = at + 1;
    }

    private void send(Ingest ingest, History.Event event) {
        for (SourceTable table : ingest.tables()) {
            if (table.name().name().equals(event.table())) {
                if (next == history.alteration()
                        && next > stored(ingest)
                        && event.table().equals(History.ACCOUNTS)) {
                    ingest.alter(table.number(), Set.of("note"), "(another note)");
                }
                try {
                    apply(ingest, table.number(), event);
                } catch (LockstepException e) {
                    if (next > stored(ingest) || e.code().errorClass() != ErrorClass.BAD_DATA) {
                        throw e;
                    }
                }
            }
        }
    }

    private static void apply(Ingest ingest, int table, History.Event event) {
        if (event.before() == null) {
            ingest.insert(table, RowWriter.rowOf(event.after()));
        } else if (event.after() == null) {
            ingest.delete(table, RowWriter.rowOf(event.before()));
        } else {
            ingest.update(table, RowWriter.rowOf(event.before()), RowWriter.rowOf(event.after()));
        }
    }
}
