package dev.lockstep.core;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.embedded.EngineHost;
import dev.lockstep.core.status.SourceHealth;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A source whose transactions the program pushes itself, one at a time. To take an input exactly once, make each
 * transaction's id its place in the input:
 *
 * <pre>{@code
 * long next = source.lastTransaction().map(id -> Long.parseLong(id) + 1).orElse(0L);
 * for (Message message : queue.readFrom(next)) {
 *     source.begin().insert("orders", message.order()).commit(Long.toString(message.offset()));
 * }
 * }</pre>
 */
public final class ManualSource {
    /** The prefix of each position, which tells it from a connector's. */
    private static final String POSITION_PREFIX = "manual:";

    private final EngineHost host;
    private final String name;
    private final SourceContext context;
    private final Semaphore idle = new Semaphore(1, true);
    private volatile @Nullable Thread writer;
    private volatile boolean mayHaveNewTables;

    ManualSource(EngineHost host, String name) {
        this.host = host;
        this.name = name;
        this.context = host.engine().sourceContext(name);
        if (context.store()
                .position()
                .filter(position -> !position.startsWith(POSITION_PREFIX))
                .isPresent()) {
            throw ErrorCode.SOURCE_MISMATCH
                    .error("a connector has fed this source")
                    .with(Fact.SOURCE, name);
        }
        context.monitor().up();
    }

    /** It is always up, and its last contact is its last commit. */
    SourceHealth health() {
        return new SourceHealth(true, context.monitor().read().lastContact(), Optional.empty(), Optional.empty());
    }

    /** Opens a transaction, which the caller must commit or close. It waits while another thread has one open. */
    public Transaction begin() {
        host.requireUsable();
        if (Thread.currentThread().equals(writer)) {
            throw new IllegalStateException("this thread has a transaction open already");
        }
        awaitTurn();
        try {
            takeSnapshot(true);
        } catch (RuntimeException e) {
            idle.release();
            throw e;
        }
        writer = Thread.currentThread();
        return new Transaction(host, context, id -> POSITION_PREFIX + id, () -> {
            writer = null;
            idle.release();
            startTablesThatWaited();
        });
    }

    /** It throws nothing, since the caller would take that for a failure of the transaction that has just ended. */
    private void startTablesThatWaited() {
        try {
            startTablesWhileIdle();
        } catch (LockstepException | IllegalStateException e) {
            // A table's error has failed its views, and the next call meets an engine that has broken down or closed.
        }
    }

    /** Waits for the open transaction to end. That may never happen, so it also checks each second that the engine is open. */
    private void awaitTurn() {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    if (idle.tryAcquire(1, TimeUnit.SECONDS)) {
                        return;
                    }
                } catch (InterruptedException e) {
                    interrupted = true;
                }
                host.requireUsable();
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** The id of the last transaction that is durable, after which a program that has restarted goes on. */
    public Optional<String> lastTransaction() {
        return host.call(context.store()::position)
                .map(position -> position.substring(POSITION_PREFIX.length()))
                .filter(id -> !id.isEmpty());
    }

    /** Gives each new table its empty snapshot. If a transaction is open, that is done when it ends. */
    void startNewTables() {
        mayHaveNewTables = true;
        startTablesWhileIdle();
    }

    private void startTablesWhileIdle() {
        while (mayHaveNewTables && idle.tryAcquire()) {
            try {
                mayHaveNewTables = false;
                takeSnapshot(false);
            } finally {
                idle.release();
            }
        }
    }

    /** A new table starts empty. Nobody can send the rows of an old one again, so it cannot change its columns. */
    private void takeSnapshot(boolean isNeeded) {
        List<TypedTable> wanted = TypedTable.all(context.store().wanted());
        if (wanted.isEmpty() && (!isNeeded || context.store().position().isPresent())) {
            return;
        }
        Map<Boolean, List<TypedTable>> hasRows = wanted.stream()
                .collect(Collectors.partitioningBy(table ->
                        context.store().followed().stream().anyMatch(stored -> stored.number() == table.number())));
        List<TypedTable> changed = requireNonNull(hasRows.get(true));
        List<TypedTable> added = requireNonNull(hasRows.get(false));
        host.run(() -> {
            changed.forEach(table -> context.reporter().cannotSnapshot(table, cannotChange(table)));
            if (!added.isEmpty() || context.store().position().isEmpty()) {
                commitEmptySnapshot(added);
            }
        });
        host.awaitIdle();
        if (!changed.isEmpty()) {
            throw cannotChange(changed.get(0));
        }
    }

    private void commitEmptySnapshot(List<TypedTable> tables) {
        try {
            context.writer().beginSnapshot(tables);
            context.writer()
                    .commitSnapshot(
                            host.settings().clock().instant(),
                            context.store().position().orElse(POSITION_PREFIX));
        } finally {
            context.writer().discard();
        }
    }

    private LockstepException cannotChange(TypedTable table) {
        return ErrorCode.TABLE_CHANGED
                .error("a table that is fed by hand keeps its columns and its rows; declare one of another name")
                .with(Fact.SOURCE, name)
                .with(Fact.TABLE, table.name());
    }
}
