package dev.lockstep.core;

import dev.lockstep.core.internal.embedded.EngineHost;
import dev.lockstep.core.internal.embedded.NamedRow;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.sql.internal.syntax.Suggestions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Changes that become one version, or nothing. One thread uses it.
 *
 * <pre>{@code
 * record Order(int id, Region region, BigDecimal total, OffsetDateTime placedAt) {}
 *
 * try (Transaction checkout = engine.manualSource().begin()) {
 *     checkout.insert("orders", new Order(7, Region.NORTH, total, OffsetDateTime.now()))
 *             .update("orders", Map.of("id", 3, "total", 0))
 *             .delete("orders", 4)
 *             .commit("checkout-7");
 * }
 * }</pre>
 *
 * <p>A row is given as values in the order of the table's columns, or by name as a map or a record. {@code placedAt} finds the
 * column {@code placed_at}, and a name that finds none is refused. A value is of a class that {@link dev.lockstep.format.Row} gives for its
 * column, or any number for a number, or the text that PostgreSQL would read.
 *
 * <p>A call that throws has ended the transaction, and nothing of it is stored. A change that contradicts its table, such
 * as a second row of one key, may be found only by a later call.
 */
public final class Transaction implements AutoCloseable {
    private final EngineHost host;
    private final SourceContext context;
    private final UnaryOperator<String> positionAfter;
    private final Runnable onEnd;
    private final EncodedBatch batch;
    private final Map<Integer, Set<String>> defaulted = new HashMap<>();
    private boolean hasUncommittedWrites;
    private boolean hasEnded;

    Transaction(EngineHost host, SourceContext context, UnaryOperator<String> positionAfter, Runnable onEnd) {
        this.host = host;
        this.context = context;
        this.positionAfter = positionAfter;
        this.onEnd = onEnd;
        this.batch = EncodedBatch.from(context.writer());
    }

    /** Adds a row, given a value for each column in order. */
    public Transaction insert(String table, @Nullable Object... row) {
        return change(table, found -> batch.insert(found, row));
    }

    /** Adds a row, given its values by column. A column that it leaves out is null, and is refused if it has a DEFAULT, since none is computed. */
    public Transaction insert(String table, Map<String, ? extends @Nullable Object> row) {
        return change(
                table, found -> batch.insertRow(found, NamedRow.of(found, row).whole(() -> defaultedColumns(found))));
    }

    /** As {@link #insert(String, Map)}, with the components of a record. */
    public Transaction insert(String table, Record row) {
        return change(
                table, found -> batch.insertRow(found, NamedRow.of(found, row).whole(() -> defaultedColumns(found))));
    }

    /** Replaces the row that has the same key. To change a key, or a row that has none, delete and insert. */
    public Transaction update(String table, @Nullable Object... row) {
        return change(table, found -> batch.update(found, row));
    }

    /** Sets the named columns of the row that has the same key. The key must be among them, and the others keep their values. */
    public Transaction update(String table, Map<String, ? extends @Nullable Object> row) {
        return change(
                table,
                found -> batch.updateRow(found, null, NamedRow.of(found, row).changes()));
    }

    /** As {@link #update(String, Map)}, with the components of a record. */
    public Transaction update(String table, Record row) {
        return change(
                table,
                found -> batch.updateRow(found, null, NamedRow.of(found, row).changes()));
    }

    /** Removes a row, given the values of the key's columns in order, or of all columns where the table has no key. */
    public Transaction delete(String table, @Nullable Object... key) {
        return change(table, found -> batch.delete(found, key));
    }

    /** Removes the row that has this key. Columns beside the key may be given, and are ignored. */
    public Transaction delete(String table, Map<String, ? extends @Nullable Object> row) {
        return change(
                table, found -> batch.deleteRow(found, NamedRow.of(found, row).key()));
    }

    /** As {@link #delete(String, Map)}, with the components of a record. */
    public Transaction delete(String table, Record row) {
        return change(
                table, found -> batch.deleteRow(found, NamedRow.of(found, row).key()));
    }

    /** Removes all rows of a table. */
    public Transaction truncate(String table) {
        return change(table, batch::truncate);
    }

    /**
     * Ends the transaction. On return it is durable, and every view that is in step shows it.
     *
     * @param id goes into the manifests, and is the {@link ManualSource#lastTransaction} from now on
     */
    public void commit(String id) {
        endingOnFailure(() -> {
            if (id.isEmpty()) {
                throw ErrorCode.BAD_ARGUMENT.error("a transaction needs an id");
            }
            batch.commit(id, null, positionAfter.apply(id));
            hasUncommittedWrites = true;
            host.run(() -> {
                context.writer().write(batch);
                context.writer().flush();
            });
            hasUncommittedWrites = false;
            context.monitor().up();
        });
        close();
    }

    private Transaction change(String table, Consumer<TypedTable> addToBatch) {
        endingOnFailure(() -> {
            addToBatch.accept(find(table));
            if (batch.isFull()) {
                hasUncommittedWrites = true;
                host.run(() -> context.writer().write(batch));
            }
        });
        return this;
    }

    /** The store has these in a file, so they are read once a transaction, and only if an insert leaves a column out. */
    private Set<String> defaultedColumns(TypedTable table) {
        return defaulted.computeIfAbsent(
                table.number(),
                unused -> host.call(() -> StoreDetails.of(context.store()).caveats(table)).stream()
                        .filter(caveat -> caveat.hazard() == Caveat.Hazard.DEFAULT)
                        .flatMap(caveat -> caveat.columns().stream())
                        .collect(Collectors.toSet()));
    }

    private void endingOnFailure(Runnable action) {
        if (hasEnded) {
            throw new IllegalStateException("the transaction has ended");
        }
        try {
            action.run();
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    private TypedTable find(String name) {
        List<TypedTable> tables = TypedTable.all(context.store().followed());
        for (TypedTable table : tables) {
            if (table.name().toString().equals(name)) {
                return table;
            }
        }
        List<String> names =
                tables.stream().map(table -> table.name().toString()).toList();
        throw ErrorCode.SQL_UNKNOWN_NAME
                .error("the source has only the tables " + names + Suggestions.of(name, names))
                .with(Fact.TABLE, name);
    }

    /** Ends the transaction, and drops it unless it is committed. */
    @Override
    public void close() {
        if (hasEnded) {
            return;
        }
        hasEnded = true;
        try {
            if (hasUncommittedWrites) {
                // An engine that has closed has dropped every open transaction itself.
                host.runUnlessClosed(context.writer()::discard);
            }
        } finally {
            onEnd.run();
        }
    }
}
