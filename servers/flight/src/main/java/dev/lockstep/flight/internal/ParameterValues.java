package dev.lockstep.flight.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Reads the values that a client binds, as the text that PostgreSQL has for them. Any parameter also takes text itself. */
final class ParameterValues {
    private static final long MILLIS_PER_DAY = Duration.ofDays(1).toMillis();

    private ParameterValues() {}

    static List<@Nullable String> in(FlightStream stream) {
        List<@Nullable String> values = new ArrayList<>();
        for (long rows = 0; stream.next(); ) {
            VectorSchemaRoot batch = stream.getRoot();
            rows += batch.getRowCount();
            if (rows > 1) {
                throw ErrorCode.BAD_ARGUMENT.error("a query takes one row of parameters");
            } else if (batch.getRowCount() == 1) {
                batch.getFieldVectors().forEach(vector -> values.add(vector.isNull(0) ? null : textOf(vector)));
            }
        }
        return values;
    }

    private static String textOf(FieldVector vector) {
        if (vector.getField().getDictionary() != null) {
            throw unsupported("a dictionary");
        }
        ArrowType type = vector.getField().getType();
        return switch (type.getTypeID()) {
            case Utf8, LargeUtf8, Utf8View, Bool, FloatingPoint -> plain(vector);
            case Int ->
                vector instanceof UInt8Vector unsigned
                        ? Long.toUnsignedString(unsigned.get(0))
                        : Long.toString(((BaseIntVector) vector).getValueAsLong(0));
            case Decimal -> ((BigDecimal) vector.getObject(0)).toPlainString();
            case Binary, LargeBinary, BinaryView, FixedSizeBinary -> TextForm.format(Kind.BYTEA, vector.getObject(0));
            case Date -> TextForm.format(Kind.DATE, dayOf(vector));
            case Timestamp -> timestamp(((TimeStampVector) vector).get(0), (ArrowType.Timestamp) type);
            default -> throw unsupported(type.toString());
        };
    }

    private static String plain(FieldVector vector) {
        return vector instanceof FloatingPointVector number
                ? TextForm.format(Kind.DOUBLE, number.getValueAsDouble(0))
                : vector.getObject(0).toString();
    }

    private static long dayOf(FieldVector vector) {
        return vector instanceof DateDayVector days
                ? days.get(0)
                : Math.floorDiv(((DateMilliVector) vector).get(0), MILLIS_PER_DAY);
    }

    private static String timestamp(long count, ArrowType.Timestamp type) {
        long micros = switch (type.getUnit()) {
            case SECOND -> TimeUnit.SECONDS.toMicros(count);
            case MILLISECOND -> TimeUnit.MILLISECONDS.toMicros(count);
            case MICROSECOND -> count;
            case NANOSECOND -> Math.floorDiv(count, 1000);
        };
        return TextForm.format(type.getTimezone() == null ? Kind.TIMESTAMP : Kind.TIMESTAMPTZ, micros);
    }

    private static LockstepException unsupported(String type) {
        return ErrorCode.BAD_ARGUMENT.error("a parameter cannot be given as " + type + "; give it as text");
    }
}
