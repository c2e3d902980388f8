package dev.lockstep.core;

import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.JavaValues;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Changes that become one version, or nothing. One thread uses it. Values come in the order of the table's columns, in the
 * classes that {@link Row} names, or as any number or as the text that PostgreSQL would read.
 *
 * <p>A call that throws has ended the transaction, and nothing of it is stored. A change that contradicts its table, such
 * as a second row of one key, may be found only by a later call.
 */
public final class Transaction implements AutoCloseable {
    private static final int BATCH_CHANGES = 1024;
    private static final int BATCH_BYTES = 1 << 20;

    private final Host host;
    private final Ingest ingest;
    private final UnaryOperator<String> positionAfter;
    private final Runnable onEnd;
    private final List<Runnable> batch = new ArrayList<>();
    private long batchBytes;
    private boolean hasSent;
    private boolean ended;

    Transaction(Host host, Ingest ingest, UnaryOperator<String> positionAfter, Runnable onEnd) {
        this.host = host;
        this.ingest = ingest;
        this.positionAfter = positionAfter;
        this.onEnd = onEnd;
    }

    public Transaction insert(String table, @Nullable Object... row) {
        return change(table, found -> {
            byte[] cells = encode(found, allColumns(found), row);
            return () -> ingest.insert(found.number(), cells);
        });
    }

    /** Replaces the row that has the same key. To change a key, or a row that has none, delete and insert. */
    public Transaction update(String table, @Nullable Object... row) {
        return change(table, found -> {
            byte[] cells = encode(found, allColumns(found), row);
            return () -> ingest.update(found.number(), null, cells);
        });
    }

    /** Takes the values of the key's columns, or of all columns where the table has no key. */
    public Transaction delete(String table, @Nullable Object... key) {
        return change(table, found -> {
            byte[] cells = encode(found, found.relation().schema().orderColumns(), key);
            return () -> ingest.delete(found.number(), cells);
        });
    }

    public Transaction truncate(String table) {
        return change(table, found -> () -> ingest.truncate(found.number()));
    }

    /**
     * Ends the transaction. On return it is durable, and every view that is in step shows it.
     *
     * @param id goes into the manifests, and is the {@link ManualSource#lastTransaction} from now on
     */
    public void commit(String id) {
        guarded(() -> {
            if (id.isEmpty()) {
                throw ErrorCode.BAD_ARGUMENT.error("a transaction needs an id");
            }
            batch.add(() -> ingest.commit(id, null, positionAfter.apply(id)));
            batch.add(ingest::flush);
            send();
            hasSent = false;
        });
        close();
    }

    private Transaction change(String table, Function<SourceTable, Runnable> prepare) {
        guarded(() -> {
            batch.add(prepare.apply(find(table)));
            if (batch.size() >= BATCH_CHANGES || batchBytes >= BATCH_BYTES) {
                send();
            }
        });
        return this;
    }

    private void guarded(Runnable action) {
        if (ended) {
            throw new IllegalStateException("the transaction has ended");
        }
        try {
            action.run();
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    private void send() {
        hasSent = true;
        host.run(() -> batch.forEach(Runnable::run));
        batch.clear();
        batchBytes = 0;
    }

    private SourceTable find(String name) {
        List<SourceTable> tables = ingest.tables();
        return tables.stream()
                .filter(table -> table.name().toString().equals(name))
                .findAny()
                .orElseThrow(() -> ErrorCode.SQL_UNKNOWN_NAME
                        .error("the source has only the tables "
                                + tables.stream().map(SourceTable::name).toList())
                        .with(Fact.TABLE, name));
    }

    private static List<Integer> allColumns(SourceTable table) {
        return IntStream.range(0, table.relation().schema().columns().size())
                .boxed()
                .toList();
    }

    private byte[] encode(SourceTable table, List<Integer> given, @Nullable Object[] values) {
        List<Column> columns = table.relation().schema().columns();
        try {
            if (values.length != given.size()) {
                throw ErrorCode.VALUE_INVALID.error(values.length + " values are given for "
                        + given.stream().map(index -> columns.get(index).name()).toList());
            }
            RowWriter row = new RowWriter();
            for (int column = 0; column < columns.size(); column++) {
                int value = given.indexOf(column);
                if (value < 0) {
                    row.putMissing();
                } else {
                    row.putValue(JavaValues.stored(columns.get(column), values[value]));
                }
            }
            byte[] cells = row.finish();
            batchBytes += cells.length;
            return cells;
        } catch (LockstepException e) {
            throw e.with(Fact.TABLE, table.name());
        }
    }

    /** Ends the transaction, and drops it unless it is committed. */
    @Override
    public void close() {
        if (ended) {
            return;
        }
        ended = true;
        try {
            if (hasSent) {
                host.runUnlessClosed(ingest::discard);
            }
        } finally {
            onEnd.run();
        }
    }
}
