package dev.lockstep.kit.sink;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.internal.source.CatalogSource;
import dev.lockstep.spi.internal.source.Redefinition;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceTable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A database of one table, {@code things (id, label)}, which a check's own thread changes and migrates. */
final class SampleSource implements CatalogSource {
    private static final RelationName TABLE = RelationName.of("things");
    private static final String CAUSE = "the kit has migrated the table";

    private final CompletableFuture<SourceContext> running = new CompletableFuture<>();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Map<Long, String> labels = new TreeMap<>();
    private volatile Relation relation = things(Type.INTEGER, false, List.of(0));
    private int transactions;

    private static Relation things(Type id, boolean isLabelNullable, List<Integer> key) {
        List<Column> columns = List.of(new Column("id", id, false), new Column("label", Type.TEXT, isLabelNullable));
        return new Relation(TABLE, new Schema(columns, Optional.of(key)));
    }

    @Override
    public Optional<Catalog> catalog() {
        return Optional.of(name -> Optional.of(relation).filter(unused -> name.equals(TABLE)));
    }

    @Override
    public void run(SourceContext context, boolean untilIdle) throws InterruptedException {
        running.complete(context);
        stopped.await();
    }

    @Override
    public void stop() {
        stopped.countDown();
    }

    private SourceContext context() {
        return running.orTimeout(1, TimeUnit.MINUTES).join();
    }

    /** Gives the store the table's first snapshot. */
    void start() {
        snapshot(context().store().wanted().get(0));
    }

    /** Commits what the changes do to the labels, which are by id, and gives the transaction's id. */
    String commit(Consumer<Map<Long, String>> changes) {
        Map<Long, String> before = Map.copyOf(labels);
        changes.accept(labels);
        SourceTable table = followed();
        ChangeBatch batch = context().writer().newBatch();
        before.forEach((id, label) -> batch.delete(table, keyOf(id, label)));
        labels.forEach((id, label) -> batch.insert(table, id, label));
        String transaction = "t" + ++transactions;
        context().writer().write(batch.commit(transaction, null, transaction));
        context().writer().flush();
        return transaction;
    }

    private Object[] keyOf(long id, String label) {
        List<Object> row = List.of(id, label);
        return relation.schema().orderColumns().stream().map(row::get).toArray();
    }

    /** Lets the label be null, which changes no row. */
    void dropNotNull() {
        ReporterDetails.of(context().reporter())
                .redefine(redefined(followed(), things(Type.INTEGER, true, List.of(0))));
    }

    /** Makes the id a bigint and the label a part of the key, and rewrites one row with an id that needs the new type. */
    void rewrite(long oldId, long newId) {
        context().reporter().needsRepair(followed(), CAUSE);
        labels.put(newId, requireNonNull(labels.remove(oldId)));
        snapshot(redefined(context().store().wanted().get(0), things(Type.BIGINT, false, List.of(1, 0))));
    }

    private TypedTable redefined(SourceTable table, Relation next) {
        Redefinition how = Redefinition.byName(relation.schema(), next.schema(), CAUSE);
        relation = next;
        return TypedTable.of(table).redefined(next, how);
    }

    private SourceTable followed() {
        return context().store().followed().get(0);
    }

    private void snapshot(SourceTable table) {
        ChangeWriter writer = context().writer();
        writer.beginSnapshot(List.of(table));
        ChangeBatch batch = writer.newBatch();
        labels.forEach((id, label) -> batch.insert(table, id, label));
        writer.write(batch);
        writer.commitSnapshot(Instant.now(), "t" + transactions);
    }
}
