package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.internal.source.ChangeTarget;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.Redefinition;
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
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.assertj.core.util.Files;

/** A source's store in memory. It keeps every version, and can lose what was not flushed. */
final class MemoryStore implements SourceContext, StoreDetails, ChangeWriter, ReporterDetails, ChangeTarget {
    private static final Path SCRATCH = Files.temporaryFolder().toPath();

    private final SourceMonitor monitor = new SourceMonitor(Clock.systemUTC());
    private final UUID id;
    private final Map<Integer, TypedTable> followed = new ConcurrentSkipListMap<>();
    private final Map<Integer, TypedTable> wanted = new ConcurrentSkipListMap<>();
    private final Map<Integer, TypedTable> known = new ConcurrentSkipListMap<>();
    private final Map<Integer, TypedTable> inSnapshot = new HashMap<>();
    private final Map<Integer, RelationName> firstNames = new ConcurrentHashMap<>();
    private final List<Version> versions = new CopyOnWriteArrayList<>();
    /** The rows of the tables that the open transaction has changed. */
    private final Map<Integer, List<byte[]>> open = new HashMap<>();

    private byte[] lastDeleted;
    private volatile Optional<String> position = Optional.empty();
    private volatile Optional<String> flushedPosition = Optional.empty();
    private volatile int flushedVersions;
    private volatile Optional<String> abandonedPosition = Optional.empty();
    private volatile Runnable onTablesChanged = () -> {};

    final List<Alteration> alterations = new CopyOnWriteArrayList<>();
    /** The tables that were redefined in place, in order. */
    final List<TypedTable> redefinitions = new CopyOnWriteArrayList<>();

    final List<Repair> repairs = new CopyOnWriteArrayList<>();
    final Map<Integer, LockstepException> losses = new ConcurrentHashMap<>();
    final Map<Integer, LockstepException> refusals = new ConcurrentHashMap<>();
    volatile Runnable beforeChange = () -> {};
    volatile Runnable beforeFlush = () -> {};

    record Version(
            String transaction, Instant time, Map<Integer, TypedTable> tables, Map<Integer, List<byte[]>> rows) {}

    /** Columns that were reported for the first time, when the store had so many versions. */
    record Alteration(int versions, Set<String> columns, String definition) {}

    /** A table that was put on hold when the store had so many versions. */
    record Repair(int versions, int table, String cause, boolean isWhole) {}

    MemoryStore(UUID id, List<Relation> tables) {
        this.id = id;
        tables.forEach(this::want);
    }

    /** What a new process would find after this one was killed. */
    MemoryStore recovered() {
        MemoryStore recovered = new MemoryStore(id, List.of());
        recovered.followed.putAll(followed);
        recovered.wanted.putAll(wanted);
        recovered.known.putAll(known);
        recovered.firstNames.putAll(firstNames);
        recovered.versions.addAll(flushed());
        recovered.position = flushedPosition;
        recovered.abandonedPosition = abandonedPosition;
        recovered.flush();
        return recovered;
    }

    /** Asks for a snapshot of a table, which keeps its number if it has one. */
    int want(Relation table) {
        int number = known.values().stream()
                .filter(other -> other.name().equals(table.name()))
                .map(TypedTable::number)
                .findFirst()
                .orElse(known.size());
        wanted.put(number, TypedTable.of(number, table));
        known.put(number, TypedTable.of(number, table));
        onTablesChanged.run();
        return number;
    }

    /** Asks for a snapshot of a known table without some of its columns. */
    void omit(int number, String... columns) {
        wanted.put(number, new TypedTable(number, known.get(number).relation(), "", Set.of(), Set.of(columns)));
        onTablesChanged.run();
    }

    void release(int table) {
        wanted.remove(table);
        followed.remove(table);
        onTablesChanged.run();
    }

    void startOver() {
        relations().forEach(this::want);
        followed.clear();
        position = Optional.empty();
        onTablesChanged.run();
    }

    List<Repair> wholeRepairs() {
        return repairs.stream().filter(Repair::isWhole).toList();
    }

    List<Relation> relations() {
        return known.values().stream().map(TypedTable::relation).toList();
    }

