package dev.lockstep.debezium.json.internal.event;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class GtidSetTest {
    private static long gtid(String server, long number) {
        return BinlogCommits.numberOf("00000000-0000-0000-0000-00000000000" + server + ":" + number);
    }

    @Test
    void itHoldsWhatAPlainSetHolds() {
        Random random = new Random(3);
        Set<Long> expected = new HashSet<>();
        GtidSet set = new GtidSet();
        for (int step = 0; step < 60; step++) {
            long added = gtid(random.nextBoolean() ? "a" : "b", 1 + random.nextInt(16));
            expected.add(added);
            set.add(added);
            set = GtidSet.parse(set.text());

            for (int number = 0; number < 20; number++) {
                for (long asked : List.of(gtid("a", number), gtid("b", number))) {
                    assertThat(set.contains(asked)).isEqualTo(expected.contains(asked));
                }
            }
        }
    }

    @Test
    void theGapsThatDdlLeavesCloseBeforeThoseBetweenBlocks() {
        GtidSet set = new GtidSet();
        for (int number = 2; number < 2000; number += 2) {
            set.add(gtid("a", number));
            set.add(gtid("a", 1_000_000 + number));
        }

        assertThat(set.text()).hasSizeLessThan(100);
        assertThat(set.contains(gtid("a", 1000))).isTrue();
        assertThat(set.contains(gtid("a", 2000))).isFalse();
    }
}
