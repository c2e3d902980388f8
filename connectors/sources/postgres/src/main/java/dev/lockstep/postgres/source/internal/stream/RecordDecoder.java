package dev.lockstep.postgres.source.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.database.internal.TableChange;
import dev.lockstep.database.internal.TableChange.Operation;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableLoss;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.row.ColumnMapping;
import dev.lockstep.postgres.source.internal.row.RecentLabels;
import dev.lockstep.postgres.source.internal.row.SentColumn;
import dev.lockstep.postgres.source.internal.row.SentRow;
import dev.lockstep.postgres.source.internal.row.TextRowAligner;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns one table's events into changes in the store's columns. The events may be older than its definition. */
public final class RecordDecoder {
    private final TypedTable table;
    private final long oid;
    private final PostgresSession session;
    private final Set<Long> senders;
    private final boolean isPartitioned;

    /** By sender, the format of its latest event. */
    private final Map<Long, RowFormat> formats = new HashMap<>();

    /** How to decode the events of one relation. */
    private final class RowFormat {
        private final SentRelation relation;
        private final List<SentColumn> columns = new ArrayList<>();
        /** The sender's OID, which is the last column of a partitioned table. */
        private final byte[] partition;

        private final TextRowAligner aligner;
        private final RecentLabels recentLabels;
        private final boolean identifiesRows;

        RowFormat(SentRelation relation) {
            this.relation = relation;
            partition = Long.toString(relation.oid()).getBytes(UTF_8);
            columns.addAll(relation.columns());
            if (isPartitioned) {
                columns.add(SentColumn.PARTITION);
            }
            ColumnMapping mapping = ColumnMapping.inEvent(table, columns, () -> TableDefinition.read(session, oid));
            identifiesRows = table.relation().schema().orderColumns().stream()
                    .map(mapping.places()::get)
                    .allMatch(place -> place == TableDefinition.NOT_SENT
                            || columns.get(place).identifiesRows());
            aligner = new TextRowAligner(table.relation(), mapping);
            recentLabels = new RecentLabels(table, mapping);
        }

        TableChange decode(ChangeEvent event) {
            SentRow before = event.hasOldRow() ? newRow() : null;
            SentRow after = event.operation() == Operation.DELETE ? null : newRow();
            event.readRows(before, after);
            if (after != null) {
                recentLabels.requireNoneIn(after, event.transaction());
            }
            // An old row has nulls in place of the columns that do not identify it.
            return new TableChange(
                    event.operation(),
                    before == null ? null : aligner.align(before, column -> {}),
                    after == null ? null : aligner.align(after, this::refuse));
        }

        private void refuse(String column) {
            throw TableLoss.of(table, "the column " + column + " has a null or a label that its definition rules out");
        }

        private SentRow newRow() {
            SentRow row = new SentRow(columns.size());
            if (isPartitioned) {
                row.setText(columns.size() - 1, partition, 0, partition.length);
            }
            return row;
        }
    }

    public RecordDecoder(TypedTable table, PostgresSession session) {
        this.table = table;
        this.oid = TableOrigin.of(table).table();
        this.senders = TableOrigin.of(table).senders();
        this.isPartitioned = table.relation().isPartitioned();
        this.session = session;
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
        Operation operation = event.operation();
        if (operation == Operation.TRUNCATE) {
            return isPartitioned ? TableChange.truncation(Set.of(event.table())) : TableChange.truncation();
        }
        RowFormat sent = formatOf(event.relation());
        if (operation != Operation.INSERT && !sent.identifiesRows) {
            throw TableLoss.of(table, "the log no longer names rows by the columns under which the store keeps them");
        }
        return sent.decode(event);
    }

    private RowFormat formatOf(SentRelation relation) {
        RowFormat format = formats.get(relation.oid());
        if (format == null || !format.relation.equals(relation)) {
            format = new RowFormat(relation);
            formats.put(relation.oid(), format);
        }
        return format;
    }
}
