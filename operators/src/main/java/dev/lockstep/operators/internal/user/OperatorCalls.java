package dev.lockstep.operators.internal.user;

import dev.lockstep.format.Row;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.plan.internal.function.RegisteredFunction;
import dev.lockstep.plan.internal.function.UserValues;
import dev.lockstep.spi.function.FlowTransaction;
import dev.lockstep.spi.function.LookupTable;
import dev.lockstep.spi.function.StateRows;
import dev.lockstep.spi.function.StateTable;
import dev.lockstep.spi.function.StatefulOperator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls a user's operator, and is the transaction that the call is given. */
final class OperatorCalls implements FlowTransaction {
    /** A call that uses the store this often may be recursing, so the stack is checked at each multiple. */
    private static final int ACCESSES_PER_STACK_CHECK = 16;

    private static final int SPARE_FRAMES = 1024;

    private final RegisteredFunction function;
    private final List<LookedUpTable> tables;
    private final Map<String, StoredStateRows> stateTables = new HashMap<>();

    /** Null between calls. */
    private @Nullable PartitionState partition;

    private long version;
    private int accesses;

    /** A fault of the store beneath a call, which is not the user's error even if the user's code catches it. */
    private @Nullable Throwable storeFault;

    OperatorCalls(RegisteredFunction function, List<LookedUpTable> tables) {
        this.function = function;
        this.tables = tables;
    }

    /** Gives the operator one change, and returns the error that it raised, if any. */
    @Nullable
    LockstepException apply(PartitionState target, byte[] row, long weight, long eventVersion) {
        StatefulOperator operator = (StatefulOperator) function.code();
        LockstepException error = null;
        partition = target;
        version = eventVersion;
        accesses = 0;
        try {
            function.guarded(() -> {
                operator.apply(function.arguments(row), weight, this);
                return true;
            });
        } catch (LockstepException e) {
            error = e;
        } finally {
            partition = null;
        }
        if (storeFault instanceof RuntimeException fault) {
            throw fault;
        } else if (storeFault != null) {
            // The partition may be half changed, so no later change may take this error back.
            throw function.broke("failed: " + storeFault);
        }
        return error;
    }

    @Override
    public Optional<Row> sourceRow(LookupTable table, @Nullable Object... key) {
        int index = function.declaration().lookups().indexOf(table);
        if (index < 0) {
            throw new IllegalArgumentException(
                    table.name() + " " + table.columns() + " is not among the operator's lookups");
        }
        LookedUpTable source = tables.get(index);
        return source.keyOf(key)
                .flatMap(sourceKey -> inStore(state -> {
                    state.noteLookup(index, sourceKey);
                    return source.row(sourceKey, version);
                }));
    }

    @Override
    public StateRows state(StateTable table) {
        StoredStateRows rows = stateTables.computeIfAbsent(table.name(), unused -> new StoredStateRows(table, this));
        if (!rows.table().equals(table)) {
            throw new IllegalArgumentException("two state tables are named " + table.name());
        }
        return rows;
    }

    @Override
    public void emit(long weight, @Nullable Object... values) {
        byte[] row = UserValues.encode(function.declaration().results(), values);
        if (weight != 0) {
            writeToStore(state -> state.addOutput(row, weight));
        }
    }

    <T> T inStore(Function<PartitionState, T> access) {
        if (partition == null) {
            throw new IllegalStateException("a transaction is valid only during the call that was given it");
        }
        if (++accesses % ACCESSES_PER_STACK_CHECK == 0) {
            requireSpareStack();
        }
        try {
            return access.apply(partition);
        } catch (RuntimeException | StackOverflowError e) {
            storeFault = e;
            throw e;
        }
    }

    /** Makes a runaway recursion overflow here, and not halfway through a change to the store's own structures. */
    private static void requireSpareStack() {
        try {
            descend(SPARE_FRAMES);
        } catch (StackOverflowError e) {
            // That one's trace is cut off before it reaches the user's frames.
            throw new StackOverflowError();
        }
    }

    private static void descend(int frames) {
        if (frames > 0) {
            descend(frames - 1);
        }
    }

    void writeToStore(Consumer<PartitionState> write) {
        inStore(state -> {
            write.accept(state);
            return true;
        });
    }
}
