package dev.lockstep.debezium.json.internal.value;

import dev.lockstep.format.internal.type.Kind;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How an embedded schema says that a column is written.
 *
 * @param name the schema's own word for it, for messages
 * @param scale of a {@link Form#DECIMAL}
 * @param items how the elements of an array are written
 */
record FieldEncoding(
        Form form, String name, int scale, @Nullable FieldEncoding items) {
    static final FieldEncoding UNSTATED = new FieldEncoding(Form.UNSTATED, "", 0, null);

    private static final Set<Kind> TEMPORAL =
            Set.of(Kind.DATE, Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.INTERVAL);

    enum Form {
        UNSTATED,
        BOOLEAN,
        INTEGER,
        FLOAT,
        STRING,
        BYTES,
        DECIMAL,
        VARIABLE_DECIMAL,
        DAYS,
        MILLISECONDS,
        MICROSECONDS,
        NANOSECONDS,
        MILLISECONDS_OF_DAY,
        MICROSECONDS_OF_DAY,
        NANOSECONDS_OF_DAY,
        DURATION,
        /** A date, a time or an interval in its parts. */
        STRUCTURED,
        OTHER
    }

    /** From a Kafka Connect type and its logical name, which may be empty. */
    static FieldEncoding of(String type, String logicalName, int scale, @Nullable FieldEncoding items) {
        Form form = switch (logicalName) {
            case "org.apache.kafka.connect.data.Decimal" -> Form.DECIMAL;
            case "io.debezium.data.VariableScaleDecimal" -> Form.VARIABLE_DECIMAL;
            case "io.debezium.time.Date", "org.apache.kafka.connect.data.Date" -> Form.DAYS;
            case "io.debezium.time.Timestamp", "org.apache.kafka.connect.data.Timestamp" -> Form.MILLISECONDS;
            case "io.debezium.time.MicroTimestamp" -> Form.MICROSECONDS;
            case "io.debezium.time.NanoTimestamp" -> Form.NANOSECONDS;
            case "io.debezium.time.Time", "org.apache.kafka.connect.data.Time" -> Form.MILLISECONDS_OF_DAY;
            case "io.debezium.time.MicroTime" -> Form.MICROSECONDS_OF_DAY;
            case "io.debezium.time.NanoTime" -> Form.NANOSECONDS_OF_DAY;
            case "io.debezium.time.MicroDuration", "io.debezium.time.NanoDuration" -> Form.DURATION;
            default -> logicalName.startsWith("io.debezium.time.Structured") ? Form.STRUCTURED : formOf(type);
        };
        return new FieldEncoding(form, logicalName.isEmpty() ? type : logicalName, scale, items);
    }

    FieldEncoding element() {
        return items == null ? UNSTATED : items;
    }

    private static Form formOf(String type) {
        return switch (type) {
            case "boolean" -> Form.BOOLEAN;
            case "int8", "int16", "int32", "int64" -> Form.INTEGER;
            case "float", "double", "float32", "float64" -> Form.FLOAT;
            case "string" -> Form.STRING;
            case "bytes" -> Form.BYTES;
            default -> Form.OTHER;
        };
    }

    /** Whether values written this way can be of a kind. A day count is no integer, though JSON writes them alike. */
    boolean suits(Kind kind) {
        // Debezium sends some arrays as bytes or text. Each value of such a column is undecodable.
        return kind == Kind.OTHER
                || kind == Kind.ARRAY
                || switch (form) {
                    case UNSTATED -> true;
                    case BOOLEAN -> kind == Kind.BOOLEAN;
                    case INTEGER -> kind.isNumber() || kind == Kind.BOOLEAN;
                    case FLOAT -> kind == Kind.REAL || kind == Kind.DOUBLE || kind == Kind.NUMERIC;
                    case STRING -> kind == Kind.NUMERIC || !(kind.isNumber() || kind == Kind.BOOLEAN);
                    case BYTES -> kind == Kind.BYTEA;
                    case DECIMAL, VARIABLE_DECIMAL -> kind == Kind.NUMERIC;
                    case DAYS -> kind == Kind.DATE;
                    case MILLISECONDS, MICROSECONDS, NANOSECONDS -> kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
                    case MILLISECONDS_OF_DAY, MICROSECONDS_OF_DAY, NANOSECONDS_OF_DAY -> kind == Kind.TIME;
                    case DURATION -> kind == Kind.INTERVAL;
                    case STRUCTURED -> TEMPORAL.contains(kind);
                    case OTHER -> false;
                };
    }
}
