package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent.Operation;
import dev.lockstep.spi.Notices;
import java.util.List;

/**
 * Warns when a table's events lack nullable columns, since a tool may have dropped the nulls, and names the setting for that.
 */
final class AbsentFieldWarnings {
    private final ConnectorSettings settings;
    private final Notices notices;

    AbsentFieldWarnings(ConnectorSettings settings, Notices notices) {
        this.settings = settings;
        this.notices = new DistinctNotices(notices);
    }

    /** Examines the event that the table has just decoded. */
    void examine(TableDecoder table, DebeziumEvent event) {
        boolean hasNewRow = event.operation() != Operation.DELETE && event.operation() != Operation.TRUNCATE;
        if (!hasNewRow || !table.mapping().takeChange()) {
            return;
        }
        List<String> absent = table.mapping().absentNullables().stream()
                .filter(column -> !table.source().altered().contains(column))
                .toList();
        if (!absent.isEmpty() && !settings.absentIsNull()) {
            notices.warn("An event of " + table.name() + " lacks " + String.join(", ", absent)
                    + ". If a field that is absent stands for null, say so with --debezium absent.fields=null,"
                    + " in a new store or a rebuild from the source.");
        }
    }
}
