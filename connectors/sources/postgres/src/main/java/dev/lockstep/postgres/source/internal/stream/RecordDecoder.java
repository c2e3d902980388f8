package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.database.internal.ChangedColumns;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.database.internal.TableChange.Operation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableLoss;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.row.ColumnMapping;
import dev.lockstep.postgres.source.internal.row.SentColumn;
import dev.lockstep.postgres.source.internal.row.TextRowAligner;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Turns one table's events into changes in the store's columns, and reports each column that they show as changed. */
public final class RecordDecoder {
    private final TypedTable table;
    private final long oid;
    private final PostgresSession session;
    private final Consumer<ChangedColumns> alterations;
    private final Set<String> reported;
    private final Set<Long> senders;
    private final boolean isPartitioned;

    /** By sender, the format of its latest event. */
    private final Map<Long, RowFormat> formats = new HashMap<>();

    /** How to decode the events that have these fields. The aligner takes only the texts at the used indexes. */
    private record RowFormat(
            List<Field> fields,
            List<SentColumn> columns,
            List<Integer> used,
            TextRowAligner aligner,
            boolean identifiesRows) {}

    public RecordDecoder(TypedTable table, PostgresSession session, Consumer<ChangedColumns> alterations) {
        this.table = table;
        this.oid = TableOrigin.of(table).table();
        this.senders = TableOrigin.of(table).senders();
        this.isPartitioned = table.relation().isPartitioned();
        this.session = session;
        this.alterations = alterations;
        this.reported = new HashSet<>(table.altered());
    }

    public TypedTable table() {
        return table;
    }

    /** The OIDs of the table and of its known partitions. */
    public Set<Long> senders() {
        return senders;
    }

    public boolean isPartitioned() {
        return isPartitioned;
    }

    /** Throws SCHEMA_CHANGED at an event from which on the table cannot be followed. */
    public TableChange decode(ChangeEvent event) {
        if (!isPartitioned) {
            requireName(event.name());
        }
        Operation operation = event.operation();
        if (operation == Operation.TRUNCATE) {
            return isPartitioned ? TableChange.truncation(Set.of(event.table())) : TableChange.truncation();
        }
        Struct before = event.value().getStruct("before");
        Struct after = event.value().getStruct("after");
        RowFormat sent = formatOf(event);
        if (operation != Operation.INSERT && !sent.identifiesRows) {
            throw TableLoss.of(
                    table,
                    "the log no longer names rows by the columns under which the store keeps them",
                    definition(sent.columns));
        }
        // An old row has nulls in place of the columns that do not identify it.
        return new TableChange(
                operation,
                before == null ? null : sent.aligner.align(texts(before, sent, event), column -> {}),
                after == null
                        ? null
                        : sent.aligner.align(
                                texts(after, sent, event), column -> report(Set.of(column), sent.columns)));
    }

    private void requireName(RelationName sent) {
        RelationName stored = table.name();
        if (!sent.name().equals(stored.name())
                || (stored.schema() != null && !stored.schema().equals(sent.schema()))) {
            throw TableLoss.of(table, "it was renamed to " + sent);
        }
    }

    private RowFormat formatOf(ChangeEvent event) {
        List<Field> fields = event.image().schema().fields();
        RowFormat format = formats.get(event.table());
        if (format != null && format.fields.equals(fields)) {
            return format;
        }
        List<SentColumn> columns = new ArrayList<>(event.columns());
        if (isPartitioned) {
            columns.add(SentColumn.PARTITION);
        }
        ColumnMapping mapping = ColumnMapping.inEvent(table, columns, () -> TableDefinition.read(session, oid));
        report(mapping.changed(), columns);
        boolean identifiesRows = table.relation().schema().orderColumns().stream()
                .map(mapping.places()::get)
                .allMatch(place ->
                        place == TableDefinition.NOT_SENT || columns.get(place).identifiesRows());
        format = new RowFormat(
                fields,
                columns,
                mapping.usedPlaces(),
                new TextRowAligner(table.relation(), mapping.narrowed()),
                identifiesRows);
        formats.put(event.table(), format);
        return format;
    }

    private static @Nullable String[] texts(Struct image, RowFormat sent, ChangeEvent event) {
        @Nullable String[] texts = new String[sent.used.size()];
        for (int i = 0; i < texts.length; i++) {
            int place = sent.used.get(i);
            // The partition comes after the fields. A plain get would answer a null with the column's default.
            texts[i] = place == sent.fields.size()
                    ? Long.toString(event.table())
                    : (String) image.getWithoutDefault(sent.fields.get(place).name());
        }
        return texts;
    }

    private void report(Set<String> changed, List<SentColumn> sent) {
        if (!reported.containsAll(changed)) {
            Set<String> fresh = new LinkedHashSet<>(changed);
            fresh.removeAll(reported);
            reported.addAll(fresh);
            alterations.accept(new ChangedColumns(fresh, definition(sent)));
        }
    }

    /**
     * Describes the table for people: from the catalog, which knows more, unless the change has been undone there.
     */
    private String definition(List<SentColumn> sent) {
        return TableDefinition.read(session, oid)
                .map(now -> now.relation().schema())
                .filter(now -> !now.equals(table.relation().schema()))
                .orElseGet(() -> SentColumn.schemaOf(sent))
                .describe();
    }
}
