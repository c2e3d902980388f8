package dev.lockstep.debezium.json.internal;

import dev.lockstep.debezium.json.internal.RowDecoder.OtherTypes;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the earlier events of tables that a store wants after its first snapshot. Its caller puts the events in order and
 * makes a snapshot of the result: {@code LateSnapshot} for a file, and {@link RecordBackfill} for topics.
 */
final class BackfillDecoder {
    private final Clues clues;
    private final Tables tables;
    private final List<CapturedTable> wanted;
    private final boolean seesFollowedTables;
    private final DefinedScales scales = new DefinedScales();
    private final List<UnloggedChange> misread = new ArrayList<>();
    private DeclaredCascades cascades;

    /** @param seesFollowedTables whether the events of the other tables come too, and so show when a cascade is set off */
    BackfillDecoder(
            BatchingWriter out,
            List<SourceTable> wantedTables,
            Memo memo,
            ConnectorSettings settings,
            boolean seesFollowedTables) {
        this.seesFollowedTables = seesFollowedTables;
        clues = new Clues(memo.clues(), settings);
        tables = new Tables(memo.schemas(), skipped -> {});
        wanted = wantedTables.stream()
                .map(table -> new CapturedTable(out, table, OtherTypes.UNDECODABLE, clues))
                .toList();
        // The followed tables are not decoded. They are listed so that a wanted table of the same name gets none of
        // their events.
        Stream<CapturedTable> followed = out.followed().stream()
                .filter(table -> wanted.stream().noneMatch(own -> own.number() == table.number()))
                .map(table -> new CapturedTable(out, table, OtherTypes.REFUSED, clues));
        tables.capture(Stream.concat(wanted.stream(), followed).toList());
        cascades = newCascades();
    }

    private DeclaredCascades newCascades() {
        return new DeclaredCascades(seesFollowedTables ? tables.captured() : wanted);
    }

    List<CapturedTable> wanted() {
        return wanted;
    }

    /** As {@link Tables#rivalryOf}. */
    Optional<LockstepException> rivalryOf(CapturedTable table) {
        return tables.rivalryOf(table);
    }

    /** The table of an event, or null if that is not wanted. */
    @Nullable
    CapturedTable tableOf(Event event) {
        CapturedTable table = tables.find(event.origin());
        return table != null && wanted.contains(table) ? table : null;
    }

    /** Takes a schema change record, which may define a table of the snapshot. */
    void define(Event event) {
        scales.note(event);
    }

    /** What a schema change record has done to the wanted tables. */
    List<UnloggedChange> changesBy(MySqlStatement statement, Event event) {
        define(event);
        if (!event.origin().isSnapshot()) {
            // The statement may drop the table or change its scales, so the rows before it are judged first.
            checkScales();
        }
        List<UnloggedChange> changes = ofWanted(StatementEffects.changesBy(statement, tables));
        for (UnloggedChange change : changes) {
            misread.removeIf(earlier -> change.empties() && earlier.table().equals(change.table()));
        }
        return changes;
    }

    /** What the cascades that a change sets off may have done to the wanted tables. */
    List<UnloggedChange> cascadesOf(Event change) {
        return ofWanted(cascades.setOffBy(change));
    }

    private List<UnloggedChange> ofWanted(List<UnloggedChange> changes) {
        return changes.isEmpty()
                ? changes
                : changes.stream()
                        .filter(change -> wanted.contains(change.table()))
                        .toList();
    }

    /** The columns whose decimals were read at another scale than the source has. */
    List<UnloggedChange> misreadColumns() {
        checkScales();
        return misread;
    }

    private void checkScales() {
        misread.addAll(ofWanted(scales.takeMisread(tables, clues)));
    }

    /** Forgets the events so far, since a second snapshot replaces them. */
    void startOver() {
        cascades = newCascades();
        misread.clear();
    }

    Memo memo() {
        return new Memo(clues.letters(), tables.schemas());
    }
}
