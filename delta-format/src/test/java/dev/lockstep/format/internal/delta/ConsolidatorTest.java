package dev.lockstep.format.internal.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsolidatorTest {
    private static final List<Column> COLUMNS =
            List.of(new Column("id", Type.BIGINT, true), new Column("amount", Type.NUMERIC, true));
    private static final Schema KEYED = new Schema(COLUMNS, Optional.of(List.of(0)));
    private static final Schema KEYLESS = new Schema(COLUMNS, Optional.empty());

    @TempDir
    Path scratch;

    @Test
    void aKeyedDeltaIsPairedAndAscendsFromNull() {
        try (Consolidator delta = new Consolidator(KEYED, scratch, 1 << 20)) {
            delta.add(row(10L, "2.50"), 1);
            delta.add(row(-1L, "7"), -1);
            delta.add(row(10L, "2.5"), -1);
            delta.add(row(3L, "1"), 1);
            delta.add(row(null, "4"), 1);
            delta.add(row(3L, "1"), -1);

            assertThat(text(delta.delta()))
                    .containsExactly("null > [null, 4] x1", "[-1, 7] > null x1", "[10, 2.5] > [10, 2.50] x1");
        }
    }

    @Test
    void twoRowsUnderOneKeyAreAnError() {
        try (Consolidator delta = new Consolidator(KEYED, scratch, 1 << 20)) {
            delta.add(row(1L, "1"), 1);
            delta.add(row(1L, "2"), 1);

            assertThatThrownBy(() -> text(delta.delta())).hasMessageContaining("same key");
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2_000, 1 << 20})
    void anyBudgetGivesTheNetOfEachRowInOrder(long budgetBytes) {
        Random random = new Random(budgetBytes);
        try (Consolidator delta = new Consolidator(KEYLESS, scratch, budgetBytes)) {
            for (int round = 0; round < 5; round++) {
                TreeMap<Long, Long> net = new TreeMap<>();
                for (int i = 0; i < 200; i++) {
                    long id = random.nextLong(-30, 30);
                    long weight = random.nextBoolean() ? 1 + random.nextInt(2) : -1;
                    net.merge(id, weight, Long::sum);
                    delta.add(row(id, "0"), weight);
                }
                net.values().removeIf(weight -> weight == 0);

                assertThat(text(delta.delta()))
                        .isEqualTo(net.entrySet().stream()
                                .map(entry -> text(Change.of(row(entry.getKey(), "0"), entry.getValue())))
                                .toList());
                delta.clear();
                assertThat(scratch).isEmptyDirectory();
            }
        }
    }

    private static byte[] row(Long id, String amount) {
        return RowWriter.rowOf(Arrays.asList(id, new BigDecimal(amount)));
    }

    private static List<String> text(Changes changes) {
        return Stream.generate(changes::next)
                .takeWhile(Objects::nonNull)
                .map(ConsolidatorTest::text)
                .toList();
    }

    private static String text(Change change) {
        return (change.before() == null ? null : RowReader.valuesOf(change.before())) + " > "
                + (change.after() == null ? null : RowReader.valuesOf(change.after())) + " x" + change.copies();
    }
}
