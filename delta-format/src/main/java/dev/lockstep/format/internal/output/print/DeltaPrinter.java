package dev.lockstep.format.internal.output.print;

import dev.lockstep.format.Columns;
import dev.lockstep.format.Manifest;
import dev.lockstep.format.Row;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.internal.delivery.EncodedRow;
import dev.lockstep.format.internal.delivery.ViewManifest;
import dev.lockstep.format.internal.output.ArrowDeltaRows;
import dev.lockstep.format.internal.output.ArrowDeltas;
import dev.lockstep.format.internal.output.DeltaOutput;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.row.ColumnChange;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Prints deltas in some format. Unlike {@link DeltaOutput}, it takes the public types, so the command needs no others. */
public final class DeltaPrinter implements AutoCloseable {
    private final DeltaOutput output;

    private DeltaPrinter(DeltaOutput output) {
        this.output = output;
    }

    public static DeltaPrinter table(Columns columns, OutputStream out) {
        return new DeltaPrinter(new TableDeltas(RowPrinter.schemaOf(columns), out));
    }

    public static DeltaPrinter json(Columns columns, OutputStream out) throws IOException {
        return new DeltaPrinter(new JsonLines(RowPrinter.schemaOf(columns), out));
    }

    public static DeltaPrinter arrow(Columns columns, OutputStream out) {
        return new DeltaPrinter(new ArrowDeltas(RowPrinter.schemaOf(columns), out));
    }

    /** Comes before the changes of a revision that has new columns. */
    public void changeColumns(Columns previous, Columns next) throws IOException {
        output.changeColumns(new ColumnChange(RowPrinter.schemaOf(previous), RowPrinter.schemaOf(next)));
    }

    /** Whether Arrow needs a new stream for such a revision. */
    public static boolean needsNewArrowStream(Columns previous, Columns next) {
        return !new ArrowDeltaRows(RowPrinter.schemaOf(next))
                .hasTypesOf(new ArrowDeltaRows(RowPrinter.schemaOf(previous)));
    }

    public void print(long revision, RowChange change) throws IOException {
        output.change(revision, cellsOf(change.before()), cellsOf(change.after()));
    }

    private static byte @Nullable [] cellsOf(@Nullable Row row) {
        return row == null ? null : ((EncodedRow) row).cells();
    }

    public void commit(Manifest manifest) throws IOException {
        output.commit(((ViewManifest) manifest).stored());
    }

    /** Passes on all that is printed, before a wait for more. */
    public void flush() throws IOException {
        output.flush();
    }

    /** Ends the output as whole, which closing alone does not. */
    public void finish() throws IOException {
        output.finish();
    }

    @Override
    public void close() {
        output.close();
    }
}
