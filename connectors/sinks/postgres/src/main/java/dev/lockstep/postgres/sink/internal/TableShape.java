package dev.lockstep.postgres.sink.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.postgres.client.internal.PostgresClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A view's columns as SQL, and the index by which a row is found.
 *
 * <p>A key of short values that are never null gets a unique index. Any other key, or the whole row where there is none,
 * is indexed by its hash, since a btree's equality misses nulls and its entries hold at most a third of a page.
 *
 * @param types those of the table's columns, as PostgreSQL's format_type writes them. One can be wider than the view's.
 */
record TableShape(Schema schema, List<String> types) {
    private static final int MAX_INDEX_COLUMNS = 32;
    /** A btree entry takes 2,704 bytes, with its header and padding. */
    private static final int MAX_KEY_BYTES = 2000;

    private static final int FIXED_BYTES = 16;

    /** With exactly the view's types. */
    TableShape(Schema schema) {
        this(schema, schema.types().stream().map(TableShape::spelled).toList());
    }

    /** With the types that a table has, by quoted name, wherever they hold the view's values. */
    TableShape storedAs(Map<String, String> stored) {
        IntFunction<String> storedType = index -> stored.getOrDefault(name(index), type(index));
        return new TableShape(
                schema,
                IntStream.range(0, types.size())
                        .mapToObj(index -> TypeWidths.holds(storedType.apply(index), type(index))
                                ? storedType.apply(index)
                                : type(index))
                        .toList());
    }

    /** As in {@code "id" integer, "name" text}. */
    String definition() {
        return list(index -> name(index) + " " + type(index));
    }

    /** Something for each column, with commas between. */
    String list(IntFunction<String> item) {
        return IntStream.range(0, schema.columns().size()).mapToObj(item).collect(joining(", "));
    }

    String name(int index) {
        return PostgresClient.quote(
                Identifiers.column(schema.columns().get(index).name()));
    }

    String type(int index) {
        return types.get(index);
    }

    private static String spelled(Type type) {
        boolean isPlain = type.precision() == Type.UNLIMITED;
        String modifier = isPlain ? "" : "(" + type.precision() + ")";
        return switch (type.kind()) {
            case NUMERIC -> isPlain ? "numeric" : "numeric(" + type.precision() + "," + type.scale() + ")";
            case TEXT, OTHER -> isPlain ? "text" : "character varying" + modifier;
            case CHAR -> isPlain ? "bpchar" : "character" + modifier;
            case TIME -> "time" + modifier + " without time zone";
            case INTERVAL, JSON, JSONB -> type.name();
            case ARRAY -> spelled(type.element()) + "[]";
            case ENUM -> "text";
            case TIMESTAMP -> "timestamp" + modifier + " without time zone";
            case TIMESTAMPTZ -> "timestamp" + modifier + " with time zone";
            case BOOLEAN, SMALLINT, INTEGER, BIGINT, REAL, DOUBLE, DATE, UUID, BYTEA ->
                type.kind().sqlName();
        };
    }

    /** What to index, which is nothing where there is at most one row. */
    Optional<String> indexed() {
        if (schema.orderColumns().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(hasPlainKey() ? key(this::name) : hash(this::name));
    }

    /** The condition that a stored row is exactly a given one. Unlike equality, it tells 2.5 from 2.50. */
    String matches(IntFunction<String> stored, IntFunction<String> given) {
        String sameImage = "record_image_eq(ROW(" + list(stored) + "), ROW(" + list(given) + "))";
        if (schema.orderColumns().isEmpty()) {
            return sameImage;
        }
        String sameKey =
                hasPlainKey() ? "(" + key(stored) + ") = (" + key(given) + ")" : hash(stored) + " = " + hash(given);
        return sameKey + " AND " + sameImage;
    }

    private String key(IntFunction<String> value) {
        return schema.orderColumns().stream().map(value::apply).collect(joining(", "));
    }

    private String hash(IntFunction<String> value) {
        return "hash_record_extended(ROW(" + key(index -> value.apply(index) + castForHash(index)) + "), 0)";
    }

    /** PostgreSQL has no hash of a json. */
    private String castForHash(int index) {
        Type type = schema.columns().get(index).type();
        return type.isOrdered() ? "" : type.kind() == Kind.ARRAY ? "::text[]" : "::text";
    }

    boolean hasPlainKey() {
        List<Column> key =
                schema.orderColumns().stream().map(schema.columns()::get).toList();
        return schema.key().isPresent()
                && key.size() <= MAX_INDEX_COLUMNS
                && key.stream().noneMatch(Column::nullable)
                && key.stream().mapToLong(column -> maxBytes(column.type())).sum() <= MAX_KEY_BYTES;
    }

    private static long maxBytes(Type type) {
        return switch (type.kind()) {
            case JSON, JSONB, ARRAY -> Integer.MAX_VALUE;
            case ENUM ->
                FIXED_BYTES
                        + 4L
                                * type.labels().stream()
                                        .mapToInt(String::length)
                                        .max()
                                        .orElse(0);
            case TEXT, CHAR, OTHER, BYTEA, NUMERIC ->
                type.precision() == Type.UNLIMITED ? Integer.MAX_VALUE : FIXED_BYTES + 4L * type.precision();
            case BOOLEAN, SMALLINT, INTEGER, BIGINT, REAL, DOUBLE, DATE, TIMESTAMP, TIMESTAMPTZ, TIME, INTERVAL, UUID ->
                FIXED_BYTES;
        };
    }
}
