package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.source.TableReporter;
import java.util.Set;

/**
 * A change that MySQL or MariaDB may have made to a table's rows with no event.
 *
 * @param columns those that it has changed, or none if it concerns whole rows
 * @param empties whether it leaves no row, so that the events after it tell all
 * @param cause what the views that read it fail with
 */
public record UnloggedChange(TableDecoder table, Set<String> columns, boolean empties, LockstepException cause) {
    static UnloggedChange of(TableDecoder table, Set<String> columns, LockstepException cause) {
        // A row whose key has changed cannot be found again.
        return new UnloggedChange(
                table,
                table.keyColumnsAmong(columns).isEmpty() ? columns : Set.of(),
                false,
                table.withTableName(cause));
    }

    /** Whether a cascade caused it, which can change rows again at any time. */
    public boolean isCascade() {
        return cause.code() == ErrorCode.VIEW_MAY_DIFFER;
    }

    public boolean isOfRows() {
        return columns.isEmpty();
    }

    /**
     * Whether the connector's next snapshot is sure to come and to make the table right. It would not help against a cascade,
     * which goes on afterwards.
     */
    public boolean isSettledBySnapshot(ConnectorSettings settings) {
        return isOfRows() && !empties && !isCascade() && settings.snapshotsAtEachStart();
    }

    public void reportColumnsTo(TableReporter reporter) {
        reporter.columnsChanged(table.source(), columns, "different: " + cause.plainMessage());
    }
}
