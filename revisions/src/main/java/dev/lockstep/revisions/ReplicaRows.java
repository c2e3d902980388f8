package dev.lockstep.revisions;

import dev.lockstep.format.Manifest;
import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delivery.EncodedRow;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.delivery.ViewManifest;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.row.RowKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A replica's rows by key, with a result digest of its own keeping. */
final class ReplicaRows {
    private record Copies(EncodedRow row, long count) {}

    private final SchemaColumns columns;
    private final RowKeys keys;
    private final NavigableMap<byte[], Copies> byKey = new TreeMap<>(Arrays::compareUnsigned);
    private Totals totals = Totals.NONE;
    private ViewManifest manifest;

    ReplicaRows(VerifiedRevision revision) {
        this(revision.columns(), revision.manifest(), read(revision.buffer()));
    }

    private ReplicaRows(SchemaColumns columns, ViewManifest manifest, List<Change> insertions) {
        this.columns = columns;
        this.keys = new RowKeys(columns.schema());
        this.manifest = manifest;
        apply(manifest, insertions);
    }

    Manifest manifest() {
        return manifest;
    }

    /** Gives the rows after a delta: these, or new ones if it changes the columns. */
    ReplicaRows after(VerifiedDelta delta) {
        List<Change> changes = read(delta.buffer());
        if (delta.columnChange().isEmpty()) {
            apply(delta.manifest(), changes);
            return this;
        }
        return new ReplicaRows(
                delta.columns(), delta.manifest(), carried(delta.columnChange().get(), changes, delta.manifest()));
    }

    /** All rows after the delta of a change of columns, as insertions. */
    private List<Change> carried(ColumnChange columnChange, List<Change> changes, ViewManifest next) {
        Map<byte[], Long> removed = new TreeMap<>(Arrays::compareUnsigned);
        List<Change> rows = new ArrayList<>();
        for (Change change : changes) {
            if (!fits(change)) {
                throw misfit(next);
            }
            if (change.before() != null) {
                removed.merge(change.before(), change.copies(), Long::sum);
            }
            if (change.after() != null) {
                rows.add(Change.of(change.after(), change.copies()));
            }
        }
        for (Copies held : byKey.values()) {
            long kept = held.count() - removed.getOrDefault(held.row().cells(), 0L);
            if (kept > 0) {
                byte[] row = columnChange.carry(held.row().cells());
                if (row == null) {
                    throw misfit(next);
                }
                rows.add(Change.of(row, kept));
            }
        }
        return rows;
    }

    private static List<Change> read(ChangeBuffer buffer) {
        return Stream.generate(buffer.read()::next).takeWhile(Objects::nonNull).toList();
    }

    /** Nothing changes unless the changes fit the rows and lead to the manifest's digest. */
    private void apply(ViewManifest next, List<Change> changes) {
        DeltaDigester digester = new DeltaDigester();
        changes.forEach(digester::add);
        Totals after = digester.applyTo(totals, next.revision());
        if (after.rows() != next.rows()
                || !after.digest().equals(next.stored().totals().digest())
                || !changes.stream().allMatch(this::fits)) {
            throw misfit(next);
        }
        for (Change change : changes) {
            add(change.before(), -change.copies());
            add(change.after(), change.copies());
        }
        totals = after;
        manifest = next;
    }

    private static LockstepException misfit(ViewManifest next) {
        return ErrorCode.STORE_DAMAGED
                .error("a delta does not fit the replica's rows")
                .with(Fact.VIEW, next.view())
                .with(Fact.REVISION, next.revision());
    }

    private boolean fits(Change change) {
        Copies held = change.before() == null ? null : byKey.get(address(change.before()));
        return change.before() == null
                || (held != null
                        && held.count() >= change.copies()
                        && Arrays.equals(held.row().cells(), change.before()));
    }

    private void add(byte @Nullable [] row, long weight) {
        if (row != null) {
            byKey.merge(
                    address(row),
                    new Copies(new EncodedRow(columns, row), weight),
                    (held, more) -> held.count() + weight == 0 ? null : new Copies(held.row(), held.count() + weight));
        }
    }

    /** Without a key, rows that are equal in value but not in form are told apart by their bytes. */
    private byte[] address(byte[] row) {
        return columns.schema().key().isPresent()
                ? keys.of(row)
                : new ByteSink().putRaw(keys.of(row)).putRaw(row).take();
    }

    Optional<Row> get(List<? extends @Nullable Object> key) {
        return Optional.ofNullable(byKey.get(columns.keyOf(key))).map(Copies::row);
    }

    List<Row> all() {
        List<Row> rows = new ArrayList<>();
        byKey.values()
                .forEach(copies -> rows.addAll(Collections.nCopies(Math.toIntExact(copies.count()), copies.row())));
        return rows;
    }
}
