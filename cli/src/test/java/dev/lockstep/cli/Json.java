package dev.lockstep.cli;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads JSON with every digit of its numbers, so that 2.5 and 2.50 differ. */
public final class Json {
    private static final ObjectMapper MAPPER =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private Json() {}

    public static Map<String, Object> object(String text) {
        try {
            return MAPPER.readValue(text, new TypeReference<>() {});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A query's rows as PostgreSQL's {@code to_jsonb} writes them. */
    public static List<Map<String, Object>> answer(Connection database, String query) throws SQLException {
        List<Map<String, Object>> rows = new ArrayList<>();
        try (Statement statement = database.createStatement();
                ResultSet result =
                        statement.executeQuery("SELECT to_jsonb(result_row) FROM (" + query + "\n) result_row")) {
            while (result.next()) {
                rows.add(object(result.getString(1)));
            }
        }
        return rows;
    }

    /** Counts the copies of each row. */
    public static Map<Map<String, Object>, Long> bag(List<Map<String, Object>> rows) {
        return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
    }

    /** The same rows with 2.5 and 2.50 made equal, for queries in which SQL lets either stand for both. */
    public static List<Map<String, Object>> byValue(List<Map<String, Object>> rows) {
        return rows.stream()
                .<Map<String, Object>>map(row -> {
                    Map<String, Object> plain = new HashMap<>(row);
                    plain.replaceAll((name, value) ->
                            value instanceof Number ? new BigDecimal(value.toString()).stripTrailingZeros() : value);
                    return plain;
                })
                .toList();
    }
}
