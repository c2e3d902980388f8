package dev.lockstep.plan.internal;

import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.FormatSymbols;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The syntax of the stored format that {@link PlanEncoding} describes: a node under construction, and the encodings of
 * lists, maps and relations.
 */
public final class EncodedText {
    private final StringJoiner fields;

    private EncodedText(String tag) {
        this.fields = new StringJoiner(", ", tag + "[", "]");
    }

    /** Starts {@code Tag[field=value, field=value]}. */
    public static EncodedText node(String tag) {
        return new EncodedText(tag);
    }

    public EncodedText field(String name, String encoded) {
        fields.add(name + "=" + encoded);
        return this;
    }

    public EncodedText field(String name, long number) {
        return field(name, Long.toString(number));
    }

    public EncodedText field(String name, boolean truth) {
        return field(name, truth ? "true" : "false");
    }

    /** A field that is left out where it has its default. */
    public EncodedText fieldUnless(boolean isDefault, String name, String encoded) {
        return isDefault ? this : field(name, encoded);
    }

    public String end() {
        return fields.toString();
    }

    public static <T> String list(Collection<T> items, Function<? super T, String> encode) {
        return items.stream().map(encode).collect(Collectors.joining(", ", "[", "]"));
    }

    /** A list of names, or of parts that are encoded already. */
    public static String texts(Collection<String> texts) {
        return list(texts, text -> text);
    }

    public static String numbers(Collection<Integer> numbers) {
        return list(numbers, number -> Integer.toString(number));
    }

    public static <K, V> String map(SortedMap<K, V> map, Function<K, String> key, Function<V, String> value) {
        StringJoiner entries = new StringJoiner(", ", "{", "}");
        for (Map.Entry<K, V> entry : map.entrySet()) {
            entries.add(key.apply(entry.getKey()) + "=" + value.apply(entry.getValue()));
        }
        return entries.toString();
    }

    public static <T> String optional(Optional<T> item, Function<? super T, String> encode) {
        return item.map(present -> "Optional[" + encode.apply(present) + "]").orElse("Optional.empty");
    }

    public static String digest(Digest digest) {
        return HexFormat.of().toHexDigits(digest.high()) + HexFormat.of().toHexDigits(digest.low());
    }

    /** The zone's name, with the version of its rules. */
    public static String zone(Zone zone) {
        return zone.signature();
    }

    public static String symbols(FormatSymbols symbols) {
        return node("FormatSymbols")
                .field("byKeyword", map(new TreeMap<>(symbols.byKeyword()), keyword -> keyword, EncodedText::texts))
                .end();
    }

    public static String relation(Relation relation) {
        String namespace = relation.name().schema();
        return node("Relation")
                .field(
                        "name",
                        (namespace == null ? "" : namespace + ".")
                                + relation.name().name())
                .field("schema", schema(relation.schema()))
                .end();
    }

    public static String schema(Schema schema) {
        return node("Schema")
                .field("columns", list(schema.columns(), EncodedText::column))
                .field("key", optional(schema.key(), EncodedText::numbers))
                .end();
    }

    private static String column(Column column) {
        return node("Column")
                .field("name", column.name())
                .field("type", column.type().name())
                .field("nullable", column.nullable())
                .end();
    }
}
