package dev.lockstep.cli.internal.read;

import dev.lockstep.format.Columns;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.output.print.RowPrinter;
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

    RowPrinter open(Columns columns, OutputStream out) throws IOException {
        return switch (format) {
            case TABLE -> RowPrinter.table(columns, out);
            case JSON -> RowPrinter.json(columns, out);
            case CSV -> RowPrinter.csv(columns, guardsFormulas, out);
            case ARROW -> RowPrinter.arrow(columns, out);
        };
    }
}
