package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.database.internal.StreamRestart;
import dev.lockstep.database.internal.TransactionListener;
import dev.lockstep.mysql.ddl.internal.DataChange;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.ddl.internal.MySqlStatement.Effect;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.log.BinlogAssembler;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.log.LogReader;
import dev.lockstep.mysql.source.internal.log.LoggedStatement;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * Passes the log on to other listeners, and reports possibly missing changes after each statement that was logged in
 * place of its rows and may have written tables that it does not name: through a trigger, a view, a cascade or a
 * stored function.
 *
 * <p>The catalog shows the present, and the statement may be old. So the log between the two is searched for DDL that
 * has since removed such a trigger, view or foreign key. Any DDL in the stream clears the cached catalog.
 */
final class IndirectWrites implements TransactionListener<LogEntry> {
    /**
     * The server drops a stream that is not read, and reconnecting would lose the search's result. So after a longer
     * search the stream is restarted on purpose.
     */
    private static final Duration LONGEST_STREAM_PAUSE = Duration.ofSeconds(15);

    private final LogReader log;
    private final List<TransactionListener<LogEntry>> listeners;
    private final WriteCatalog catalog;
    private final Deque<LoggedStatement> removalsAhead = new ArrayDeque<>();
    private BinlogPosition lastEnd;
    private BinlogPosition searchedUntil;

    IndirectWrites(LogReader log, BinlogPosition start, List<TransactionListener<LogEntry>> listeners) {
        this.log = log;
        this.listeners = listeners;
        catalog = new WriteCatalog(log.address());
        lastEnd = start;
        searchedUntil = start;
    }

    @Override
    public void accept(LogEntry entry) {
        send(entry);
        if (entry instanceof LoggedStatement statement) {
            Optional<DataChange> change = statement.parsed().dataChange();
            change.flatMap(found -> indirectWrite(found, statement.words()))
                    .ifPresent(
                            reason -> send(new LogEntry.Gap(statement.parsed().cause() + ", and " + reason)));
            if (change.isEmpty()) {
                catalog.forget();
            }
        }
    }

    private void send(LogEntry entry) {
        for (TransactionListener<LogEntry> listener : listeners) {
            listener.accept(entry);
        }
    }

    private Optional<String> indirectWrite(DataChange change, TokenCursor statement) {
        Optional<String> reason = catalog.indirectWrite(change, statement);
        if (reason.isPresent() || WriteCatalog.isServersOwn(change)) {
            return reason;
        }
        catalog.readAt().ifPresent(this::searchUntil);
        return removalsAhead.stream().anyMatch(removal -> concerns(removal.parsed(), change))
                ? Optional.of("what it wrote through may have been dropped since")
                : Optional.empty();
    }

    private static boolean concerns(MySqlStatement removal, DataChange change) {
        return removesIndirectWrite(removal)
                || change.targets().stream().anyMatch(table -> removal.effectOn(table, true) != Effect.NONE);
    }

    private static boolean removesIndirectWrite(MySqlStatement statement) {
        return statement.replacesProgram() || statement.actions().has("drop foreign key");
    }

    private void searchUntil(BinlogPosition end) {
        BinlogPosition start = searchedUntil.isBefore(lastEnd) ? lastEnd : searchedUntil;
        if (start.isBefore(end)) {
            Deadline streamKept = Deadline.after(LONGEST_STREAM_PAUSE);
            log.readUntil(end, BinlogAssembler.forSearch(start, List.of(this::noteRemoval)));
            searchedUntil = end;
            if (streamKept.hasPassed()) {
                throw new StreamRestart();
            }
        }
    }

    private void noteRemoval(LogEntry entry) {
        if (entry instanceof LoggedStatement statement) {
            MySqlStatement parsed = statement.parsed();
            if (removesIndirectWrite(parsed) || parsed.effect() == Effect.DROP || parsed.effect() == Effect.RENAMING) {
                removalsAhead.add(statement);
            }
        }
    }

    @Override
    public void commit(String transaction, Instant time, LogPosition position) {
        BinlogPosition end = (BinlogPosition) position;
        for (TransactionListener<LogEntry> listener : listeners) {
            listener.commit(transaction, time, end);
        }
        lastEnd = end;
        while (!removalsAhead.isEmpty()
                && !end.isBefore(removalsAhead.getFirst().end())) {
            removalsAhead.removeFirst();
        }
    }

    @Override
    public void discard() {
        listeners.forEach(TransactionListener::discard);
    }
}
