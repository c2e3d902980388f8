package dev.lockstep.debezium.json.internal.value;

import static java.util.stream.Collectors.joining;

import dev.lockstep.debezium.json.internal.scan.ByteSpan;
import dev.lockstep.debezium.json.internal.scan.JsonFields;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Maps the fields of a table's latest row image to its declared columns. The mapping is computed again only when the fields or
 * the embedded schema change.
 */
public final class FieldMapping {
    private static final int ABSENT = -1;

    private final List<Column> columns;
    private final int[] fieldOfColumn;
    private final FieldEncoding[] encodings;
    private final boolean[] retyped;

    /**
     * The columns that have come beside a field of the same name in another letter case. That field can then never stand in
     * for the column.
     */
    private final boolean[] hasNamesake;

    private final ColumnDefaults knownDefaults;

    /** For each column, the test for a value that may stand for null, or null. */
    private final List<@Nullable Predicate<JsonValue>> defaults = new ArrayList<>();

    private Map<String, String> statedDefaults = Map.of();
    private String[] fieldNames = {};
    private Map<String, FieldEncoding> stated = Map.of();
    private @Nullable ByteSpan embeddedSchema;
    private boolean asDeclared;
    private boolean hasChanged;

    public FieldMapping(List<Column> columns, ColumnDefaults knownDefaults) {
        this.columns = columns;
        this.knownDefaults = knownDefaults;
        fieldOfColumn = new int[columns.size()];
        encodings = new FieldEncoding[columns.size()];
        retyped = new boolean[columns.size()];
        hasNamesake = new boolean[columns.size()];
        Arrays.fill(fieldOfColumn, ABSENT);
        compare();
    }

    /** Takes the schema that came with the next images, if one did. */
    public void use(@Nullable ByteSpan schema) {
        if (schema == null ? embeddedSchema == null : embeddedSchema != null && schema.holdsSameAs(embeddedSchema)) {
            return;
        }
        stated = schema == null ? Map.of() : EmbeddedSchema.encodingsIn(schema);
        statedDefaults = schema == null ? Map.of() : EmbeddedSchema.defaultsIn(schema);
        embeddedSchema = schema == null ? null : schema.copy();
        compare();
    }

    public void follow(JsonFields image) {
        if (image.hasNames(fieldNames)) {
            return;
        }
        String[] names = image.names();
        Map<String, Integer> fields = new HashMap<>();
        for (int field = 0; field < names.length; field++) {
            if (fields.put(names[field], field) != null) {
                throw ErrorCode.EVENT_MALFORMED
                        .error("the row has a field twice")
                        .with(Fact.COLUMN, names[field]);
            }
        }
        fieldNames = names;
        for (int column = 0; column < fieldOfColumn.length; column++) {
            String name = columns.get(column).name();
            if (fields.containsKey(name)) {
                fieldOfColumn[column] = fields.get(name);
                hasNamesake[column] |= inOtherCase(name).length > 0;
            } else {
                int[] namesakes = inOtherCase(name);
                fieldOfColumn[column] = namesakes.length == 1 && !hasNamesake[column] ? namesakes[0] : ABSENT;
            }
        }
        compare();
    }

    /** The fields that have this name in another letter case, and are not declared under their own. */
    private int[] inOtherCase(String name) {
        return IntStream.range(0, fieldNames.length)
                .filter(field -> fieldNames[field].equalsIgnoreCase(name))
                .filter(field ->
                        columns.stream().noneMatch(column -> column.name().equals(fieldNames[field])))
                .toArray();
    }

    private void compare() {
        hasChanged = true;
        asDeclared = true;
        defaults.clear();
        for (int column = 0; column < encodings.length; column++) {
            Column declared = columns.get(column);
            String field = lacks(column) ? declared.name() : fieldNames[field(column)];
            encodings[column] = stated.getOrDefault(field, FieldEncoding.UNSTATED);
            retyped[column] = !encodings[column].suits(declared.type().kind());
            asDeclared &= !lacks(column) && !retyped[column];
            defaults.add(
                    stated.containsKey(field)
                            ? knownDefaults.embedded(declared, statedDefaults.get(field))
                            : knownDefaults.declared(declared));
        }
    }

    /** Whether every column is there, in a type that suits it. Further fields do not matter. */
    public boolean isAsDeclared() {
        return asDeclared;
    }

    /** Whether the mapping has changed since the last call. */
    public boolean takeChange() {
        boolean had = hasChanged;
        hasChanged = false;
        return had;
    }

    /** Whether an event has brought the column, and no embedded schema for it. */
    public boolean comesWithoutSchema(int column) {
        return fieldNames.length > 0 && !lacks(column) && encodings[column].form() == FieldEncoding.Form.UNSTATED;
    }

    /** Whether the column has a default that may stand for null. */
    boolean hasDefault(int column) {
        return defaults.get(column) != null;
    }

    boolean mayStandForNull(int column, JsonValue value) {
        Predicate<JsonValue> isDefault = defaults.get(column);
        return isDefault != null && isDefault.test(value);
    }

    public List<String> absentNullables() {
        return IntStream.range(0, columns.size())
                .filter(this::lacks)
                .mapToObj(columns::get)
                .filter(Column::nullable)
                .map(Column::name)
                .toList();
    }

    public boolean lacks(int column) {
        return fieldOfColumn[column] == ABSENT;
    }

    /** Whether the embedded schema gives a column a type that the declared one cannot come from. */
    public boolean isRetyped(int column) {
        return retyped[column];
    }

    int field(int column) {
        return fieldOfColumn[column];
    }

    FieldEncoding encoding(int column) {
        return encodings[column];
    }

    /** For people, as in {@code (id int32, name string)}, or {@code (id, name)} without an embedded schema. */
    public String describe() {
        return Arrays.stream(fieldNames)
                .map(name ->
                        stated.containsKey(name) ? name + " " + stated.get(name).name() : name)
                .collect(joining(", ", "(", ")"));
    }
}
