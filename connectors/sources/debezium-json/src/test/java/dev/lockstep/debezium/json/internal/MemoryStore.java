package dev.lockstep.debezium.json.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.internal.source.ChangeTarget;
import dev.lockstep.spi.internal.source.EncodedBatch;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A store in memory, which remembers each version and holds its source to the contract. Any thread may call it. */
public final class MemoryStore implements SourceContext, StoreDetails, ChangeWriter, TableReporter, ChangeTarget {
    /** A snapshot has the transaction "snapshot". Each change is a sign and the row's cells. */
    public record Version(String transaction, Instant time, List<String> changes) {}

    public record Alteration(int table, Set<String> columns, String definition) {}

    private final SourceMonitor monitor = new SourceMonitor(Clock.systemUTC());
    private final Map<Integer, MemoryTable> followed = new TreeMap<>();
    private final Map<Integer, TypedTable> wanted = new TreeMap<>();
    private final Map<Integer, TypedTable> known = new TreeMap<>();
    private final Map<Integer, LockstepException> refused = new TreeMap<>();
    private final Map<Integer, LockstepException> lost = new TreeMap<>();
    private final Set<Integer> repairs = new HashSet<>();
    private final List<Alteration> alterations = new ArrayList<>();
    private final List<Version> versions = new ArrayList<>();
    private final List<String> openChanges = new ArrayList<>();
    private Map<Integer, MemoryTable> openSnapshot;
    private String position;
    private Path scratch;
    private List<Version> flushed = List.of();

    /** Wants the tables, numbered from 0. */
    public MemoryStore(Relation... tables) {
        for (int number = 0; number < tables.length; number++) {
            want(number, tables[number]);
        }
    }

    /** A table whose key is its first {@code keyColumns} columns. With none it has no key. */
    public static Relation table(RelationName name, int keyColumns, Column... columns) {
        List<Integer> key = IntStream.range(0, keyColumns).boxed().toList();
        return new Relation(name, new Schema(List.of(columns), keyColumns == 0 ? Optional.empty() : Optional.of(key)));
    }

    public static Column column(String name, Type type) {
        return new Column(name, type, true);
    }

    public void useScratch(Path folder) {
        scratch = folder;
    }

    public synchronized void want(int number, Relation table) {
        wanted.put(number, TypedTable.of(number, table));
        known.put(number, wanted.get(number));
    }

    public synchronized void drop(int table) {
        followed.remove(table);
        wanted.remove(table);
    }

    /** Forgets the position and wants every table again. */
    public synchronized void startOver() {
        followed.forEach((number, table) -> want(number, table.source().relation()));
        followed.clear();
        position = null;
    }

    /** The flushed versions. */
    public synchronized List<Version> versions() {
        return flushed;
    }

    public List<String> transactions() {
        return versions().stream().map(Version::transaction).toList();
    }

    public List<List<String>> changes() {
        return versions().stream().map(Version::changes).toList();
    }

    public synchronized List<List<String>> rows(int table) {
        return followed.containsKey(table) ? followed.get(table).rows() : List.of();
    }

    public synchronized List<Alteration> alterations() {
        return List.copyOf(alterations);
    }

    public synchronized Map<Integer, LockstepException> refused() {
        return Map.copyOf(refused);
    }

    public synchronized Map<Integer, LockstepException> lost() {
        return Map.copyOf(lost);
    }

    public synchronized boolean hasOpenChanges() {
        return !openChanges.isEmpty() || openSnapshot != null;
    }

    @Override
    public UUID storeId() {
        return new UUID(0, 1);
    }

    @Override
    public Path scratch() {
        return scratch;
    }

    @Override
    public synchronized List<SourceTable> followed() {
        return followed.values().stream().<SourceTable>map(MemoryTable::source).toList();
    }

    @Override
    public synchronized List<SourceTable> wanted() {
        return List.copyOf(wanted.values());
    }

    @Override
    public synchronized List<SourceTable> former() {
        return known.values().stream()
                .filter(table -> !followed.containsKey(table.number()) && !wanted.containsKey(table.number()))
                .map(SourceTable.class::cast)
                .toList();
    }

    @Override
    public synchronized Optional<String> position() {
        return Optional.ofNullable(position);
    }

    @Override
    public void insert(int table, byte[] row) {
        change(table, rows -> "+" + String.join(" ", rows.insert(row)));
    }

