package dev.lockstep.format.internal.output.print;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.output.RowOutput;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A revision as PostgreSQL's {@code COPY ... CSV HEADER} writes it, where null is empty and empty text is quoted. */
final class CsvRows implements RowOutput {
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",\r\n]|\\A\\z");

    /** Some spreadsheets drop leading blanks, and some take the full-width signs for the plain ones. */
    private static final Pattern FORMULA = Pattern.compile("[\t\r\n]| *[-=+@\uFF0D\uFF1D\uFF0B\uFF20]");

    /** A spreadsheet may be set to split at these, and what follows would then start a cell. */
    private static final Pattern FORMULA_AFTER_SEPARATOR = Pattern.compile("(?<=[;\t\r\n])(?=[ \"]*[-=+@])");

    private final List<Column> columns;
    private final boolean guardsFormulas;
    private final OutputStream out;

    CsvRows(Schema schema, boolean guardsFormulas, OutputStream out) throws IOException {
        this.guardsFormulas = guardsFormulas;
        this.columns = schema.columns();
        this.out = out;
        write(schema.names().stream().map(name -> quoted(guarded(name))).toList());
    }

    @Override
    public void row(byte[] row) throws IOException {
        List<String> fields = new ArrayList<>();
        for (Object value : RowReader.valuesOf(row)) {
            fields.add(value == null ? "" : field(columns.get(fields.size()).type(), value));
        }
        write(fields);
    }

    private String field(Type type, Object value) {
        String text = TextForm.print(type, value);
        return quoted(type.kind().isNumber() ? text : guarded(text));
    }

    /** An apostrophe makes a spreadsheet take a cell as text. */
    private String guarded(String text) {
        if (!guardsFormulas) {
            return text;
        }
        return (FORMULA.matcher(text).lookingAt() ? "'" : "")
                + FORMULA_AFTER_SEPARATOR.matcher(text).replaceAll("'");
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
