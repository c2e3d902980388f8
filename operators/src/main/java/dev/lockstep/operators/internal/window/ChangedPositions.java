package dev.lockstep.operators.internal.window;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The places at which rows have come or gone in one version, in order. All are added before the first is taken. */
public final class ChangedPositions {
    private static final byte[] ALL = {};

    private final NodeState state;
    private final List<Type> types;
    private @Nullable Iterator<Entry> rest;
    private @Nullable WindowRow first;
    private boolean isEmpty = true;

    public ChangedPositions(NodeState state, WindowRows rows) {
        this.state = state;
        this.types = rows.types;
    }

    public void add(WindowRow row) {
        state.set(
                ALL,
                address(row),
                ByteSink.prefixed(row.partition.length, row.bare().value()));
        isEmpty = false;
    }

    public boolean isEmpty() {
        return isEmpty;
    }

    WindowRow first() {
        if (first == null) {
            rest = rest == null ? state.scan(ALL) : rest;
            Entry entry = rest.next();
            ByteSource in = new ByteSource(entry.value());
            byte[] partition = Arrays.copyOf(entry.key(), in.getCount());
            first = WindowRow.read(
                    types, partition, Arrays.copyOfRange(entry.key(), partition.length, entry.key().length), in);
        }
        return first;
    }

    WindowRow take() {
        WindowRow taken = first();
        state.remove(ALL, address(taken));
        first = null;
        isEmpty = !requireNonNull(rest).hasNext();
        rest = isEmpty ? null : rest;
        return taken;
    }

    private static byte[] address(WindowRow row) {
        return new ByteSink().putRaw(row.partition).putRaw(row.suffix).take();
    }
}
