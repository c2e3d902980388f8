package dev.lockstep.mysql.source.internal.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.CharacterWeights;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.Tag;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.MySqlTypeFamily;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the stored rows that lie in some partitions, by the rules with which the server has placed them. */
public final class PartitionRows {
    public static final PartitionRows ALL = new PartitionRows(null, Set.of());

    private final @Nullable Partitioning partitioning;
    private final Set<Partitioning.Partition> chosen;

    /** A value in the order of its column: null, then numbers or the keys of texts, then MAXVALUE. */
    private record Key(int rank, BigInteger number, ByteKey text) implements Comparable<Key> {
        static final Key NULL = new Key(0, BigInteger.ZERO, NO_TEXT);
        static final Key MAXVALUE = new Key(2, BigInteger.ZERO, NO_TEXT);

        static Key of(BigInteger number) {
            return new Key(1, number, NO_TEXT);
        }

        static Key of(LocalDateTime time) {
            return of(BigInteger.valueOf(ChronoUnit.MICROS.between(EPOCH, time)));
        }

        @Override
        public int compareTo(Key other) {
            return ORDER.compare(this, other);
        }
    }

    private static final ByteKey NO_TEXT = new ByteKey(new byte[0]);
    private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();
    private static final Comparator<Key> ORDER =
            Comparator.comparingInt(Key::rank).thenComparing(Key::number).thenComparing(Key::text);

    PartitionRows(@Nullable Partitioning partitioning, Set<Partitioning.Partition> chosen) {
        this.partitioning = partitioning;
        this.chosen = chosen;
    }

    /**
     * A test of rows in a table's columns. Both this method and the test fail with SCHEMA_CHANGED where they cannot tell, as for a
     * column that is not stored or a zero date.
     */
    public Predicate<byte[]> in(MySqlTable table, Map<String, Collation> collations) {
        if (partitioning == null) {
            return row -> true;
        }
        List<Term> terms = partitioning.columns().stream()
                .map(name -> Term.of(partitioning.function(), name, table, collations))
                .toList();
        NavigableMap<Key[], Boolean> isChosen = new TreeMap<>(Arrays::compare);
        for (Partitioning.Partition partition : partitioning.partitions()) {
            for (List<PartitionValue> tuple : partition.tuples()) {
                isChosen.put(
                        IntStream.range(0, tuple.size())
                                .mapToObj(i -> terms.get(i).keyOf(tuple.get(i)))
                                .toArray(Key[]::new),
                        chosen.contains(partition));
            }
        }
        boolean isByRange = partitioning.isByRange();
        RowReader reader = new RowReader();
        return row -> {
            Key[] keys = new Key[terms.size()];
            Arrays.setAll(keys, i -> terms.get(i).keyOf(reader.wrap(row)));
            Optional<Boolean> found = isByRange
                    ? Optional.ofNullable(isChosen.higherEntry(keys)).map(Map.Entry::getValue)
                    : Optional.ofNullable(isChosen.get(keys));
            return found.orElseThrow(Partitioning::untold);
        };
    }

    /** A column, or a function of one. */
    private record Term(
            PartitionFunction function, int index, MySqlTypeFamily family, Optional<CharacterWeights> weights) {
        static Term of(PartitionFunction function, String name, MySqlTable table, Map<String, Collation> collations) {
            MySqlColumn column = table.columns().stream()
                    .filter(each -> each.name().equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(Partitioning::untold);
            return new Term(
                    function,
                    table.columns().indexOf(column),
                    column.family(),
                    Optional.ofNullable(collations.get(column.name()))
                            .map(Collation::rules)
                            .filter(rules -> !rules.isEmpty())
                            .map(CharacterWeights::decode));
        }

        Key keyOf(PartitionValue value) {
            return switch (value.form()) {
                case NULL -> Key.NULL;
                case MAXVALUE -> Key.MAXVALUE;
                case NUMBER -> {
                    if (function == PartitionFunction.COLUMNS
                            && family != MySqlTypeFamily.INTEGER
                            && family != MySqlTypeFamily.YEAR) {
                        throw Partitioning.untold();
                    }
                    yield Key.of(new BigInteger(value.text()));
                }
                case STRING ->
                    family.isText()
                            ? keyOf(value.text())
                            : value.time()
                                    .filter(this::isExactBound)
                                    .map(Key::of)
                                    .orElseThrow(Partitioning::untold);
            };
        }

        /** The server would round a bound that is finer than the column. */
        private boolean isExactBound(LocalDateTime time) {
            return function == PartitionFunction.COLUMNS
                    && time.equals(
                            time.truncatedTo(family == MySqlTypeFamily.DATE ? ChronoUnit.DAYS : ChronoUnit.SECONDS));
        }

        Key keyOf(RowReader row) {
            Tag tag = row.seek(index);
            if (tag == Tag.NULL) {
                return Key.NULL;
            } else if (!tag.isKnown()) {
                throw Partitioning.untold();
            }
            return switch (family) {
                case DATE -> keyOf(EPOCH.plusDays(row.asLong()));
                case DATETIME, TIMESTAMP -> keyOf(EPOCH.plus(row.asLong(), ChronoUnit.MICROS));
                case INTEGER, YEAR -> {
                    requireNoFunction();
                    yield Key.of(
                            row.value() instanceof BigDecimal wide
                                    ? wide.toBigInteger()
                                    : BigInteger.valueOf(row.asLong()));
                }
                case CHAR, VARCHAR -> keyOf(new String(row.asBytes(), UTF_8));
                default -> throw Partitioning.untold();
            };
        }

        private Key keyOf(LocalDateTime time) {
            return function == PartitionFunction.COLUMNS ? Key.of(time) : Key.of(BigInteger.valueOf(function.of(time)));
        }

        private Key keyOf(String text) {
            requireNoFunction();
            return new Key(
                    1,
                    BigInteger.ZERO,
                    new ByteKey(weights.orElseThrow(Partitioning::untold).key(text)));
        }

        private void requireNoFunction() {
            if (function != PartitionFunction.COLUMNS) {
                throw Partitioning.untold();
            }
        }
    }
}
