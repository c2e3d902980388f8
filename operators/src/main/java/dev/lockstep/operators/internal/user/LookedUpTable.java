package dev.lockstep.operators.internal.user;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delivery.EncodedRow;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.function.UserValues;
import dev.lockstep.spi.function.LookupTable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source table that a user's operator looks up: its rows by key, and the keys of the rows that change in a span. */
public final class LookedUpTable {
    /** Reads a row as it was at a version of the span. */
    @FunctionalInterface
    public interface Reader {
        byte @Nullable [] row(Relation table, byte[] key, long version);
    }

    private final Relation relation;
    private final Reader reader;
    private final VersionedChanges changes;
    private final RowKeys keys;
    private final SchemaColumns allColumns;
    private final SchemaColumns shownColumns;
    private final List<Integer> shown;
    private final RowReader cells = new RowReader();
    private final RowWriter picked = new RowWriter();

    private @Nullable Change next;
    private boolean hasStarted;

    public LookedUpTable(Relation relation, LookupTable declared, Reader reader, VersionedChanges changes) {
        Schema schema = relation.schema();
        this.relation = relation;
        this.reader = reader;
        this.changes = changes;
        this.keys = new RowKeys(schema);
        this.allColumns = new SchemaColumns(schema);
        this.shown = Lists.map(declared.columns(), schema.names()::indexOf);
        this.shownColumns = UserValues.rowsOf(Lists.pick(schema.columns(), shown));
    }

    /** Empty for a value that the key's column cannot hold, which no row has, as a join would find too. */
    Optional<byte[]> keyOf(@Nullable Object @Nullable [] values) {
        List<@Nullable Object> given = UserValues.listOf(values);
        try {
            return Optional.of(allColumns.keyOf(given));
        } catch (LockstepException e) {
            if (e.code() == ErrorCode.VALUE_OUT_OF_RANGE
                    || (e.code() == ErrorCode.VALUE_INVALID && hasUnknownLabel(given))) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** An operator gets and gives an enum's values as text, so it may well ask for a text that is no label. */
    private boolean hasUnknownLabel(List<@Nullable Object> key) {
        Schema schema = relation.schema();
        List<Type> types = Lists.pick(schema.types(), schema.key().orElseThrow());
        return IntStream.range(0, types.size())
                .anyMatch(i -> types.get(i).kind() == Kind.ENUM
                        && key.get(i) instanceof String label
                        && !types.get(i).labels().contains(label));
    }

    Optional<Row> row(byte[] key, long version) {
        return Optional.ofNullable(reader.row(relation, key, version))
                .map(row -> new EncodedRow(shownColumns, pick(row)));
    }

    private byte[] pick(byte[] row) {
        for (int column : shown) {
            cells.wrap(row).seek(column);
            picked.putCell(cells);
        }
        return picked.finish();
    }

    /** The version of the next change, or {@link Long#MAX_VALUE} after the last. */
    long nextVersion() {
        if (!hasStarted) {
            hasStarted = true;
            next = changes.next();
        }
        return next == null ? Long.MAX_VALUE : changes.version();
    }

    /** Takes the changes of a version, and gives the keys for which a lookup now has another answer. */
    void takeChangedKeys(long version, Consumer<byte[]> target) {
        for (; nextVersion() == version; next = changes.next()) {
            byte[] before = requireNonNull(next).before();
            byte[] after = next.after();
            boolean looksTheSame = before != null
                    && after != null
                    && Arrays.equals(keys.of(before), keys.of(after))
                    && Arrays.equals(pick(before), pick(after));
            if (!looksTheSame) {
                Stream.of(before, after).filter(Objects::nonNull).map(keys::of).forEach(target);
            }
        }
    }
}
