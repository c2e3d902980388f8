package dev.lockstep.format.internal.output.print;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.output.TerminalText;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Aligned columns for a terminal. The first rows set the widths, so that a long table need not fit in memory. */
public final class TextTable {
    private static final int MEASURED_ROWS = 500;
    private static final int MAX_PADDED_WIDTH = 60;

    private record Line(String margin, List<String> cells) {}

    private final List<String> headings;
    private final List<Boolean> alignsRight;
    private final OutputStream out;
    private final List<Line> held = new ArrayList<>();
    private final int[] widths;
    private boolean started;

    public TextTable(List<String> headings, List<Boolean> alignsRight, OutputStream out) {
        this.headings = headings.stream().map(TerminalText::escape).toList();
        this.alignsRight = alignsRight;
        this.out = out;
        this.widths = this.headings.stream().mapToInt(TextTable::width).toArray();
    }

    static TextTable of(Schema schema, OutputStream out) {
        return new TextTable(
                schema.names(),
                schema.types().stream().map(type -> type.kind().isNumber()).toList(),
                out);
    }

    void add(String margin, Schema schema, byte[] row) throws IOException {
        List<@Nullable Object> values = RowReader.valuesOf(row);
        List<String> cells = new ArrayList<>();
        for (Column column : schema.columns()) {
            Object value = values.get(cells.size());
            cells.add(value == null ? "NULL" : TextForm.format(column.type(), value));
        }
        add(margin, cells);
    }

    public void add(String margin, List<String> cells) throws IOException {
        held.add(new Line(margin, cells.stream().map(TerminalText::escape).toList()));
        if (started || held.size() == MEASURED_ROWS) {
            release();
        }
    }

    /** Writes the rows that are held back, after the headings if those are still to come. */
    void release() throws IOException {
        if (!started) {
            for (Line line : held) {
                Arrays.setAll(
                        widths,
                        i -> Math.max(widths[i], Math.min(width(line.cells().get(i)), MAX_PADDED_WIDTH)));
            }
            String margin = " ".repeat(held.isEmpty() ? 0 : held.get(0).margin().length());
            write(new Line(margin, headings));
            write(new Line(margin, Arrays.stream(widths).mapToObj("-"::repeat).toList()));
            started = true;
        }
        for (Line line : held) {
            write(line);
        }
        held.clear();
    }

    public void end() throws IOException {
        release();
        out.flush();
    }

    private void write(Line line) throws IOException {
        StringJoiner text = new StringJoiner("  ", line.margin(), "\n");
        for (int i = 0; i < widths.length; i++) {
            String cell = line.cells().get(i);
            String padding = " ".repeat(Math.max(0, widths[i] - width(cell)));
            text.add(alignsRight.get(i) ? padding + cell : i == widths.length - 1 ? cell : cell + padding);
        }
        out.write(text.toString().getBytes(UTF_8));
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }
}
