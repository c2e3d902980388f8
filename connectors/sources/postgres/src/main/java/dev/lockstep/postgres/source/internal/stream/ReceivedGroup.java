package dev.lockstep.postgres.source.internal.stream;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * Some consecutive messages, which share one look at the catalog. The group's transactions are
 * those that begin in it. All of them have committed, although the rest of the last one may come with later groups, so
 * a transaction of any size passes through in bounded memory.
 */
public final class ReceivedGroup {
    /** A full group still fits the processor's cache, and seldom outlives a collection. */
    private static final int FULL_BYTES = 256 << 10;

    private static final int OVERHEAD_PER_MESSAGE = 24;

    private final List<byte[]> messages = new ArrayList<>();
    private int[] xids = new int[4];
    private int count;
    private long lagMicros;
    private long bytes;

    void add(byte[] message) {
        MessageReader in = MessageReader.afterEnvelope(message);
        if (in.getChar() == MessageReader.BEGIN) {
            BeginMessage begin = BeginMessage.read(in);
            xids = count == xids.length ? Arrays.copyOf(xids, 2 * count) : xids;
            xids[count++] = begin.xid();
            lagMicros = ReplicationStream.sendMicros(message) - begin.commitMicros();
        }
        messages.add(message);
        bytes += OVERHEAD_PER_MESSAGE + message.length;
    }

    public boolean isEmpty() {
        return bytes == 0;
    }

    /** Whether more is likely to be waiting. */
    public boolean isFull() {
        return bytes >= FULL_BYTES;
    }

    /** How long after its commit the server began to send the last transaction. */
    Duration lag() {
        return Duration.of(lagMicros, ChronoUnit.MICROS);
    }

    /** Hands over the messages in order, and before each BEGIN the xid of its transaction. */
    public void forEach(IntConsumer beforeTransaction, Consumer<byte[]> action) {
        int begun = 0;
        for (byte[] message : messages) {
            if (message[MessageReader.ENVELOPE_BYTES] == MessageReader.BEGIN) {
                beforeTransaction.accept(xids[begun++]);
            }
            action.accept(message);
        }
    }

    /** The low 32 bits of each transaction's xid, in the order of their commits. */
    public int[] xids() {
        return Arrays.copyOf(xids, count);
    }
}
