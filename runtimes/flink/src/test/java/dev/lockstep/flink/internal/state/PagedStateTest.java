package dev.lockstep.flink.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.transaction.internal.kv.Cursor;
import dev.lockstep.transaction.internal.kv.KeyRange;
import dev.lockstep.transaction.internal.kv.Keys;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class PagedStateTest {
    private static final byte[] SPACE = Keys.partitionedSpace(3, 2);

    private final Map<ByteKey, byte[]> pages = new HashMap<>();
    private final NavigableMap<byte[], byte[]> model = new TreeMap<>(Arrays::compareUnsigned);
    private final PagedState state = new PagedState(new OneMap(), Shards::holding, 200_000);
    private final Random random = new Random(1);

    @Test
    void itAnswersAsASortedMapDoesAndLeavesNoPageBehind() {
        for (int step = 0; step < 40_000; step++) {
            byte[] prefix = Keys.inPartition(SPACE, new byte[] {(byte) -random.nextInt(2)}, new byte[0]);
            byte[] key = Keys.concat(prefix, suffix());
            assertThat(state.get(key)).isEqualTo(model.get(key));
            if (random.nextInt(40_000) > step) {
                byte[] value = new byte[random.nextInt(50) == 0 ? 5000 : random.nextInt(200)];
                random.nextBytes(value);
                state.put(key, value);
                model.put(key, value);
            } else {
                remove(Objects.requireNonNullElse(model.ceilingKey(key), key));
            }
            KeyRange range = KeyRange.within(prefix, suffix(), random.nextBoolean() ? suffix() : null);
            checkScan(random.nextBoolean() ? range : range.reversed(), step % 500 == 0 ? Integer.MAX_VALUE : 3);
        }
        List.copyOf(model.keySet()).forEach(this::remove);
        state.flush();

        assertThat(pages).isEmpty();
    }

    private byte[] suffix() {
        byte[] suffix = new byte[random.nextInt(4) * random.nextInt(20)];
        random.nextBytes(suffix);
        return suffix;
    }

    private void remove(byte[] key) {
        state.remove(key);
        model.remove(key);
    }

    private void checkScan(KeyRange range, int limit) {
        NavigableMap<byte[], byte[]> span = Arrays.compareUnsigned(range.from(), range.to()) > 0
                ? new TreeMap<>(model.comparator())
                : model.subMap(range.from(), true, range.to(), false);
        Iterator<byte[]> expected = (range.reverse() ? span.descendingKeySet() : span.keySet()).iterator();
        Cursor cursor = state.scan(range);
        for (int taken = 0; taken < limit && expected.hasNext(); taken++) {
            assertThat(cursor.next().key()).isEqualTo(expected.next());
        }
        assertThat(cursor.next() != null).isEqualTo(expected.hasNext());
    }

    private final class OneMap implements ShardedMap {
        @Override
        public byte[] get(int shard, byte[] key) {
            return pages.get(new ByteKey(key));
        }

        @Override
        public void put(int shard, byte[] key, byte[] value) {
            pages.put(new ByteKey(key), value);
        }

        @Override
        public void remove(int shard, byte[] key) {
            pages.remove(new ByteKey(key));
        }
    }
}
