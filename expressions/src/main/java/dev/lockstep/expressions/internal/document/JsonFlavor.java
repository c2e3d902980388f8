package dev.lockstep.expressions.internal.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.Json;
import dev.lockstep.format.internal.type.JsonStrings;
import dev.lockstep.format.internal.type.Jsonb;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The two types of JSON, which offer the same ways to read a part. */
public enum JsonFlavor {
    JSON(Kind.JSON),
    JSONB(Kind.JSONB);

    private static final Pattern INDEX = Pattern.compile("\\s*([+-]?0*\\d{1,10})");

    private final Kind kind;

    JsonFlavor(Kind kind) {
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    /** The last member with a key, if the value is an object. */
    public Optional<byte[]> member(byte[] value, byte[] key) {
        if (this == JSONB || Json.shape(value) != Jsonb.Shape.OBJECT) {
            return Optional.ofNullable(Jsonb.member(value, key));
        }
        return Json.members(value).stream()
                .filter(member -> Arrays.equals(key, Json.text(member.key())))
                .map(Json.Member::value)
                .reduce((earlier, later) -> later);
    }

    /** As {@code ->} finds it, to which a jsonb scalar is an array of itself. A negative index counts from the end. */
    public Optional<byte[]> element(byte[] value, long index) {
        Jsonb.Shape shape = Json.shape(value);
        if (shape == Jsonb.Shape.OBJECT || (shape != Jsonb.Shape.ARRAY && this == JSON)) {
            return Optional.empty();
        }
        List<byte[]> elements = shape == Jsonb.Shape.ARRAY ? Json.elements(value) : List.of(value);
        long place = index < 0 ? elements.size() + index : index;
        return place >= 0 && place < elements.size() ? Optional.of(elements.get((int) place)) : Optional.empty();
    }

    /** The part to which keys and indexes lead. Each step is UTF-8 or null. */
    public Optional<byte[]> follow(byte[] value, List<@Nullable Object> path) {
        Optional<byte[]> reached = Optional.of(this == JSON ? Json.trimmed(value) : value);
        for (Object step : path) {
            if (step == null) {
                return Optional.empty();
            }
            reached = reached.flatMap(part -> Json.shape(part) == Jsonb.Shape.ARRAY
                    ? index((byte[]) step).flatMap(index -> element(part, index))
                    : member(part, (byte[]) step));
        }
        return reached;
    }

    /** As {@code ->>} gives a part, or null for JSON's null. */
    public byte @Nullable [] text(byte[] value) {
        return this == JSON ? Json.text(value) : Jsonb.text(value);
    }

    /** A SQL value, or SQL's null, as a value of this type. */
    public byte[] of(Type type, @Nullable Object value) {
        return this == JSON ? Json.of(type, value) : Jsonb.of(type, value);
    }

    /** An object of keys in UTF-8 and values of this type. A json keeps their order, and all of one key. */
    public byte[] object(List<byte[]> keys, List<byte[]> values) {
        if (this == JSONB) {
            Map<String, byte[]> members = new HashMap<>();
            IntStream.range(0, keys.size()).forEach(i -> members.put(new String(keys.get(i), UTF_8), values.get(i)));
            return Jsonb.object(members);
        }
        return Json.join(
                "{",
                ", ",
                "}",
                IntStream.range(0, keys.size())
                        .mapToObj(i -> Json.join("", " : ", "", List.of(JsonStrings.quote(keys.get(i)), values.get(i))))
                        .toList());
    }

    /** The index that a step of a path spells. */
    static Optional<Integer> index(byte[] step) {
        Matcher digits = INDEX.matcher(new String(step, UTF_8));
        return digits.matches()
                ? Optional.of(Long.parseLong(digits.group(1)))
                        .filter(index -> index == index.intValue())
                        .map(Long::intValue)
                : Optional.empty();
    }
}
