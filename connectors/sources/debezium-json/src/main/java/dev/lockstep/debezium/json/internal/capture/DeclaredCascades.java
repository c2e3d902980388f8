package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent.Operation;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a foreign key that the flow declares may have changed rows, for which MySQL and MariaDB send no event. That is at
 * the first delete from its parent table, or at the first change of all if the parent's events are not read.
 */
final class DeclaredCascades {
    private record Declared(TableDecoder table, Caveat caveat) {}

    private final List<Declared> waiting = new ArrayList<>();
    private final Set<String> watched = new HashSet<>();
    private boolean hasChecked;

    /** @param tables the tables whose events are read */
    DeclaredCascades(List<TableDecoder> tables) {
        for (TableDecoder table : tables) {
            watched.add(table.name().name());
            table.caveats().stream()
                    .filter(caveat -> caveat.hazard() == Caveat.Hazard.FOREIGN_KEY)
                    .forEach(caveat -> waiting.add(new Declared(table, caveat)));
        }
    }

    /** The cascades that a change may have triggered. Each is given only once. */
    List<UnloggedChange> triggeredBy(DebeziumEvent change) {
        boolean isDelete = change.operation() == Operation.DELETE;
        if (waiting.isEmpty() || !change.origin().isBinlog() || (hasChecked && !isDelete)) {
            return List.of();
        }
        hasChecked = true;
        if (isDelete) {
            watched.remove(change.origin().table());
        }
        List<UnloggedChange> due = new ArrayList<>();
        for (Declared next = nextDue(); next != null; next = nextDue()) {
            waiting.remove(next);
            due.add(UnloggedChange.of(next.table(), next.caveat().columns(), error()));
            if (next.caveat().columns().isEmpty()) {
                watched.remove(next.table().name().name());
            }
        }
        return due;
    }

    private @Nullable Declared nextDue() {
        return waiting.stream()
                .filter(each -> !watched.contains(each.caveat().cause()))
                .findFirst()
                .orElse(null);
    }

    static LockstepException error() {
        return ErrorCode.VIEW_MAY_DIFFER
                .error(
                        "a foreign key's cascade may have changed rows, and MySQL sends no event for that. One that the flow declares"
                                + " stops views only at a delete from its parent, and is accepted by starting the flow with "
                                + Caveat.Hazard.CASCADE.acceptance())
                .with(Fact.REMEDY, Caveat.Hazard.CASCADE.acceptance());
    }
}
