package dev.lockstep.cli;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.output.ArrowRows;
import dev.lockstep.format.internal.output.JsonLines;
import dev.lockstep.format.internal.output.RowOutput;
import dev.lockstep.format.internal.type.Schema;
import java.io.IOException;
import java.io.OutputStream;
import picocli.CommandLine.Option;

/** The options of the commands that print rows. */
final class RowFormatOptions {
    enum Format {
        TABLE,
        JSON,
        CSV,
        ARROW
    }

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), json, csv or arrow.")
    Format format = Format.TABLE;

    @Option(
            names = "--guard-formulas",
            description = "In CSV, put an apostrophe before text that a spreadsheet would run as a formula.")
    boolean guardsFormulas;

    void check() {
        if (guardsFormulas && format != Format.CSV) {
            throw ErrorCode.BAD_ARGUMENT.error("--guard-formulas is for --format csv");
        }
    }

    RowOutput open(Schema schema, OutputStream out) throws IOException {
        return switch (format) {
            case TABLE -> new TableRows(schema, out);
            case JSON -> new JsonLines(schema, out);
            case CSV -> new CsvRows(schema, guardsFormulas, out);
            case ARROW -> new ArrowRows(schema, out);
        };
    }
}
