package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.output.RowOutput;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A revision as PostgreSQL's {@code COPY ... CSV HEADER} writes it, where null is empty and empty text is quoted. */
final class CsvRows implements RowOutput {
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",\r\n]|\\A\\z");

    private final List<Column> columns;
    private final OutputStream out;

    CsvRows(Schema schema, OutputStream out) throws IOException {
        this.columns = schema.columns();
        this.out = out;
        write(schema.names().stream().map(CsvRows::quoted).toList());
    }

    @Override
    public void row(byte[] row) throws IOException {
        List<String> fields = new ArrayList<>();
        for (Object value : RowReader.valuesOf(row)) {
            fields.add(
                    value == null
                            ? ""
                            : quoted(TextForm.print(columns.get(fields.size()).type(), value)));
        }
        write(fields);
    }

    private static String quoted(String text) {
        return NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }

    private void write(List<String> fields) throws IOException {
        String line = String.join(",", fields);
        // Alone on a line, a backslash and a dot would end the data.
        out.write(((line.equals("\\.") ? '"' + line + '"' : line) + "\n").getBytes(UTF_8));
    }

    @Override
    public void finish() throws IOException {
        out.flush();
    }
}
