package dev.lockstep.debezium.json.internal.value;

import dev.lockstep.debezium.json.internal.scan.ByteSpan;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes the default of a nullable column in an event. Unless it is told not to, Kafka's converter sends that in place of
 * null.
 */
public final class ColumnDefaults {
    private static final ByteSpan ZERO_UUID = ByteSpan.of("\"00000000-0000-0000-0000-000000000000\"");

    private final Map<String, String> declared = new HashMap<>();
    private final DecodingContext decoding;

    public ColumnDefaults(List<Caveat> caveats, DecodingContext decoding) {
        this.decoding = decoding;
        for (Caveat caveat : caveats) {
            if (caveat.hazard() == Caveat.Hazard.DEFAULT) {
                caveat.columns().forEach(column -> declared.put(column, caveat.cause()));
            }
        }
    }

    /**
     * A test for the default that an embedded schema gives, which is the one that the converter sends. It is null if no value
     * is in doubt.
     */
    @Nullable
    Predicate<JsonValue> embedded(Column column, @Nullable String json) {
        if (json == null || !isInDoubt(column)) {
            return null;
        }
        ByteSpan text = ByteSpan.of(json);
        String dense = withoutSpace(json);
        return value -> value.token().isScalarValue()
                ? value.raw().holdsSameAs(text)
                : withoutSpace(value.raw().toString()).equals(dense);
    }

    private static String withoutSpace(String json) {
        return json.replaceAll("\\s", "");
    }

    /** The same for the flow's DEFAULT. Debezium never knows the default of an array. */
    @Nullable
    Predicate<JsonValue> declared(Column column) {
        String literal = declared.get(column.name());
        Type type = column.type();
        if (literal == null || !isInDoubt(column) || type.kind() == Kind.ARRAY || type.kind() == Kind.OTHER) {
            return null;
        }
        try {
            return literal.isEmpty()
                    ? ColumnDefaults::isZero
                    : isEqualTo(column, type.assign(TextForm.parse(type.plain(), literal)));
        } catch (LockstepException isComputed) {
            return ColumnDefaults::isZero;
        }
    }

    private boolean isInDoubt(Column column) {
        return column.nullable() && !decoding.settings().keepsNulls();
    }

    /** For a computed default, such as {@code now()}, Debezium sends the zero of the type. */
    private static boolean isZero(JsonValue value) {
        return value.isBlank() || value.raw().holdsSameAs(ZERO_UUID);
    }

    private Predicate<JsonValue> isEqualTo(Column column, Object literal) {
        // Equal values can differ in their bytes, as 2.5 and 2.50 do.
        UnaryOperator<byte[]> canonical = column.type().isOrdered()
                ? new RowKeys(new Schema(List.of(column), Optional.of(List.of(0))))::of
                : UnaryOperator.identity();
        byte[] expected = canonical.apply(RowWriter.rowOf(List.of(literal)));
        RowWriter cell = new RowWriter();
        CellDecoder decoder = new CellDecoder(cell, decoding);
        return value -> {
            try {
                decoder.decodeOrRefuse(value, column.type(), FieldEncoding.UNSTATED);
                return Arrays.equals(canonical.apply(cell.finish()), expected);
            } catch (LockstepException isNoValue) {
                return false;
            }
        };
    }
}
