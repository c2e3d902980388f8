package dev.lockstep.database.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.internal.source.ChangeTarget;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.spi.source.SourceTable;
import dev.lockstep.spi.source.StoreState;
import dev.lockstep.spi.source.TableReporter;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A store in memory whose rows are texts such as {@code key=value}. It keeps a line for each thing that was done to it. */
final class FakeStore implements SourceContext, StoreDetails, ChangeWriter, ReporterDetails, ChangeTarget {
    final List<String> history = new ArrayList<>();
    /** How many batches with changes it was given. */
    int batches;

    Runnable beforeSnapshotCommit = () -> {};

    private final Path scratch;
    private final UUID id = UUID.randomUUID();
    private final SourceMonitor monitor = new SourceMonitor(Clock.systemUTC());
    private final Map<Integer, TypedTable> followed = new TreeMap<>();
    private final Map<Integer, TypedTable> wanted = new TreeMap<>();
    private final Map<Integer, TypedTable> inSnapshot = new TreeMap<>();
    private final Map<Integer, Set<String>> committed = new HashMap<>();
    private final Map<Integer, Set<String>> open = new HashMap<>();
    private Optional<String> position = Optional.empty();
    private Optional<String> abandonedPosition = Optional.empty();
    private Runnable onTablesChanged = () -> {};

    FakeStore(Path scratch) {
        this.scratch = scratch;
    }

    static TypedTable table(int number) {
        return TypedTable.of(
                number, new Relation(RelationName.of("t" + number), new Schema(List.of(), Optional.empty())));
    }

    void want(int... tables) {
        IntStream.of(tables).forEach(number -> wanted.put(number, table(number)));
        onTablesChanged.run();
    }

    void unwant(int table) {
        wanted.remove(table);
        onTablesChanged.run();
    }

    Set<String> rows(int table) {
        return committed.get(table);
    }

    @Override
    public StoreState store() {
        return this;
    }

    @Override
    public ChangeWriter writer() {
        return this;
    }

    @Override
    public TableReporter reporter() {
        return this;
    }

    @Override
    public SourceMonitor monitor() {
        return monitor;
    }

    @Override
    public Optional<String> position() {
        return position;
    }

    @Override
    public List<SourceTable> followed() {
        return List.copyOf(followed.values());
    }

    @Override
    public List<SourceTable> wanted() {
        return List.copyOf(wanted.values());
    }

    @Override
    public List<SourceTable> former() {
        return List.of();
    }

    @Override
    public boolean isRead(SourceTable table, String column) {
        return true;
    }

    @Override
    public List<Caveat> caveats(SourceTable table) {
        return List.of();
    }

    @Override
    public UUID storeId() {
        return id;
    }

    @Override
    public Path scratch() {
        return scratch;
    }

    @Override
    public ChangeBatch newBatch() {
        return new EncodedBatch();
    }

    @Override
    public void write(ChangeBatch batch) {
        batches += batch.isEmpty() ? 0 : 1;
        EncodedBatch.of(batch).drainTo(this);
    }

    private Set<String> openRows(int table) {
        return open.computeIfAbsent(table, unused -> new TreeSet<>(committed.get(table)));
    }

    @Override
    public void insert(int table, byte[] row) {
        if (!openRows(table).add(new String(row, UTF_8))) {
            throw ErrorCode.ROW_DUPLICATED.error("the row is there already");
        }
    }

    @Override
    public void update(int table, byte[] before, byte[] after) {
        delete(table, before);
        insert(table, after);
    }

    @Override
    public void delete(int table, byte[] before) {
        if (!openRows(table).remove(new String(before, UTF_8))) {
            throw ErrorCode.ROW_NOT_FOUND.error("no such row");
        }
    }

    @Override
    public void truncate(int table) {
        openRows(table).clear();
    }

    @Override
    public void commit(String transaction, Instant time, String newPosition) {
        assertThat(inSnapshot).as("the open snapshot").isEmpty();
        history.add("commit " + new TreeSet<>(open.keySet()) + " at " + newPosition);
        endAt(newPosition);
    }

    @Override
    public void beginSnapshot(List<? extends SourceTable> tables) {
        assertThat(open).as("the open transaction").isEmpty();
        for (TypedTable table : TypedTable.all(tables)) {
            inSnapshot.put(table.number(), table);
            open.put(table.number(), new TreeSet<>());
        }
    }

    @Override
    public void commitSnapshot(Instant time, String newPosition) {
        beforeSnapshotCommit.run();
        history.add("snapshot " + inSnapshot.keySet() + " at " + newPosition);
        inSnapshot.forEach((number, table) -> followed.put(number, asStored(table)));
        abandonedPosition = Optional.empty();
        wanted.keySet().removeAll(inSnapshot.keySet());
        endAt(newPosition);
    }

    private void endAt(String newPosition) {
        committed.putAll(open);
        position = Optional.of(newPosition);
        discard();
    }

    @Override
    public void flush() {}

    @Override
    public void discard() {
        open.clear();
        inSnapshot.clear();
    }

    @Override
    public void columnsChanged(SourceTable table, Set<String> columns, String definition) {
        history.add("columns " + columns + " of " + table.number() + " with open rows " + open.get(table.number()));
    }

    @Override
    public void originChanged(SourceTable table, String origin) {
        (followed.containsKey(table.number()) ? followed : wanted)
                .put(table.number(), TypedTable.of(table).withOrigin(origin));
    }

    @Override
    public void needsRepair(SourceTable table, String cause) {
        assertThat(open).as("the open transaction").isEmpty();
        history.add("repair " + table.number() + ": " + cause);
        wanted.put(table.number(), followed.remove(table.number()));
    }

    @Override
    public void startOver(String cause) {
        assertThat(open).as("the open transaction").isEmpty();
        history.add("start over: " + cause);
        wanted.putAll(followed);
        followed.clear();
        abandonedPosition = abandonedPosition.or(() -> position);
        position = Optional.empty();
    }

    @Override
    public Optional<String> abandonedPosition() {
        return abandonedPosition;
    }

    @Override
    public void onTablesChanged(Runnable action) {
        onTablesChanged = action;
    }

    @Override
    public void redefine(List<TypedTable> redefined) {
        redefined.forEach(this::redefine);
    }

    @Override
    public void redefine(TypedTable redefined) {
        history.add("redefine " + redefined.number());
        followed.put(redefined.number(), asStored(redefined));
    }

    private static TypedTable asStored(TypedTable table) {
        return new TypedTable(table.number(), table.relation(), table.origin(), table.altered(), table.omitted());
    }

    @Override
    public void removeRows(TypedTable table, Predicate<byte[]> isDropped, String cause) {
        throw new UnsupportedOperationException("its tables have no partitions");
    }

    @Override
    public void repairPartitions(TypedTable table, Set<Long> partitions, boolean mayHaveRows, String cause) {
        throw new UnsupportedOperationException("its tables have no partitions");
    }

    @Override
    public void awaitColumns(TypedTable table, Set<String> columns, String cause) {
        columnsChanged(table, columns, cause);
    }

    @Override
    public void lost(SourceTable table, LockstepException cause) {
        history.add("lost " + table.number());
        followed.remove(table.number());
    }

    @Override
    public void cannotSnapshot(SourceTable table, LockstepException cause) {
        history.add("refuse " + table.number() + ": " + cause.code());
        wanted.remove(table.number());
    }
}
