package dev.lockstep.debezium.json.internal;

import dev.lockstep.debezium.json.internal.Event.Operation;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Says once where a table's events may have lost their nulls on the way, and names the setting that settles it. */
final class Doubts {
    private final ConnectorSettings settings;
    private final Consumer<String> notices;
    private final Set<String> voiced = new HashSet<>();

    Doubts(ConnectorSettings settings, Consumer<String> notices) {
        this.settings = settings;
        this.notices = notices;
    }

    /** Looks at the event that the table has just read. */
    void examine(CapturedTable table, Event event) {
        boolean hasNewRow = event.operation() != Operation.DELETE && event.operation() != Operation.TRUNCATE;
        if (!hasNewRow || !table.shape().takeChange()) {
            return;
        }
        List<String> absent = table.shape().absentNullables().stream()
                .filter(column -> !table.source().altered().contains(column))
                .toList();
        if (!absent.isEmpty() && !settings.absentIsNull()) {
            voice("An event of " + table.name() + " lacks " + String.join(", ", absent)
                    + ". If a field that is absent stands for null, say so with --debezium absent.fields=null,"
                    + " in a new store or a rebuild from the source.");
        }
    }

    private void voice(String doubt) {
        if (voiced.add(doubt)) {
            notices.accept(doubt);
        }
    }
}
