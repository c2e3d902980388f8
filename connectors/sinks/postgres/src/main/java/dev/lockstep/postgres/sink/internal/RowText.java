package dev.lockstep.postgres.sink.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes a view's rows in the text that PostgreSQL reads back exactly. */
record RowText(Schema schema) {
    @Nullable
    String[] values(byte[] row) {
        List<@Nullable Object> values = RowReader.valuesOf(row);
        @Nullable String[] texts = new String[values.size()];
        for (int index = 0; index < texts.length; index++) {
            Object value = values.get(index);
            if (value != null) {
                texts[index] = TextForm.format(schema.columns().get(index).type(), value);
            }
        }
        for (int index = 0; index < texts.length; index++) {
            String text = texts[index];
            if (text != null && text.indexOf(0) >= 0) {
                throw ErrorCode.SINK_VIEW_FAILED
                        .error("PostgreSQL's text cannot hold a NUL character")
                        .with(
                                Fact.KEY,
                                schema.key().map(key -> keyOf(key, texts)).orElse(null))
                        .with(Fact.COLUMN, schema.names().get(index));
            }
        }
        return texts;
    }

    private static String keyOf(List<Integer> key, @Nullable String[] texts) {
        return withoutNul(
                key.stream().map(index -> String.valueOf(texts[index])).collect(joining(", ", "(", ")")));
    }

    static String withoutNul(String text) {
        return text.replace("\0", "\\0");
    }

    /** An array of text for each column. */
    List<Object> byColumn(List<byte[]> rows) {
        String[][] columns = new String[schema.columns().size()][rows.size()];
        for (int row = 0; row < rows.size(); row++) {
            @Nullable String[] values = values(rows.get(row));
            for (int column = 0; column < columns.length; column++) {
                String value = values[column];
                if (value != null) {
                    columns[column][row] = value;
                }
            }
        }
        return List.<Object>of((Object[]) columns);
    }

    /** A line for COPY of each copy of each insertion, and then null. */
    Supplier<byte @Nullable []> lines(Changes insertions) {
        return new Supplier<byte @Nullable []>() {
            private byte[] line = {};
            private long copiesLeft;

            @Override
            public byte @Nullable [] get() {
                if (copiesLeft == 0) {
                    Change insertion = insertions.next();
                    if (insertion == null) {
                        return null;
                    }
                    line = line(requireNonNull(insertion.after()));
                    copiesLeft = insertion.copies();
                }
                copiesLeft--;
                return line;
            }
        };
    }

    private byte[] line(byte[] row) {
        StringJoiner line = new StringJoiner("\t", "", "\n");
        for (String value : values(row)) {
            line.add(value == null ? "\\N" : escape(value));
        }
        return line.toString().getBytes(UTF_8);
    }

    private static String escape(String value) {
        return value.replace("\\", "\\\\")
                .replace("\t", "\\t")
                .replace("\n", "\\n")
                .replace("\r", "\\r");
    }
}
