package dev.lockstep.format.internal.output.print;

import dev.lockstep.format.Columns;
import dev.lockstep.format.Row;
import dev.lockstep.format.internal.delivery.EncodedRow;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import dev.lockstep.format.internal.output.ArrowRows;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.output.RowOutput;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Prints rows in some format. Unlike {@link RowOutput}, it takes the public types, so the command needs no others. */
public final class RowPrinter implements AutoCloseable {
    private final RowOutput output;

    private RowPrinter(RowOutput output) {
        this.output = output;
    }

    public static RowPrinter table(Columns columns, OutputStream out) {
        return new RowPrinter(new TableRows(schemaOf(columns), out));
    }

    /** A JSON reader keeps one member of a name, so a second {@code id} becomes {@code id_2}. */
    public static RowPrinter json(Columns columns, OutputStream out) throws IOException {
        return new RowPrinter(new JsonLines(withDistinctNames(schemaOf(columns)), out));
    }

    public static RowPrinter csv(Columns columns, boolean guardsFormulas, OutputStream out) throws IOException {
        return new RowPrinter(new CsvRows(schemaOf(columns), guardsFormulas, out));
    }

    public static RowPrinter arrow(Columns columns, OutputStream out) {
        return new RowPrinter(new ArrowRows(schemaOf(columns), out));
    }

    static Schema schemaOf(Columns columns) {
        return ((SchemaColumns) columns).schema();
    }

    private static Schema withDistinctNames(Schema schema) {
        Set<String> taken = new HashSet<>(schema.names());
        Set<String> seen = new HashSet<>();
        List<Column> columns = new ArrayList<>();
        for (Column column : schema.columns()) {
            String name = column.name();
            if (!seen.add(name)) {
                for (int number = 2; !taken.add(name); number++) {
                    name = column.name() + "_" + number;
                }
            }
            columns.add(new Column(name, column.type(), column.nullable()));
        }
        return new Schema(columns, schema.key());
    }

    public void print(Row row) throws IOException {
        output.row(((EncodedRow) row).cells());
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
