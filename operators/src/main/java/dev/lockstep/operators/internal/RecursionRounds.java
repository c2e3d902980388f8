package dev.lockstep.operators.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.operators.internal.state.Counts;
import dev.lockstep.transaction.internal.NodeState;
import dev.lockstep.transaction.internal.kv.Entry;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides, lowest round first, which of a recursion's derived rows count. Under UNION ALL they all do. Under UNION a
 * row counts once, in the first round that derives it.
 *
 * <p>State, for UNION: how often each round derives each row, and the round in which it counts. The queue of rows to
 * revisit is empty between versions.
 */
final class RecursionRounds {
    private static final byte[] AGENDA = {};

    /** The suffix under which a row's standing derivation is noted. It sorts before the derivations. */
    private static final byte[] STANDING = {};

    private static final byte[] DERIVATIONS = {0};

    /** Takes copies of a row that come to count in a round, or cease to. */
    @FunctionalInterface
    interface Target {
        void publish(long round, byte[] row, long weight);
    }

    private final boolean distinct;
    private final NodeState derivations;
    private final NodeState agenda;

    /** Nothing on the agenda comes before this. It is null while the agenda is empty. */
    private byte @Nullable [] lowest;

    RecursionRounds(boolean distinct, NodeState derivations, NodeState agenda) {
        this.distinct = distinct;
        this.derivations = derivations;
        this.agenda = agenda;
    }

    /** @param key the same for rows that SQL calls equal */
    void derive(long round, byte[] key, byte[] row, long weight) {
        if (distinct) {
            Counts.add(derivations, key, address(round, row), weight);
            schedule(round, key);
        } else {
            Counts.add(agenda, AGENDA, noted(address(round, row)), weight);
        }
    }

    private void schedule(long round, byte[] key) {
        agenda.set(AGENDA, noted(address(round, key)), AGENDA);
    }

    private byte[] noted(byte[] address) {
        if (lowest == null || Arrays.compareUnsigned(address, lowest) < 0) {
            lowest = address;
        }
        return address;
    }

    boolean hasWork() {
        return lowest != null;
    }

    /** Settles rows of the lowest round, whose results must go through the step before the next call. */
    void settleSome(Target target, BooleanSupplier isEnough) {
        Iterator<Entry> entries = agenda.range(AGENDA, requireNonNull(lowest), null);
        long round = roundOf(lowest);
        lowest = null;
        while (entries.hasNext()) {
            Entry entry = entries.next();
            if (roundOf(entry.key()) != round || isEnough.getAsBoolean()) {
                noted(entry.key());
                return;
            }
            agenda.remove(AGENDA, entry.key());
            if (distinct) {
                settle(round, restOf(entry.key()), target);
            } else {
                target.publish(round, restOf(entry.key()), Counts.of(entry));
            }
        }
    }

    private void settle(long round, byte[] key, Target target) {
        byte[] standing = derivations.get(key, STANDING);
        Iterator<Entry> all = derivations.range(key, DERIVATIONS, null);
        byte[] first = all.hasNext() ? all.next().key() : null;
        if (Arrays.equals(standing, first)) {
            return;
        } else if (standing != null) {
            target.publish(roundOf(standing), restOf(standing), -1);
            derivations.remove(key, STANDING);
        }
        if (first != null && roundOf(first) <= round) {
            target.publish(roundOf(first), restOf(first), 1);
            derivations.set(key, STANDING, first);
        } else if (first != null) {
            // That derivation may depend on the row that has just gone. If so, it is taken back when its own round is
            // settled.
            schedule(roundOf(first), key);
        }
    }

    private static byte[] address(long round, byte[] rest) {
        return new ByteSink().putInt((int) round).putRaw(rest).take();
    }

    private static long roundOf(byte[] address) {
        return ByteBuffer.wrap(address).getInt();
    }

    private static byte[] restOf(byte[] address) {
        return Arrays.copyOfRange(address, Integer.BYTES, address.length);
    }
}
