package dev.lockstep.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.DatabaseCatalog;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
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
    private final Optional<DatabaseCatalog> database;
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
        this.database = history.tablesAt(0).map(DatabaseCatalog::new);
    }

    SourceAccess access() {
        return database.map(DatabaseCatalog::access).orElse(SourceAccess.of(Optional.empty()));
    }

    /** Migrates the database, which the store has yet to learn. */
    private void migrateFor(int transaction) {
        database.ifPresent(tables -> tables.define(history.tablesAt(transaction).orElseThrow()));
    }

    /** A table of the store's as the database has it now. */
    private TypedTable present(SourceTable table) {
        TypedTable stored = TypedTable.of(table);
        return database.map(tables -> {
                    List<String> names =
                            tables.find(stored.name()).orElseThrow().schema().names();
                    return tables.redefined(
                            stored, Map.of(table.columns().names().get(1), names.get(1)));
                })
                .orElse(stored);
    }

    private void reportMigration(SourceContext source) {
        migrateFor(next);
        for (TypedTable table : TypedTable.all(source.store().followed())) {
            if (!present(table).relation().equals(table.relation())) {
                ReporterDetails.of(source.reporter()).redefine(List.of(present(table)));
            }
        }
    }

    static int transactionAt(String position) {
        return Integer.parseInt(position);
    }

    private static int stored(SourceContext source) {
        return source.store().position().map(Feed::transactionAt).orElse(-1);
    }

    void connect(SourceContext source) {
        source.writer().discard();
        if (source.store().position().isPresent()) {
            assertThat(stored(source))
                    .as("the position, which covers all that was acknowledged")
                    .isGreaterThanOrEqualTo(acknowledged);
        }
        next = acknowledged + 1;
        nextEvent = 0;
    }

    boolean isDone(SourceContext source) {
        return next > history.last() && !needsSnapshot(source);
    }

    private static boolean needsSnapshot(SourceContext source) {
        return source.store().position().isEmpty() || !source.store().wanted().isEmpty();
    }

    /** Sends a snapshot if one is due, and else one event or the end of a transaction. */
    void step(SourceContext source, Runnable betweenRows) {
        if (nextEvent == 0 && needsSnapshot(source) && !putsOffSnapshot(source)) {
            snapshot(source, betweenRows);
        } else if (next <= history.last() && nextEvent < history.events(next).size()) {
            if (nextEvent == 0 && random != null && next > stored(source)) {
                reportSilentChange(source);
            }
            if (nextEvent == 0 && next > stored(source)) {
                reportMigration(source);
            }
            send(source, history.events(next).get(nextEvent++));
        } else if (next <= history.last()) {
            if (next > stored(source)) {
                source.writer()
                        .write(source.writer()
                                .newBatch()
                                .commit("t" + next, Instant.ofEpochSecond(next), Integer.toString(next)));
                migrateFor(next + 1);
            }
            source.writer().discard();
            next++;
            nextEvent = 0;
        }
    }

    private boolean putsOffSnapshot(SourceContext source) {
        return random != null
                && source.store().position().isPresent()
                && next <= history.last()
                && random.nextInt(3) > 0;
    }

    /** The table is then no longer followed, so none of the transaction's changes to it are sent. */
    private void reportSilentChange(SourceContext source) {
        for (SourceTable table : source.store().followed()) {
            if (history.silentTable(next).equals(Optional.of(table.tableName()))) {
                source.reporter().needsRepair(table, "transaction " + next + " sent none");
            }
        }
    }

    void acknowledge(SourceContext source) {
        source.writer().flush();
        acknowledged = Math.max(acknowledged, stored(source));
    }

    private void snapshot(SourceContext source, Runnable betweenRows) {
        // A store that starts over misses some transactions.
        int at = source.store().position().isPresent()
                ? stored(source)
                : Math.min(history.last(), acknowledged == 0 ? 0 : next + 2);
        migrateFor(at + 1);
        List<TypedTable> tables = source.store().wanted().stream()
                .map(table -> present(table).withOrigin(Integer.toString(at)))
                .toList();
        source.writer().beginSnapshot(tables);
        for (SourceTable table : tables) {
            EncodedBatch rows = EncodedBatch.from(source.writer());
            history.rowsAfter(at, table.tableName()).forEach(row -> rows.insertRow(table, RowWriter.rowOf(row)));
            source.writer().write(rows);
            betweenRows.run();
        }
        source.writer().commitSnapshot(Instant.ofEpochSecond(at), Integer.toString(at));
        acknowledged = at;
        next = at + 1;
    }

    private void send(SourceContext source, History.Event event) {
        for (SourceTable table : source.store().followed()) {
            if (table.tableName().equals(event.table())) {
                if (next == history.alteration()
                        && next > stored(source)
                        && event.table().equals(History.ACCOUNTS)) {
                    source.reporter().columnsChanged(table, Set.of("note"), "(another note)");
                }
                try {
                    apply(source.writer(), table, event);
                } catch (LockstepException e) {
                    if (next > stored(source) || e.code().errorClass() != ErrorClass.BAD_DATA) {
                        throw e;
                    }
                }
            }
        }
    }

    private static void apply(ChangeWriter writer, SourceTable table, History.Event event) {
        EncodedBatch batch = EncodedBatch.from(writer);
        if (event.before() == null) {
            batch.insertRow(table, RowWriter.rowOf(event.after()));
        } else if (event.after() == null) {
            batch.deleteRow(table, RowWriter.rowOf(event.before()));
        } else {
            batch.updateRow(table, RowWriter.rowOf(event.before()), RowWriter.rowOf(event.after()));
        }
        writer.write(batch);
    }
}
