package dev.lockstep.format;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.JavaNames;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives a row's value as the Java type that a program asks for, or refuses. {@link Row} has the table of conversions. */
final class ValueConversion {
    /** From here on a double no longer holds every whole number. */
    private static final double FIRST_INEXACT_DOUBLE = 0x1p53;

    private ValueConversion() {}

    @SuppressWarnings("unchecked") // Class.cast cannot give the box of a primitive.
    static <T> @Nullable T convert(@Nullable Object value, Class<T> type, Supplier<String> column) {
        return (T) convertTo(value, type, column);
    }

    /** Also takes {@code List<T>} and {@code Optional<T>}, as a record declares them. */
    static @Nullable Object convertTo(@Nullable Object value, Type type, Supplier<String> column) {
        try {
            return toType(value, type);
        } catch (LockstepException e) {
            throw e.with(Fact.COLUMN, column.get());
        }
    }

    private static @Nullable Object toType(@Nullable Object value, Type type) {
        if (type instanceof Class<?> plain) {
            return toClass(value, plain);
        } else if (type instanceof WildcardType wildcard) {
            return toType(value, wildcard.getUpperBounds()[0]);
        } else if (type instanceof ParameterizedType generic && generic.getRawType() == Optional.class) {
            return Optional.ofNullable(toType(value, generic.getActualTypeArguments()[0]));
        } else if (value == null) {
            return null;
        } else if (type instanceof ParameterizedType generic
                && value instanceof List<?> elements
                && ((Class<?>) generic.getRawType()).isAssignableFrom(List.class)) {
            List<@Nullable Object> converted = new ArrayList<>();
            elements.forEach(element -> converted.add(toType(element, generic.getActualTypeArguments()[0])));
            return Collections.unmodifiableList(converted);
        }
        throw noConversion(value, type.getTypeName());
    }

    private static @Nullable Object toClass(@Nullable Object value, Class<?> type) {
        Class<?> box = type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
        if (value == null && type.isPrimitive()) {
            throw refusal("the value is null, which " + type + " cannot hold; ask for " + box.getSimpleName());
        } else if (value == null || box.isInstance(value)) {
            return value;
        }
        Object converted = null;
        if (value instanceof Number number) {
            converted = fromNumber(number, box);
        } else if (value instanceof String text) {
            converted = fromText(text, type);
        } else if (value instanceof Instant time) {
            converted = fromInstant(time, type);
        } else if (value instanceof List<?> elements && type.isArray()) {
            converted = toArray(elements, type.getComponentType());
        } else if (type == String.class && (value instanceof UUID || value instanceof Boolean)) {
            converted = value.toString();
        }
        if (converted == null) {
            throw noConversion(value, type.getSimpleName());
        }
        return converted;
    }

    private static @Nullable Object fromNumber(Number number, Class<?> type) {
        boolean isFloating = number instanceof Double || number instanceof Float;
        if (type == String.class) {
            return number instanceof BigDecimal decimal ? decimal.toPlainString() : number.toString();
        } else if (isFloating && type == Double.class) {
            return number.doubleValue();
        } else if (isFloating
                && type == Float.class
                && Double.compare(number.floatValue(), number.doubleValue()) == 0) {
            return number.floatValue();
        }
        try {
            return fromDecimal(exactly(number), type);
        } catch (ArithmeticException | NumberFormatException e) {
            // The second is for NaN and the infinities.
            throw refusal(type.getSimpleName() + " cannot hold the value " + number);
        }
    }

    /** A float's fraction is taken as it prints, so that 0.1 does not become 0.1000000000000000055. */
    private static BigDecimal exactly(Number number) {
        if (number instanceof BigDecimal decimal) {
            return decimal;
        } else if (number instanceof Double || number instanceof Float) {
            double value = number.doubleValue();
            return value == Math.rint(value) ? new BigDecimal(value) : new BigDecimal(number.toString());
        }
        return BigDecimal.valueOf(number.longValue());
    }

