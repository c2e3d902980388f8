package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.internal.type.Kind;

/**
 * How an embedded schema says that a column is written.
 *
 * @param name the schema's own word for it, for messages
 * @param scale of a {@link Form#DECIMAL}
 */
record Encoding(Form form, String name, int scale) {
    static final Encoding UNSTATED = new Encoding(Form.UNSTATED, "", 0);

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
        OTHER
    }

    /** From a Kafka Connect type and its logical name, which may be empty. */
    static Encoding of(String type, String logicalName, int scale) {
        Form form = switch (logicalName) {
            case "org.apache.kafka.connect.data.Decimal" -> Form.DECIMAL;
            case "io.debezium.data.VariableScaleDecimal" -> Form.VARIABLE_DECIMAL;
            case "io.debezium.time.Date", "org.apache.kafka.connect.data.Date" -> Form.DAYS;
            case "io.debezium.time.Timestamp", "org.apache.kafka.connect.data.Timestamp" -> Form.MILLISECONDS;
            case "io.debezium.time.MicroTimestamp" -> Form.MICROSECONDS;
            case "io.debezium.time.NanoTimestamp" -> Form.NANOSECONDS;
            default -> formOf(type);
        };
        return new Encoding(form, logicalName.isEmpty() ? type : logicalName, scale);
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
        return kind == Kind.OTHER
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
                    case OTHER -> false;
                };
    }
}