    @Override
    public void update(int table, byte[] before, byte[] after) {
        change(table, rows -> "~" + String.join(" ", rows.update(before, after)));
    }

    @Override
    public void delete(int table, byte[] before) {
        change(table, rows -> "-" + String.join(" ", rows.delete(before)));
    }

    @Override
    public void truncate(int table) {
        change(table, rows -> {
            rows.truncate();
            return "truncate";
        });
    }

    private synchronized void change(int table, Function<MemoryTable, String> change) {
        open(table).map(change).ifPresent(openChanges::add);
    }

    private Optional<MemoryTable> open(int table) {
        if (openSnapshot != null) {
            assertThat(openSnapshot).as("the tables of the snapshot").containsKey(table);
        }
        return Optional.ofNullable((openSnapshot == null ? followed : openSnapshot).get(table));
    }

    @Override
    public synchronized void discard() {
        followed.values().forEach(MemoryTable::discard);
        openChanges.clear();
        openSnapshot = null;
    }

    @Override
    public synchronized void beginSnapshot(List<? extends SourceTable> tables) {
        assertThat(hasOpenChanges()).as("something is open").isFalse();
        openSnapshot = new TreeMap<>();
        tables.forEach(table -> openSnapshot.put(table.number(), new MemoryTable(TypedTable.of(table))));
    }

    @Override
    public synchronized void commitSnapshot(Instant time, String newPosition) {
        assertThat(openSnapshot).as("the open snapshot").isNotNull();
        // A second snapshot moves the position, also where no table is left to repair.
        if (repairs.isEmpty() && !followed.isEmpty()) {
            assertThat(position).as("the position before a snapshot").isIn(null, newPosition);
        }
        openSnapshot.forEach((number, table) -> {
            if (wanted.remove(number) != null) {
                followed.put(number, table);
            }
        });
        versions.add(new Version(
                repairs.removeAll(openSnapshot.keySet()) ? "repair" : "snapshot", time, List.copyOf(openChanges)));
        advance(newPosition);
    }

    @Override
    public synchronized void commit(String transaction, Instant time, String newPosition) {
        assertThat(position).as("the snapshot's position").isNotNull();
        assertThat(openSnapshot).as("an open snapshot").isNull();
        if (hasOpenChanges()) {
            versions.add(new Version(transaction, time, List.copyOf(openChanges)));
        }
        advance(newPosition);
    }

    private void advance(String newPosition) {
        position = newPosition;
        followed.values().forEach(MemoryTable::commit);
        discard();
    }

    @Override
    public synchronized void columnsChanged(SourceTable source, Set<String> columns, String definition) {
        int table = source.number();
        alterations.add(new Alteration(table, Set.copyOf(columns), definition));
        open(table).ifPresent(rows -> rows.alter(columns));
    }

    @Override
    public synchronized void lost(SourceTable source, LockstepException cause) {
        int table = source.number();
        assertThat(openSnapshot).as("an open snapshot").isNull();
        followed.remove(table);
        lost.put(table, cause);
    }

    @Override
    public void startOver(String cause) {
        throw new UnsupportedOperationException("events never start over");
    }

    @Override
    public synchronized void needsRepair(SourceTable source, String cause) {
        int table = source.number();
        assertThat(hasOpenChanges()).as("something is open").isFalse();
        wanted.put(table, followed.remove(table).source());
        repairs.add(table);
    }

    @Override
    public synchronized void cannotSnapshot(SourceTable source, LockstepException cause) {
        int table = source.number();
        assertThat(openSnapshot).as("an open snapshot").isNull();
        wanted.remove(table);
        refused.put(table, cause);
    }

    @Override
    public synchronized void flush() {
        flushed = List.copyOf(versions);
    }

    @Override
    public void originChanged(SourceTable table, String origin) {
        throw new AssertionError("events have no origin");
    }

    @Override
    public SourceMonitor monitor() {
        return monitor;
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
    public ChangeBatch newBatch() {
        return new EncodedBatch();
    }

    @Override
    public void write(ChangeBatch batch) {
        EncodedBatch.of(batch).drainTo(this);
    }

    @Override
    public boolean isRead(SourceTable table, String column) {
        return true;
    }

    @Override
    public List<Caveat> caveats(SourceTable table) {
        return List.of();
    }

    public List<TypedTable> tables() {
        return TypedTable.all(followed());
    }
}
