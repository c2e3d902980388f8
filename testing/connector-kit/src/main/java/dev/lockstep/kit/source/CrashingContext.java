package dev.lockstep.kit.source;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.spi.internal.source.ChangeTarget;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.SourceParts;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceTable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stands between one run of a source and the real engine, and passes on its changes one by one until a {@link CrashPoint}.
 * From then on every call throws, so the store is left as a killed process would leave it.
 */
final class CrashingContext implements StoreDetails, ChangeWriter, ReporterDetails, ChangeTarget {
    /** What the source gets in place of being killed. */
    static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1;

        Crash() {
            super("the test kit has crashed the store");
        }
    }

    private final SourceContext engine;
    private final CrashPoint point;
    private final Runnable onCrash;
    private final IntConsumer beforeDurable;
    private final Map<Integer, SourceTable> tables = new HashMap<>();
    private volatile boolean hasCrashed;
    private volatile boolean hasDeclinedSnapshot;
    private boolean isInSnapshot;

    /** The last of the kit's transactions that is in the open transaction, that is committed, and that is durable. */
    private int open;

    private int committed;
    private int durable;

    /** Whether changes are being dropped, as the crash before the next flush would do. */
    private boolean isDropping;

    private @Nullable String droppedPosition;

    /**
     * @param durable the last transaction that the store has
     * @param beforeDurable is given the last durable transaction whenever a later one is about to become durable
     */
    CrashingContext(SourceContext engine, int durable, CrashPoint point, Runnable onCrash, IntConsumer beforeDurable) {
        this.engine = engine;
        this.open = durable;
        this.committed = durable;
        this.durable = durable;
        this.point = point;
        this.onCrash = onCrash;
        this.beforeDurable = beforeDurable;
    }

    SourceContext asContext() {
        return new SourceParts(this, this, this, engine.monitor());
    }

    boolean hasCrashed() {
        return hasCrashed;
    }

    boolean hasDeclinedSnapshot() {
        return hasDeclinedSnapshot;
    }

    /** Cuts the source off from the store. */
    void disconnect() {
        hasCrashed = true;
    }

    private void crashIf(boolean isDue) {
        if (isDue && !hasCrashed) {
            disconnect();
            onCrash.run();
        }
        if (hasCrashed) {
            throw new Crash();
        }
    }

    private SourceContext alive() {
        crashIf(false);
        return engine;
    }

    /** Makes a call that flushes. */
    private void durably(Consumer<SourceContext> call) {
        boolean hasNews = committed > durable;
        crashIf(isDropping && hasNews);
        if (hasNews) {
            beforeDurable.accept(durable);
        }
        call.accept(engine);
        durable = committed;
        crashIf(point == CrashPoint.AFTER_FLUSH && hasNews);
    }

    @Override
    public ChangeBatch newBatch() {
        return engine.writer().newBatch();
    }

    @Override
    public void write(ChangeBatch batch) {
        if (!isInSnapshot) {
            followed().forEach(table -> tables.put(table.number(), table));
        }
        EncodedBatch.of(batch).drainTo(this);
    }

    private void change(int number, BiConsumer<EncodedBatch, SourceTable> change) {
        SourceTable table = tables.get(number);
        if (table != null) {
            isDropping |= point == CrashPoint.BEFORE_FLUSH && !isInSnapshot;
            forward(batch -> change.accept(batch, table));
            crashIf(point == CrashPoint.IN_TRANSACTION && !isInSnapshot);
        }
    }

    private void forward(Consumer<EncodedBatch> entry) {
        ChangeWriter writer = alive().writer();
        if (!isDropping) {
            EncodedBatch batch = EncodedBatch.from(writer);
            entry.accept(batch);
            writer.write(batch);
        }
    }

    @Override
    public void insert(int number, byte[] row) {
        change(number, (batch, table) -> batch.insertRow(table, row));
        SourceTable table = tables.get(number);
        if (table != null && table.tableName().equals(KitHistory.TRANSFERS)) {
            RowReader cells = new RowReader().wrap(row);
            cells.seek(table.columns().names().indexOf("id"));
            open = Math.max(open, ((Long) requireNonNull(cells.value())).intValue());
        }
    }

    @Override
    public void update(int number, byte @Nullable [] before, byte[] after) {
        change(number, (batch, table) -> batch.updateRow(table, before, after));
    }

    @Override
    public void delete(int number, byte[] before) {
        change(number, (batch, table) -> batch.deleteRow(table, before));
    }

    @Override
    public void exchange(int number, byte[] before, byte @Nullable [] after) {
        change(number, (batch, table) -> batch.exchangeRow(table, before, after));
    }

    @Override
    public void truncate(int number) {
        change(number, EncodedBatch::truncate);
    }

    @Override
    public void commit(@Nullable String transaction, @Nullable Instant time, String position) {
        forward(batch -> batch.commit(transaction, time, position));
        droppedPosition = isDropping ? position : null;
        boolean isNew = open > committed;
        committed = open;
        if (point == CrashPoint.AFTER_COMMIT && isNew) {
            flush();
            crashIf(true);
        }
    }

    @Override
    public void flush() {
        durably(real -> real.writer().flush());
    }

    @Override
    public void discard() {
        alive().writer().discard();
        open = committed;
        isInSnapshot = false;
    }

    @Override
    public void beginSnapshot(List<? extends SourceTable> copied) {
        alive().writer().beginSnapshot(copied);
        isInSnapshot = true;
        tables.clear();
        copied.forEach(table -> tables.put(table.number(), table));
    }

    @Override
    public void commitSnapshot(Instant time, String position) {
        crashIf(point == CrashPoint.IN_SNAPSHOT);
        durably(real -> real.writer().commitSnapshot(time, position));
        isInSnapshot = false;
        committed = open;
        durable = open;
    }

    @Override
    public void columnsChanged(SourceTable table, Set<String> columns, String definition) {
        durably(real -> real.reporter().columnsChanged(table, columns, definition));
    }

    @Override
    public void originChanged(SourceTable table, String origin) {
        durably(real -> real.reporter().originChanged(table, origin));
    }

    @Override
    public void needsRepair(SourceTable table, String cause) {
        durably(real -> real.reporter().needsRepair(table, cause));
    }

    @Override
    public void startOver(String cause) {
        durably(real -> real.reporter().startOver(cause));
    }

    @Override
    public void redefine(List<TypedTable> redefined) {
        durably(real -> ReporterDetails.of(real.reporter()).redefine(redefined));
    }

    @Override
    public void removeRows(TypedTable table, Predicate<byte[]> isDropped, String cause) {
        durably(real -> ReporterDetails.of(real.reporter()).removeRows(table, isDropped, cause));
    }

    @Override
    public void repairPartitions(TypedTable table, Set<Long> partitions, boolean mayHaveRows, String cause) {
        durably(real -> ReporterDetails.of(real.reporter()).repairPartitions(table, partitions, mayHaveRows, cause));
    }

    @Override
    public void awaitColumns(TypedTable table, Set<String> columns, String cause) {
        durably(real -> ReporterDetails.of(real.reporter()).awaitColumns(table, columns, cause));
    }

    @Override
    public void lost(SourceTable table, LockstepException cause) {
        durably(real -> real.reporter().lost(table, cause));
    }

    @Override
    public void cannotSnapshot(SourceTable table, LockstepException cause) {
        hasDeclinedSnapshot = true;
        durably(real -> real.reporter().cannotSnapshot(table, cause));
    }

    @Override
    public Optional<String> position() {
        return Optional.ofNullable(droppedPosition).or(alive().store()::position);
    }

    @Override
    public Optional<String> abandonedPosition() {
        return StoreDetails.of(alive().store()).abandonedPosition();
    }

    @Override
    public void onTablesChanged(Runnable action) {
        engine.store().onTablesChanged(action);
    }

    @Override
    public List<SourceTable> followed() {
        return engine.store().followed();
    }

    @Override
    public List<SourceTable> wanted() {
        return engine.store().wanted();
    }

    @Override
    public List<SourceTable> former() {
        return engine.store().former();
    }

    @Override
    public boolean isRead(SourceTable table, String column) {
        return engine.store().isRead(table, column);
    }

    @Override
    public UUID storeId() {
        return engine.store().storeId();
    }

    @Override
    public Path scratch() {
        return engine.store().scratch();
    }

    @Override
    public Set<RelationName> namesInUse(SourceTable table) {
        return StoreDetails.of(engine.store()).namesInUse(table);
    }

    @Override
    public List<Caveat> caveats(SourceTable table) {
        return StoreDetails.of(engine.store()).caveats(table);
    }
}