    /** Throws ArithmeticException if the type cannot hold it. */
    private static @Nullable Object fromDecimal(BigDecimal number, Class<?> type) {
        if (type == Long.class) {
            return number.longValueExact();
        } else if (type == Integer.class) {
            return number.intValueExact();
        } else if (type == Short.class) {
            return number.shortValueExact();
        } else if (type == Byte.class) {
            return number.byteValueExact();
        } else if (type == BigInteger.class) {
            return number.toBigIntegerExact();
        } else if (type == BigDecimal.class) {
            return number;
        } else if (type == Boolean.class) {
            requireExact(number.signum() == 0 || number.compareTo(BigDecimal.ONE) == 0);
            return number.signum() != 0;
        } else if (type == Float.class) {
            requireExact(isHeldBy(number.floatValue(), number));
            return number.floatValue();
        } else if (type == Double.class) {
            // Most averages and ratios have more digits than a double, so a fraction may round. Whole digits may not.
            double nearest = number.doubleValue();
            requireExact((nearest != 0 && Math.abs(nearest) < FIRST_INEXACT_DOUBLE) || isHeldBy(nearest, number));
            return nearest;
        }
        return null;
    }

    private static boolean isHeldBy(Number floating, BigDecimal number) {
        return exactly(floating).compareTo(number) == 0 || new BigDecimal(floating.toString()).compareTo(number) == 0;
    }

    private static void requireExact(boolean isExact) {
        if (!isExact) {
            throw new ArithmeticException();
        }
    }

    private static @Nullable Object fromText(String text, Class<?> type) {
        if (type.isEnum()) {
            return constant(text, type);
        } else if (type == UUID.class) {
            return UUID.fromString(TextForm.format(Kind.UUID, parse(Kind.UUID, text)));
        } else if (type == Duration.class) {
            Interval interval = Interval.of((byte[]) parse(Kind.INTERVAL, text));
            if (interval.months() != 0) {
                throw refusal("Duration cannot hold the months of " + text);
            }
            return Duration.ofDays(interval.days()).plus(interval.micros(), ChronoUnit.MICROS);
        } else if (type == Period.class) {
            Interval interval = Interval.of((byte[]) parse(Kind.INTERVAL, text));
            if (interval.micros() != 0) {
                throw refusal("Period cannot hold the time of " + text);
            }
            return Period.of(0, interval.months(), interval.days()).normalized();
        }
        return null;
    }

    private static Object parse(Kind kind, String text) {
        try {
            return TextForm.parse(kind, text);
        } catch (LockstepException e) {
            throw refusal(e.plainMessage());
        }
    }

    private static Object constant(String label, Class<?> type) {
        Object[] constants = type.getEnumConstants();
        List<String> names = Arrays.stream(constants)
                .map(constant -> ((Enum<?>) constant).name())
                .toList();
        String name = JavaNames.label(label, names)
                .orElseThrow(() -> refusal("no one constant of " + type.getSimpleName() + " stands for '" + label
                        + "'; it has " + String.join(", ", names)));
        return constants[names.indexOf(name)];
    }

    private static @Nullable Object fromInstant(Instant time, Class<?> type) {
        boolean isInfinite = time.equals(Instant.MIN) || time.equals(Instant.MAX);
        if (type == OffsetDateTime.class && isInfinite) {
            return time.equals(Instant.MIN) ? OffsetDateTime.MIN : OffsetDateTime.MAX;
        } else if (type == OffsetDateTime.class) {
            return time.atOffset(ZoneOffset.UTC);
        } else if (type == ZonedDateTime.class && isInfinite) {
            throw refusal("ZonedDateTime cannot hold an infinite time");
        }
        return type == ZonedDateTime.class ? time.atZone(ZoneOffset.UTC) : null;
    }

    private static Object toArray(List<?> elements, Class<?> elementType) {
        Object array = Array.newInstance(elementType, elements.size());
        for (int index = 0; index < elements.size(); index++) {
            Array.set(array, index, toClass(elements.get(index), elementType));
        }
        return array;
    }

    private static LockstepException noConversion(Object value, String type) {
        String held = value instanceof List ? "List" : value.getClass().getSimpleName();
        return refusal("the value is of the class " + held + ", which is not converted to " + type);
    }

    private static LockstepException refusal(String message) {
        return ErrorCode.ROW_MAPPING_FAILED.error(message);
    }
}
