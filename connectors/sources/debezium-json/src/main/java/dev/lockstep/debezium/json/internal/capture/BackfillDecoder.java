package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.value.DecodingContext;
import dev.lockstep.debezium.json.internal.value.RowDecoder.OtherTypes;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the earlier events of tables that a store wants after its first snapshot. Its caller puts the events in order and
 * makes a snapshot of the result: {@code EventFileBackfill} for a file, and {@link RecordBackfill} for topics.
 */
public final class BackfillDecoder {
    private final DecodingContext decoding;
    private final TableRouter tables;
    private final List<TableDecoder> wanted;
    private final boolean seesFollowedTables;
    private final DefinedScales scales = new DefinedScales();
    private final List<UnloggedChange> misread = new ArrayList<>();
    private DeclaredCascades cascades;

    /** @param seesFollowedTables whether the events of the other tables come too, and so show when a cascade is set off */
    public BackfillDecoder(
            BatchingWriter out,
            List<TypedTable> wantedTables,
            DecoderState decoderState,
            ConnectorSettings settings,
            boolean seesFollowedTables) {
        this.seesFollowedTables = seesFollowedTables;
        decoding = new DecodingContext(decoderState.observations(), settings);
        tables = new TableRouter(decoderState.schemas(), skipped -> {});
        wanted = wantedTables.stream()
                .map(table -> new TableDecoder(out, table, OtherTypes.UNDECODABLE, decoding))
                .toList();
        // The followed tables are not decoded. They are listed so that a wanted table of the same name gets none of
        // their events.
        Stream<TableDecoder> followed = out.followed().stream()
                .filter(table -> wanted.stream().noneMatch(own -> own.number() == table.number()))
                .map(table -> new TableDecoder(out, table, OtherTypes.REFUSED, decoding));
        tables.capture(Stream.concat(wanted.stream(), followed).toList());
        cascades = newCascades();
    }

    private DeclaredCascades newCascades() {
        return new DeclaredCascades(seesFollowedTables ? tables.captured() : wanted);
    }

    public List<TableDecoder> wanted() {
        return wanted;
    }

    /** As {@link TableRouter#nameConflictOf}. */
    public Optional<LockstepException> nameConflictOf(TableDecoder table) {
        return tables.nameConflictOf(table);
    }

    /** The table of an event, or null if that is not wanted. */
    @Nullable
    public TableDecoder tableOf(DebeziumEvent event) {
        TableDecoder table = tables.find(event.origin());
        return table != null && wanted.contains(table) ? table : null;
    }

    /** Takes a schema change record, which may define a table of the snapshot. */
    void define(DebeziumEvent event) {
        scales.note(event);
    }

    /** What a schema change record has done to the wanted tables. */
    public List<UnloggedChange> changesBy(MySqlStatement statement, DebeziumEvent event) {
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
    public List<UnloggedChange> cascadesOf(DebeziumEvent change) {
        return ofWanted(cascades.triggeredBy(change));
    }

    private List<UnloggedChange> ofWanted(List<UnloggedChange> changes) {
        return changes.isEmpty()
                ? changes
                : changes.stream()
                        .filter(change -> wanted.contains(change.table()))
                        .toList();
    }

    /** The columns whose decimals were read at another scale than the source has. */
    public List<UnloggedChange> misreadColumns() {
        checkScales();
        return misread;
    }

    private void checkScales() {
        misread.addAll(ofWanted(scales.takeMisread(tables, decoding)));
    }

    /** Forgets the events so far, since a second snapshot replaces them. */
    public void startOver() {
        cascades = newCascades();
        misread.clear();
    }

    public DecoderState decoderState() {
        return new DecoderState(decoding.letters(), tables.schemas());
    }
}
