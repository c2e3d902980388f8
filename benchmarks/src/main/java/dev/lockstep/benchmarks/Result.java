package dev.lockstep.benchmarks;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A query's final rows as a multiset, free of row order, column order and the way that a number is spelt. */
record Result(Path file, List<String> rows) {
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    private static final int FLINK_AVERAGE_SCALE = 6;
    private static final int QUOTED_ROWS = 5;

    /** Reads JSON lines. Numbers stay exact, except that averages are rounded as Flink rounds them. */
    static Result read(Path file, Set<String> averages) throws IOException {
        List<String> rows = new ArrayList<>();
        for (String line : Files.readAllLines(file)) {
            Map<String, String> row = new TreeMap<>();
            for (Map.Entry<String, JsonNode> cell : JSON.readTree(line).properties()) {
                row.put(cell.getKey(), spell(cell.getValue(), averages.contains(cell.getKey())));
            }
            rows.add(row.toString());
        }
        return new Result(file, rows);
    }

    private static String spell(JsonNode value, boolean isAverage) {
        if (!value.isNumber()) {
            return value.toString();
        }
        BigDecimal exact = value.decimalValue();
        BigDecimal compared = isAverage ? exact.setScale(FLINK_AVERAGE_SCALE, RoundingMode.HALF_UP) : exact;
        return compared.stripTrailingZeros().toPlainString();
    }

    void requireSameAs(Result other) throws IOException {
        Map<String, Integer> surplus = new TreeMap<>();
        rows.forEach(row -> surplus.merge(row, 1, Integer::sum));
        other.rows.forEach(row -> surplus.merge(row, -1, Integer::sum));
        surplus.values().removeIf(copies -> copies == 0);
        if (surplus.isEmpty()) {
            return;
        }
        StringBuilder message = new StringBuilder(
                "The results disagree on %d rows.%n< %s%n> %s".formatted(surplus.size(), file, other.file));
        surplus.entrySet().stream()
                .limit(QUOTED_ROWS)
                .forEach(row ->
                        message.append(row.getValue() > 0 ? "\n< " : "\n> ").append(row.getKey()));
        throw new IOException(message.toString());
    }
}
