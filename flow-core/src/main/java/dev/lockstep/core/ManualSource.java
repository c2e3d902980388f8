package dev.lockstep.core;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A source whose transactions the program pushes itself, one at a time. */
public final class ManualSource {
    /** Starts each position, which tells it from a connector's. */
    private static final String MARK = "manual:";

    private final Host host;
    private final String name;
    private final Ingest ingest;
    private final Semaphore idle = new Semaphore(1, true);
    private volatile @Nullable Thread writer;

    ManualSource(Host host, String name) {
        this.host = host;
        this.name = name;
        this.ingest = host.engine().ingest(name);
        if (ingest.position().filter(position -> !position.startsWith(MARK)).isPresent()) {
            throw ErrorCode.SOURCE_MISMATCH
                    .error("a connector has fed this source")
                    .with(Fact.SOURCE, name);
        }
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
        return new Transaction(host, ingest, id -> MARK + id, () -> {
            writer = null;
            idle.release();
        });
    }

    /** The transaction that is open may never end, so the wait ends with the engine. An interrupt is kept for the caller. */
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
        return host.call(ingest::position)
                .map(position -> position.substring(MARK.length()))
                .filter(id -> !id.isEmpty());
    }

    /** If a transaction is open, the next one does it. */
    void startNewTables() {
        if (idle.tryAcquire()) {
            try {
                takeSnapshot(false);
            } finally {
                idle.release();
            }
        }
    }

    /** A new table starts empty. Nobody can send the rows of an old one again, so it cannot change its columns. */
    private void takeSnapshot(boolean isNeeded) {
        List<SourceTable> wanted = ingest.wanted();
        if (wanted.isEmpty() && (!isNeeded || ingest.position().isPresent())) {
            return;
        }
        Map<Boolean, List<SourceTable>> hasRows = wanted.stream()
                .collect(Collectors.partitioningBy(
                        table -> ingest.tables().stream().anyMatch(stored -> stored.number() == table.number())));
        List<SourceTable> changed = requireNonNull(hasRows.get(true));
        List<SourceTable> added = requireNonNull(hasRows.get(false));
        host.run(() -> {
            changed.forEach(table -> ingest.refuse(table.number(), cannotChange(table)));
            if (!added.isEmpty() || ingest.position().isEmpty()) {
                commitEmptySnapshot(added);
            }
        });
        host.settle(Set.of());
        if (!changed.isEmpty()) {
            throw cannotChange(changed.get(0));
        }
    }

    private void commitEmptySnapshot(List<SourceTable> tables) {
        try {
            ingest.beginSnapshot(tables);
            ingest.commitSnapshot(Instant.now(), ingest.position().orElse(MARK));
        } finally {
            ingest.discard();
        }
    }

    private LockstepException cannotChange(SourceTable table) {
        return ErrorCode.TABLE_CHANGED
                .error("a table that is fed by hand keeps its columns and its rows; declare one of another name")
                .with(Fact.SOURCE, name)
                .with(Fact.TABLE, table.name());
    }
}
