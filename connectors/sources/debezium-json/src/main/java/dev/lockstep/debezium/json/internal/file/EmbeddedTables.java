package dev.lockstep.debezium.json.internal.file;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent.Operation;
import dev.lockstep.debezium.json.internal.event.SourceBlock;
import dev.lockstep.debezium.json.internal.scan.ByteSpan;
import dev.lockstep.debezium.json.internal.scan.JsonFields;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.debezium.json.internal.value.EmbeddedSchema;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Defines a table that the flow does not declare by the embedded schema of its first event. */
public final class EmbeddedTables {
    private EmbeddedTables() {}

    /** Reads up to the table's first event. It gives up at the first event of any table that has no embedded schema. */
    public static Optional<Relation> find(RelationName name, RecordSplitter records, ConnectorSettings settings)
            throws IOException {
        DebeziumEvent event = new DebeziumEvent();
        List<String> key = List.of();
        records.resumeAfter(RecordLocation.BEFORE_FIRST);
        while (records.next(event) == RecordSplitter.Outcome.RECORD) {
            SourceBlock origin = event.origin();
            ByteSpan schema = event.embeddedSchema();
            boolean isRow = origin.namesTable()
                    && event.operation() != Operation.NONE
                    && event.operation() != Operation.MESSAGE;
            if (isRow && schema == null) {
                break;
            }
            if (origin.namesTable()
                    && origin.table().equals(name.name())
                    && (name.schema() == null || name.schema().equals(origin.schema()))) {
                JsonValue hint = event.keyHint();
                key = hint == null ? key : keyIn(hint);
                if (isRow && schema != null) {
                    RelationName full = new RelationName(origin.schema(), origin.table());
                    return Optional.of(new Relation(
                            name,
                            define(
                                    full,
                                    EmbeddedSchema.columnsIn(schema),
                                    settings.keyOf(full).orElse(key))));
                }
            }
        }
        return Optional.empty();
    }

    private static Schema define(RelationName table, List<Column> columns, List<String> key) {
        Schema keyless = new Schema(columns, Optional.empty());
        List<Integer> indexes =
                key.stream().distinct().map(keyless.names()::indexOf).toList();
        if (indexes.isEmpty()
                || indexes.stream()
                        .anyMatch(
                                index -> index < 0 || !columns.get(index).type().isOrdered())) {
            throw ErrorCode.SQL_UNKNOWN_NAME
                    .error("the events give the table the columns " + keyless.describe()
                            + ", but no usable key among them; name it with" + " --debezium message.key.columns="
                            + table + ":COLUMN, or declare the table")
                    .with(Fact.TABLE, table);
        }
        return new Schema(columns, Optional.of(indexes));
    }

    private static List<String> keyIn(JsonValue hint) throws IOException {
        if (hint.token() == JsonToken.START_OBJECT) {
            JsonFields fields = hint.members();
            JsonValue payload = fields.find("payload");
            boolean isWrapped =
                    payload != null && payload.token() == JsonToken.START_OBJECT && fields.find("schema") != null;
            return List.of((payload != null && isWrapped ? payload.members() : fields).names());
        }
        List<String> key = new ArrayList<>();
        try (JsonParser json = hint.raw().parser()) {
            while (json.nextToken() != null) {
                if (json.isExpectedStartArrayToken() && "primaryKeyColumnNames".equals(json.currentName())) {
                    key.clear();
                    while (json.nextToken() == JsonToken.VALUE_STRING) {
                        key.add(json.getText());
                    }
                }
            }
        }
        return key;
    }
}
