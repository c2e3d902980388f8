package dev.lockstep.debezium.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** The contract of {@link Ingest} in memory. It keeps every version, and can lose what was not flushed. */
final class MemoryStore implements Ingest {
    private final UUID id;
    private final List<Relation> tables;
    private final List<Version> versions = new CopyOnWriteArrayList<>();
    private List<List<byte[]>> open;
    private byte[] lastDeleted;
    private boolean changed;
    private volatile Optional<String> position = Optional.empty();
    private volatile Optional<String> flushedPosition = Optional.empty();
    private volatile int flushedVersions;

    volatile Runnable beforeChange = () -> {};
    volatile Runnable beforeFlush = () -> {};

    record Version(String transaction, Instant time, List<List<byte[]>> rows) {}

    MemoryStore(UUID id, List<Relation> tables) {
        this.id = id;
        this.tables = tables;
        discard();
    }

    /** What a new process would find after this one was killed. */
    MemoryStore recovered() {
        MemoryStore recovered = new MemoryStore(id, tables);
        recovered.versions.addAll(flushed());
        recovered.position = flushedPosition;
        recovered.discard();
        recovered.flush();
        return recovered;
    }

    List<Version> flushed() {
        return List.copyOf(versions).subList(0, flushedVersions);
    }

    /** A table's flushed rows, each cell as text or as the name of its gap. */
    List<List<String>> rows(int table) {
        return rows(flushed().get(flushedVersions - 1), table);
    }

    List<List<String>> rows(Version version, int table) {
        List<Type> types = tables.get(table).schema().types();
        return version.rows().get(table).stream()
                .map(row -> {
                    RowReader cell = new RowReader().wrap(row);
                    return types.stream()
                            .map(type -> text(type, cell.next(), cell))
                            .toList();
                })
                .toList();
    }

    private static String text(Type type, Tag tag, RowReader cell) {
        return tag.isKnown() && tag != Tag.NULL ? TextForm.format(type.kind(), cell.value()) : "<" + tag + ">";
    }

    @Override
    public UUID storeId() {
        return id;
    }

    @Override
    public List<Relation> tables() {
        return tables;
    }

    @Override
    public Optional<String> position() {
        return position;
    }

    @Override
    public void insert(int table, byte[] row) {
        List<byte[]> rows = change(table);
        if (tables.get(table).schema().key().isPresent() && indexOf(table, row) >= 0) {
            throw ErrorCode.ROW_DUPLICATED.error("the key is there already");
        }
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
        rows.add(filled.finish());
    }

    @Override
    public void update(int table, byte[] before, byte[] after) {
        delete(table, before == null ? after : before);
        insert(table, after);
    }

    @Override
    public void delete(int table, byte[] before) {
        int index = indexOf(table, before);
        if (index < 0) {
            throw ErrorCode.ROW_NOT_FOUND.error("no such row");
        }
        lastDeleted = change(table).remove(index);
    }

    @Override
    public void truncate(int table) {
        change(table).clear();
    }

    @Override
    public void discard() {
        changed = false;
        open = versions.isEmpty()
                ? tables.stream().<List<byte[]>>map(table -> new ArrayList<>()).toList()
                : versions.get(versions.size() - 1).rows().stream()
                        .<List<byte[]>>map(ArrayList::new)
                        .toList();
    }

    @Override
    public void commitSnapshot(Instant time, String newPosition) {
        assertThat(versions).isEmpty();
        changed = true;
        commit(null, time, newPosition);
    }

    @Override
    public void commit(String transaction, Instant time, String newPosition) {
        if (changed) {
            versions.add(new Version(transaction, time, open));
        }
        position = Optional.of(newPosition);
        discard();
    }

    @Override
    public void flush() {
        beforeFlush.run();
        flushedVersions = versions.size();
        flushedPosition = position;
    }

    private List<byte[]> change(int table) {
        beforeChange.run();
        changed = true;
        return open.get(table);
    }

    private int indexOf(int table, byte[] wanted) {
        Schema schema = tables.get(table).schema();
        RowKeys keys = new RowKeys(schema);
        byte[] identity = schema.key().isPresent() ? keys.of(wanted) : wanted;
        List<byte[]> rows = open.get(table);
        return IntStream.range(0, rows.size())
                .filter(i -> Arrays.equals(identity, schema.key().isPresent() ? keys.of(rows.get(i)) : rows.get(i)))
                .findFirst()
                .orElse(-1);
    }
}
