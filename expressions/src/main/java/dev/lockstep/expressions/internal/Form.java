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
record Form<T>(TypePattern pattern, boolean nullable, Store<T> store) {
    static final Form<Boolean> BOOLEAN = converted(Type.BOOLEAN, truth -> truth ? 1L : 0L);
    static final Form<Integer> INTEGER = converted(Type.INTEGER, Integer::longValue);
    static final Form<Long> BIGINT = stored(Kind.BIGINT);
    static final Form<Number> NUMERIC = stored(Kind.NUMERIC);
    static final Form<Double> DOUBLE = stored(Kind.DOUBLE);
    static final Form<String> TEXT = converted(Type.TEXT, text -> text.getBytes(UTF_8));
    /** Text that is encoded already. */
    static final Form<byte[]> UTF8 = stored(Kind.TEXT);

    static final Form<byte[]> CHAR = stored(Kind.CHAR);
    static final Form<byte[]> BYTEA = stored(Kind.BYTEA);
    static final Form<Long> DATE = stored(Kind.DATE);
    static final Form<Long> TIME = stored(Kind.TIME);
    static final Form<Long> TIMESTAMP = stored(Kind.TIMESTAMP);
    static final Form<Long> TIMESTAMPTZ = stored(Kind.TIMESTAMPTZ);
    static final Form<Interval> INTERVAL = converted(Type.INTERVAL, Interval::bytes);
    static final Form<byte[]> JSON = stored(Kind.JSON);
    static final Form<byte[]> JSONB = stored(Kind.JSONB);
    static final Form<List<@Nullable String>> TEXT_ARRAY = converted(Type.arrayOf(Type.TEXT), Form::textArray);

    static final Form<Object> ANY = stored(TypePattern.Open.ANY);
    static final Form<Object> ANYELEMENT = stored(TypePattern.Open.ANYELEMENT);
    static final Form<Object> ANYNONARRAY = stored(TypePattern.Open.ANYNONARRAY);
    static final Form<byte[]> ANYARRAY = stored(TypePattern.Open.ANYARRAY);
    static final Form<Object> ANYCOMPATIBLE = stored(TypePattern.Open.ANYCOMPATIBLE);
    static final Form<byte[]> ANYCOMPATIBLEARRAY = stored(TypePattern.Open.ANYCOMPATIBLEARRAY);

    @FunctionalInterface
    interface Store<T> {
        @Nullable
        Object of(T value);
    }

    /** A kind in the class that its {@link Layout} names. */
    static <T> Form<T> stored(Kind kind) {
        return stored(TypePattern.of(kind));
    }

    static <T> Form<T> stored(TypePattern pattern) {
        return new Form<>(pattern, false, value -> value);
    }

    static <T> Form<T> converted(Type type, Store<T> store) {
        return new Form<>(new TypePattern.Exact(type), false, store);
    }

    /** An array of values in the class that their {@link Layout} names. */
    static Form<List<? extends @Nullable Object>> arrayOf(Kind kind) {
        Type element = Type.of(kind);
        return converted(Type.arrayOf(element), elements -> ArrayValues.of(element, elements));
    }

    /** A result that may be null. */
    Form<Optional<T>> orNull() {
        return new Form<>(pattern, true, value -> value.isPresent() ? store.of(value.get()) : null);
    }

    private static byte[] textArray(List<@Nullable String> texts) {
        List<byte @Nullable []> elements = new ArrayList<>();
        texts.forEach(text -> elements.add(text == null ? null : text.getBytes(UTF_8)));
        return ArrayValues.of(Type.TEXT, elements);
    }
}
