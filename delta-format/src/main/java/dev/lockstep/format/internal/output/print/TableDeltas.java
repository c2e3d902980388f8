package dev.lockstep.format.internal.output.print;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.output.DeltaOutput;
import dev.lockstep.format.internal.output.TerminalText;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.type.Schema;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Deltas as diffs for people: each revision's removed and added rows, closed by a line for its commit. */
final class TableDeltas implements DeltaOutput {
    private final OutputStream out;
    private Schema schema;
    private @Nullable ColumnChange columnChange;
    private @Nullable TextTable table;

    TableDeltas(Schema schema, OutputStream out) {
        this.schema = schema;
        this.out = out;
    }

    @Override
    public void changeColumns(ColumnChange change) {
        columnChange = change;
        schema = change.to();
    }

    @Override
    public void change(long revision, byte @Nullable [] before, byte @Nullable [] after) throws IOException {
        if (table == null) {
            table = TextTable.of(schema, out);
        }
        if (before != null) {
            table.add("- ", columnChange == null ? schema : columnChange.from(), before);
        }
        if (after != null) {
            table.add("+ ", schema, after);
        }
    }

    @Override
    public void commit(StoredManifest manifest) throws IOException {
        if (table != null) {
            table.release();
            table = null;
        }
        String transaction = manifest.commit().transaction();
        String line = "= revision " + manifest.revision()
                + (transaction == null ? "" : ", transaction " + TerminalText.escape(transaction))
                + manifest.repair()
                        .map(repair -> ", a repair because " + TerminalText.escape(repair.cause()))
                        .orElse("")
                + ": "
                + count(manifest.changes(), "change") + ", "
                + count(manifest.totals().rows(), "row") + "\n";
        if (columnChange != null) {
            line += "  new columns: " + TerminalText.escape(columnChange.describe()) + "\n";
            columnChange = null;
        }
        out.write((line + "\n").getBytes(UTF_8));
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }
}
