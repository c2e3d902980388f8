package dev.lockstep.format.internal.output.print;

import dev.lockstep.format.internal.output.RowOutput;
import dev.lockstep.format.internal.type.Schema;
import java.io.IOException;
import java.io.OutputStream;

/** A revision as a table for people. */
final class TableRows implements RowOutput {
    private final Schema schema;
    private final TextTable table;

    TableRows(Schema schema, OutputStream out) {
        this.schema = schema;
        this.table = TextTable.of(schema, out);
    }

    @Override
    public void row(byte[] row) throws IOException {
        table.add("", schema, row);
    }

    @Override
    public void finish() throws IOException {
        table.end();
    }
}
