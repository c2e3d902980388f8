package dev.lockstep.core.internal.view;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.operators.internal.ChunkLoader;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The result of a backfill so far. State: each row's weight, under its key and then its bytes, which is their order. */
final class BackfillResult implements ChunkLoader.Target {
    private static final byte[] ALL = {};

    private final boolean keyed;
    private final UnaryOperator<byte[]> keys;
    private final FlowTransaction transaction;
    private final NodeState weights;
    private long growth;

    /** @param keys gives bytes that sort as a row does, of which none are a prefix of others */
    BackfillResult(Schema schema, UnaryOperator<byte[]> keys, FlowTransaction transaction) {
        this.keyed = schema.key().isPresent();
        this.keys = keys;
        this.transaction = transaction;
        this.weights = transaction.state(0);
    }

    @Override
    public void add(byte[] row, long weight) {
        byte[] key = keys.apply(row);
        byte[] address = new ByteSink().putRaw(key).putRaw(row).take();
        long net = Math.addExact(weights.loadOrCreate(ALL, address, ByteSource::getSigned, () -> 0L), weight);
        if (net == 0) {
            weights.remove(ALL, address);
        } else {
            weights.set(
                    ALL,
                    address,
                    new ByteSink().putSigned(net).putUnsigned(key.length).take());
        }
        growth = Math.addExact(growth, weight);
    }

    @Override
    public void discard() {
        transaction.discard();
        growth = 0;
    }

    /** Gives the number of rows gained since the last commit. */
    long commit() {
        transaction.commit();
        long rows = growth;
        growth = 0;
        return rows;
    }

    /** Gives each row whose weight is not zero, which may be negative. */
    void forEach(ObjLongConsumer<byte[]> target) {
        weights.scan(ALL).forEachRemaining(entry -> {
            ByteSource value = new ByteSource(entry.value());
            long weight = value.getSigned();
            target.accept(Arrays.copyOfRange(entry.key(), value.getCount(), entry.key().length), weight);
        });
    }

    Changes inOrder() {
        Iterator<Entry> entries = weights.scan(ALL);
        return new Changes() {
            private byte @Nullable [] lastKey;

            @Override
            public @Nullable Change next() {
                if (!entries.hasNext()) {
                    return null;
                }
                Entry entry = entries.next();
                ByteSource value = new ByteSource(entry.value());
                long weight = value.getSigned();
                byte[] key = Arrays.copyOf(entry.key(), value.getCount());
                if (weight < 0 || (keyed && (weight > 1 || Arrays.equals(key, lastKey)))) {
                    throw ErrorCode.INTERNAL.error("two rows of a view have the same key, or one has no copies");
                }
                lastKey = key;
                return Change.of(Arrays.copyOfRange(entry.key(), key.length, entry.key().length), weight);
            }
        };
    }
}