    List<Version> flushed() {
        int count = flushedVersions;
        return List.copyOf(versions).subList(0, count);
    }

    /** A table's flushed rows, each cell as text or as the name of its gap. */
    List<List<String>> rows(int table) {
        return rows(versions.get(flushedVersions - 1), table);
    }

    List<List<String>> rows(Version version, int table) {
        return version.rows().get(table).stream()
                .map(row -> text(version.tables().get(table), row))
                .toList();
    }

    static List<String> text(TypedTable table, byte[] row) {
        RowReader cell = new RowReader().wrap(row);
        return table.relation().schema().types().stream()
                .map(type -> text(type, cell.next(), cell))
                .toList();
    }

    private static String text(Type type, Tag tag, RowReader cell) {
        return tag.isKnown() && tag != Tag.NULL ? TextForm.format(type, cell.value()) : "<" + tag + ">";
    }

    @Override
    public UUID storeId() {
        return id;
    }

    @Override
    public Path scratch() {
        return SCRATCH;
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

    @Override
    public List<SourceTable> followed() {
        return List.copyOf(followed.values());
    }

    List<TypedTable> tables() {
        return List.copyOf(followed.values());
    }

    @Override
    public List<SourceTable> wanted() {
        return List.copyOf(wanted.values());
    }

    @Override
    public List<SourceTable> former() {
        return known.values().stream()
                .filter(table -> !followed.containsKey(table.number()) && !wanted.containsKey(table.number()))
                .map(SourceTable.class::cast)
                .toList();
    }

    @Override
    public Optional<String> position() {
        return position;
    }

    @Override
    public void insert(int number, byte[] row) {
        change(number, (table, rows) -> {
            if (isStale(table, row)) {
                return;
            }
            if (table.relation().schema().key().isPresent() && indexOf(table, rows, row) >= 0) {
                throw ErrorCode.ROW_DUPLICATED.error("the key is there already");
            }
            rows.add(blanked(table, filled(row)));
        });
    }

    @Override
    public void update(int table, byte[] before, byte[] after) {
        delete(table, before == null ? after : before);
        insert(table, after);
    }

    @Override
    public void delete(int number, byte[] before) {
        change(number, (table, rows) -> {
            if (isStale(table, before)) {
                return;
            }
            int index = indexOf(table, rows, before);
            if (index < 0) {
                throw ErrorCode.ROW_NOT_FOUND.error("no such row");
            }
            lastDeleted = rows.remove(index);
        });
    }

    @Override
    public void truncate(int number) {
        change(number, (table, rows) -> rows.clear());
    }

    @Override
    public void truncate(int number, Set<Long> partitions) {
        change(number, (table, rows) -> rows.removeIf(row -> partitions.contains(partitionOf(table, row))));
    }

    private boolean isStale(TypedTable table, byte[] row) {
        Set<Long> stale = table.stalePartitions().orElse(Set.of());
        return inSnapshot.isEmpty() && !stale.isEmpty() && stale.contains(partitionOf(table, row));
    }

    private static long partitionOf(TypedTable table, byte[] row) {
        List<String> cells = text(table, row);
        return Long.parseLong(cells.get(cells.size() - 1));
    }

    @Override
    public void discard() {
        open.clear();
        inSnapshot.clear();
    }

    @Override
    public void beginSnapshot(List<? extends SourceTable> tables) {
        assertThat(open).as("the open transaction").isEmpty();
        for (TypedTable table : TypedTable.all(tables)) {
            inSnapshot.put(table.number(), table);
            open.put(
                    table.number(),
                    new ArrayList<>(
                            table.stalePartitions().isPresent()
                                    ? latest().rows().get(table.number())
                                    : List.of()));
        }
    }

    @Override
    public void commitSnapshot(Instant time, String newPosition) {
        Set<Integer> copied = Set.copyOf(inSnapshot.keySet());
        inSnapshot.values().forEach(table -> follow(asStored(table)));
        abandonedPosition = Optional.empty();
        addVersion(null, time);
        position = Optional.of(newPosition);
        flushedVersions = versions.size();
        flushedPosition = position;
        wanted.keySet().removeAll(copied);
    }

    @Override
    public void commit(String transaction, Instant time, String newPosition) {
        assertThat(inSnapshot).as("the open snapshot").isEmpty();
        if (!open.isEmpty()) {
            addVersion(transaction, time);
        }
        position = Optional.of(newPosition);
    }

    @Override
    public void columnsChanged(SourceTable reported, Set<String> columns, String definition) {
        int number = reported.number();
        Map<Integer, TypedTable> tables = inSnapshot.containsKey(number) ? inSnapshot : followed;
        TypedTable table = tables.get(number);
        Set<String> altered = new HashSet<>(table.altered());
        if (altered.addAll(columns)) {
            tables.put(number, table.withAltered(altered));
            alterations.add(new Alteration(versions.size(), Set.copyOf(columns), definition));
        }
    }

    @Override
    public void awaitColumns(TypedTable table, Set<String> columns, String cause) {
        columnsChanged(table, columns, cause);
    }

    @Override
    public void lost(SourceTable reported, LockstepException cause) {
        int table = reported.number();
        assertThat(open).as("the open transaction").isEmpty();
        followed.remove(table);
        wanted.computeIfPresent(table, (unused, copy) -> copy.stalePartitions().isPresent() ? null : copy);
        losses.put(table, cause);
    }

    @Override
    public void needsRepair(SourceTable table, String cause) {
        int number = table.number();
        assertThat(open).as("the open transaction").isEmpty();
        flush();
        wanted.computeIfPresent(number, (unused, copy) -> copy.withStalePartitions(Optional.empty()));
        wanted.putIfAbsent(number, followed.get(number));
        followed.remove(number);
        repairs.add(new Repair(versions.size(), number, cause, true));
    }

    @Override
    public void startOver(String cause) {
        List.copyOf(followed.values()).forEach(table -> needsRepair(table, cause));
        abandonedPosition = abandonedPosition.or(() -> position);
        position = Optional.empty();
        flush();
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

    /** Converts the last version's rows through their text, and makes no version. */
    @Override
    public void redefine(TypedTable next) {
        assertThat(open).as("the open transaction").isEmpty();
        int number = next.number();
        TypedTable old = followed.get(number);
        Version last = latest();
        Map<Integer, TypedTable> tables = new HashMap<>(last.tables());
        Map<Integer, List<byte[]>> rows = new HashMap<>(last.rows());
        tables.put(number, asStored(next));
        rows.put(
                number,
                rows.get(number).stream().map(row -> converted(old, next, row)).toList());
        versions.set(versions.size() - 1, new Version(last.transaction(), last.time(), tables, rows));
        follow(asStored(next).withStalePartitions(old.stalePartitions()));
        redefinitions.add(next);
        flush();
    }

    private static byte[] converted(TypedTable old, TypedTable next, byte[] row) {
        Redefinition how = next.redefinition().orElseThrow();
        Schema before = old.relation().schema();
        RowWriter converted = new RowWriter();
        RowReader cell = new RowReader();
        for (Column column : next.relation().schema().columns()) {
            if (next.omitted().contains(column.name())) {
                converted.putMissing();
                continue;
            }
            int index = before.names().indexOf(how.formerNames().get(column.name()));
            Tag tag = cell.wrap(row).seek(index);
            if (tag.isKnown() && tag != Tag.NULL && column.type().kind() != Kind.OTHER) {
                String text = TextForm.format(before.types().get(index), cell.value());
                Map<String, String> labels = how.renamedLabels().getOrDefault(column.name(), Map.of());
                converted.putValue(column.type().fit(TextForm.parse(column.type(), labels.getOrDefault(text, text))));
            } else {
                converted.putCell(cell);
            }
        }
        return converted.finish();
    }

    private static TypedTable asStored(TypedTable table) {
        return new TypedTable(table.number(), table.relation(), table.origin(), table.altered(), table.omitted());
    }

    @Override
    public Set<RelationName> namesInUse(SourceTable table) {
        return Set.of(
                firstNames.getOrDefault(table.number(), TypedTable.of(table).name()));
    }

    private void follow(TypedTable table) {
        firstNames.putIfAbsent(table.number(), known.get(table.number()).name());
        if (table.stalePartitions().isPresent()) {
            wanted.put(table.number(), table);
        }
        followed.put(table.number(), table);
        known.put(table.number(), TypedTable.of(table.number(), table.relation()));
    }

    @Override
    public void removeRows(TypedTable table, Predicate<byte[]> isDropped, String cause) {
        throw new UnsupportedOperationException("PostgreSQL's rows name their partitions");
    }

    @Override
    public void repairPartitions(TypedTable table, Set<Long> partitions, boolean mayHaveRows, String cause) {
        assertThat(open).as("the open transaction").isEmpty();
        Set<Long> stale = new HashSet<>(partitions);
        followed.get(table.number()).stalePartitions().ifPresent(stale::addAll);
        repairs.add(new Repair(versions.size(), table.number(), cause, false));
        if (mayHaveRows) {
            truncate(table.number(), partitions);
        }
        follow(table.withStalePartitions(Optional.of(stale)));
        addVersion(null, latest().time());
        flush();
    }

    @Override
    public void cannotSnapshot(SourceTable reported, LockstepException cause) {
        int table = reported.number();
        wanted.remove(table);
        refusals.put(table, cause);
    }

    @Override
    public void flush() {
        beforeFlush.run();
        flushedVersions = versions.size();
        flushedPosition = position;
    }

    private void addVersion(String transaction, Instant time) {
        Map<Integer, TypedTable> tables = new HashMap<>(latest().tables());
        Map<Integer, List<byte[]>> rows = new HashMap<>(latest().rows());
        tables.putAll(followed);
        rows.putAll(open);
        versions.add(new Version(transaction, time, tables, rows));
        discard();
    }

    private Version latest() {
        return versions.isEmpty()
                ? new Version(null, Instant.EPOCH, Map.of(), Map.of())
                : versions.get(versions.size() - 1);
    }

    private void change(int number, BiConsumer<TypedTable, List<byte[]>> change) {
        beforeChange.run();
        TypedTable table = inSnapshot.getOrDefault(number, followed.get(number));
        if (table != null) {
            change.accept(
                    table,
                    open.computeIfAbsent(
                            number, key -> new ArrayList<>(latest().rows().get(number))));
        }
    }

    private byte[] filled(byte[] row) {
        RowWriter filled = new RowWriter();
        RowReader cell = new RowReader().wrap(row);
        for (int column = 0; cell.hasNext(); column++) {
            if (cell.next() == Tag.UNCHANGED) {
                RowReader old = new RowReader().wrap(lastDeleted);
                old.seek(column);
                filled.putCell(old);
            } else {
                filled.putCell(cell);
            }
        }
        return filled.finish();
    }

    private static byte[] blanked(TypedTable table, byte[] row) {
        if (table.altered().isEmpty()) {
            return row;
        }
        Schema schema = table.relation().schema();
        RowWriter blanked = new RowWriter();
        RowReader cell = new RowReader().wrap(row);
        for (int column = 0; cell.hasNext(); column++) {
            cell.next();
            if (table.altered().contains(schema.names().get(column))
                    && !schema.key().orElse(List.of()).contains(column)) {
                blanked.putMissing();
            } else {
                blanked.putCell(cell);
            }
        }
        return blanked.finish();
    }

    private static int indexOf(TypedTable table, List<byte[]> rows, byte[] sought) {
        Schema schema = table.relation().schema();
        UnaryOperator<byte[]> identity =
                schema.key().isPresent() ? new RowKeys(schema)::of : row -> blanked(table, row);
        byte[] soughtIdentity = identity.apply(sought);
        return IntStream.range(0, rows.size())
                .filter(i -> Arrays.equals(soughtIdentity, identity.apply(rows.get(i))))
                .findFirst()
                .orElse(-1);
    }

    @Override
    public void originChanged(SourceTable table, String origin) {
        flush();
        Optional.ofNullable(followed.get(table.number())).ifPresent(old -> follow(old.withOrigin(origin)));
        wanted.computeIfPresent(
                table.number(), (unused, copy) -> copy.origin().isEmpty() ? copy : copy.withOrigin(origin));
    }

    @Override
    public SourceMonitor monitor() {
        return monitor;
    }
}
