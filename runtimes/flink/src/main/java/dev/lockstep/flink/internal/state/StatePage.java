package dev.lockstep.flink.internal.state;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.transaction.internal.kv.KeyRange;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A node of a partition's tree. An inner one maps the least suffix of each child to its number, and the first is always empty. */
final class StatePage {
    static final byte[] LEAST = {};
    private static final int FULL_BYTES = 2048;
    private static final int FEWEST_TO_SPLIT = 4;

    private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
    private boolean isLeaf = true;
    private long lastNumber;
    private int bytes;
    private boolean isChanged;

    static StatePage decode(byte[] stored) {
        ByteSource in = new ByteSource(stored);
        StatePage page = new StatePage();
        page.isLeaf = in.getByte() == 1;
        page.lastNumber = in.getUnsigned();
        while (in.hasRemaining()) {
            page.put(in.getBytes(), in.getBytes());
        }
        page.isChanged = false;
        return page;
    }

    byte[] encode() {
        ByteSink out = new ByteSink().putByte(isLeaf ? 1 : 0).putUnsigned(lastNumber);
        entries.forEach((suffix, value) -> out.putBytes(suffix).putBytes(value));
        return out.take();
    }

    boolean isLeaf() {
        return isLeaf;
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    boolean isChanged() {
        return isChanged;
    }

    boolean isOverfull() {
        return bytes > FULL_BYTES && entries.size() >= FEWEST_TO_SPLIT;
    }

    /** A number that no page of this root's tree has. */
    byte[] nextNumber() {
        isChanged = true;
        return new ByteSink().putUnsigned(++lastNumber).take();
    }

    byte @Nullable [] get(byte[] suffix) {
        return entries.get(suffix);
    }

    /** The entry of the child in which a suffix belongs. */
    Map.Entry<byte[], byte[]> childFor(byte[] suffix) {
        return requireNonNull(entries.floorEntry(suffix));
    }

    /** The values in a range of suffixes that is not empty, or the children that can hold them. */
    Iterator<Map.Entry<byte[], byte[]>> within(KeyRange range) {
        byte[] from = isLeaf ? range.from() : childFor(range.from()).getKey();
        NavigableMap<byte[], byte[]> span =
                range.to() == null ? entries.tailMap(from, true) : entries.subMap(from, true, range.to(), false);
        return (range.reverse() ? span.descendingMap() : span).entrySet().iterator();
    }

    void put(byte[] suffix, byte[] value) {
        byte[] old = entries.put(suffix, value);
        bytes += value.length + (old == null ? suffix.length : -old.length);
        isChanged = true;
    }

    void remove(byte[] suffix) {
        take(suffix);
        isLeaf |= entries.isEmpty();
        lowerFirstBound();
    }

    private void take(byte[] suffix) {
        byte[] old = entries.remove(suffix);
        if (old != null) {
            bytes -= suffix.length + old.length;
            isChanged = true;
        }
    }

    private void lowerFirstBound() {
        if (!isLeaf && !entries.containsKey(LEAST)) {
            Map.Entry<byte[], byte[]> first = entries.firstEntry();
            take(first.getKey());
            put(LEAST, first.getValue());
        }
    }

    /** Moves the upper half to a new page, and gives the least suffix that belongs there. */
    byte[] splitInto(StatePage upper) {
        moveLast(entries.size() / 2, upper);
        byte[] bound = upper.entries.firstKey();
        upper.lowerFirstBound();
        return bound;
    }

    /** Moves all entries to a new page, which becomes this one's only child. That is how the root grows a level. */
    void sinkInto(StatePage child, byte[] number) {
        moveLast(entries.size(), child);
        isLeaf = false;
        put(LEAST, number);
    }

    private void moveLast(int count, StatePage target) {
        target.isLeaf = isLeaf;
        for (int moved = 0; moved < count; moved++) {
            Map.Entry<byte[], byte[]> last = entries.lastEntry();
            take(last.getKey());
            target.put(last.getKey(), last.getValue());
        }
    }
}
