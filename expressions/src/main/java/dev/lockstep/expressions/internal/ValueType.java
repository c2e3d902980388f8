package dev.lockstep.expressions.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A type as the table of functions names it, with the Java class in which a function returns it.
 *
 * @param store gives the class that the type's {@link Layout} names
 */
public record ValueType<T>(TypePattern pattern, boolean nullable, Store<T> store) {
    public static final ValueType<Boolean> BOOLEAN = converted(Type.BOOLEAN, truth -> truth ? 1L : 0L);
    public static final ValueType<Integer> INTEGER = converted(Type.INTEGER, Integer::longValue);
    public static final ValueType<Long> BIGINT = stored(Kind.BIGINT);
    public static final ValueType<Number> NUMERIC = stored(Kind.NUMERIC);
    public static final ValueType<Double> DOUBLE = stored(Kind.DOUBLE);
    public static final ValueType<String> TEXT = converted(Type.TEXT, text -> text.getBytes(UTF_8));
    /** Text that is encoded already. */
    public static final ValueType<byte[]> UTF8 = stored(Kind.TEXT);

    public static final ValueType<byte[]> CHAR = stored(Kind.CHAR);
    public static final ValueType<byte[]> BYTEA = stored(Kind.BYTEA);
    public static final ValueType<Long> DATE = stored(Kind.DATE);
    public static final ValueType<Long> TIME = stored(Kind.TIME);
    public static final ValueType<Long> TIMESTAMP = stored(Kind.TIMESTAMP);
    public static final ValueType<Long> TIMESTAMPTZ = stored(Kind.TIMESTAMPTZ);
    public static final ValueType<Interval> INTERVAL = converted(Type.INTERVAL, Interval::bytes);
    public static final ValueType<byte[]> JSON = stored(Kind.JSON);
    public static final ValueType<byte[]> JSONB = stored(Kind.JSONB);
    public static final ValueType<List<@Nullable String>> TEXT_ARRAY =
            converted(Type.arrayOf(Type.TEXT), ValueType::textArray);

    public static final ValueType<Object> ANY = stored(TypePattern.Open.ANY);
    public static final ValueType<Object> ANYELEMENT = stored(TypePattern.Open.ANYELEMENT);
    public static final ValueType<Object> ANYNONARRAY = stored(TypePattern.Open.ANYNONARRAY);
    public static final ValueType<byte[]> ANYARRAY = stored(TypePattern.Open.ANYARRAY);
    public static final ValueType<Object> ANYCOMPATIBLE = stored(TypePattern.Open.ANYCOMPATIBLE);
    public static final ValueType<byte[]> ANYCOMPATIBLEARRAY = stored(TypePattern.Open.ANYCOMPATIBLEARRAY);

    @FunctionalInterface
    interface Store<T> {
        @Nullable
        Object of(T value);
    }

    /** A kind in the class that its {@link Layout} names. */
    public static <T> ValueType<T> stored(Kind kind) {
        return stored(TypePattern.of(kind));
    }

    public static <T> ValueType<T> stored(TypePattern pattern) {
        return new ValueType<>(pattern, false, value -> value);
    }

    public static <T> ValueType<T> converted(Type type, Store<T> store) {
        return new ValueType<>(new TypePattern.Exact(type), false, store);
    }

    /** An array of values in the class that their {@link Layout} names. */
    public static ValueType<List<? extends @Nullable Object>> arrayOf(Kind kind) {
        Type element = Type.of(kind);
        return converted(Type.arrayOf(element), elements -> ArrayValues.of(element, elements));
    }

    /** A result that may be null. */
    public ValueType<Optional<T>> orNull() {
        return new ValueType<>(pattern, true, value -> value.isPresent() ? store.of(value.get()) : null);
    }

    private static byte[] textArray(List<@Nullable String> texts) {
        List<byte @Nullable []> elements = new ArrayList<>();
        texts.forEach(text -> elements.add(text == null ? null : text.getBytes(UTF_8)));
        return ArrayValues.of(Type.TEXT, elements);
    }
}
