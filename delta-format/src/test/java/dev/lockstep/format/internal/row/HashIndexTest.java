package dev.lockstep.format.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HashIndexTest implements HashIndex.Entries {
    private final List<byte[]> entries = new ArrayList<>();

    @Override
    public boolean hasKey(long address, byte[] key, int keyLength) {
        return Arrays.equals(entries.get((int) address), Arrays.copyOf(key, keyLength));
    }

    @Override
    public int touch(long address) {
        return entries.get((int) address).length;
    }

    @Test
    void itFindsWhatAHashMapFinds() {
        Random random = new Random(1);
        HashIndex index = new HashIndex(this);
        Map<String, Long> model = new HashMap<>();
        for (int step = 0; step < 50_000; step++) {
            String text = "x".repeat(random.nextInt(40)) + random.nextInt(50);
            byte[] key = text.getBytes(UTF_8);
            assertThat(index.find(key)).isEqualTo(model.getOrDefault(text, HashIndex.NOWHERE));
            if (random.nextBoolean()) {
                index.remove(key, key.length, HashIndex.hash(key));
                model.remove(text);
            } else if (model.put(text, (long) entries.size()) == null) {
                index.add(HashIndex.hash(key), entries.size());
            } else {
                index.move(key, HashIndex.hash(key), entries.size());
            }
            entries.add(key);
            assertThat(index.size()).isEqualTo(model.size());
        }
    }

    /** Of these 4,920 keys, two share a hash in about one run of eleven. */
    @Test
    void everyByteAndTheLengthReachTheHash() {
        Set<Integer> hashes = new HashSet<>();
        int keys = 0;
        for (int length = 1; length <= 40; length++) {
            for (int at = 0; at < length; at++) {
                for (int value : new int[] {1, 2, 3, 64, 128, 255}) {
                    byte[] framed = new byte[length + 2];
                    Arrays.fill(framed, (byte) at);
                    Arrays.fill(framed, 1, length + 1, (byte) 0);
                    framed[1 + at] = (byte) value;
                    int hash = HashIndex.hash(framed, 1, length + 1);
                    assertThat(hash).isEqualTo(HashIndex.hash(Arrays.copyOfRange(framed, 1, length + 1)));
                    hashes.add(hash);
                    keys++;
                }
            }
        }
        assertThat(hashes).hasSizeGreaterThan(keys - 10);
    }
}
