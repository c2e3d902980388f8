package dev.lockstep.postgres.sink.internal;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.type.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The net effect of several deltas of a view, so that a row that changes often is written once. */
final class NetChanges {
    /** About the memory that changes may take before they are written. */
    static final long MAX_BYTES = 4 << 20;

    private static final int ROW_OVERHEAD_BYTES = 128;

    /** A key is in at most one of the lists. */
    record Batch(List<Change> removals, List<Change> updates, List<Change> insertions) {
        /** Of changes that are paired already. */
        static Batch of(List<Change> changes) {
            return new Batch(
                    changes.stream().filter(change -> change.after() == null).toList(),
                    changes.stream()
                            .filter(change -> change.before() != null && change.after() != null)
                            .toList(),
                    changes.stream().filter(change -> change.before() == null).toList());
        }
    }

    private final Schema schema;
    private final Map<ByteKey, Long> weights = new LinkedHashMap<>();

    NetChanges(Schema schema) {
        this.schema = schema;
    }

    /** Gives about the most memory that it now takes for the change. */
    long add(Change change) {
        weigh(change.before(), -change.copies());
        weigh(change.after(), change.copies());
        return bytesOf(change);
    }

    static long bytesOf(Change change) {
        return change.bytes() + 2L * ROW_OVERHEAD_BYTES;
    }

    private void weigh(byte @Nullable [] row, long weight) {
        if (row != null) {
            weights.merge(new ByteKey(row), weight, (held, added) -> held + added == 0 ? null : held + added);
        }
    }

    /** Gives all that it holds, and starts anew. */
    Batch take() {
        RowKeys keys = new RowKeys(schema);
        // Without a key, a row stands for itself, so that nothing is paired.
        Function<ByteKey, ByteKey> keyOf = row -> schema.key().isPresent() ? new ByteKey(keys.of(row.bytes())) : row;
        Map<ByteKey, Change> removals = new LinkedHashMap<>();
        weights.forEach((row, weight) -> {
            if (weight < 0) {
                removals.put(keyOf.apply(row), Change.of(row.bytes(), weight));
            }
        });
        List<Change> updates = new ArrayList<>();
        List<Change> insertions = new ArrayList<>();
        weights.forEach((row, weight) -> {
            if (weight > 0) {
                Change removal = removals.remove(keyOf.apply(row));
                if (removal == null) {
                    insertions.add(Change.of(row.bytes(), weight));
                } else {
                    updates.add(new Change(removal.before(), row.bytes(), 1));
                }
            }
        });
        weights.clear();
        return new Batch(List.copyOf(removals.values()), updates, insertions);
    }
}
