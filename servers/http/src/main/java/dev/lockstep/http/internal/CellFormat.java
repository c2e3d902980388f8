package dev.lockstep.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a view's values are written: as JSON's own, or all as text, since JavaScript would round a bigint or a numeric. */
record CellFormat(Schema source, boolean asText) {
    static boolean isText(UrlParameters parameters) {
        String form = parameters.text("cells").orElse("json");
        if (!List.of("json", "text").contains(form)) {
            throw UrlParameters.refused("cells is json or text, not '" + form + "'");
        }
        return form.equals("text");
    }

    Schema schema() {
        if (!asText) {
            return source;
        }
        List<Column> texts = source.columns().stream()
                .map(column -> new Column(column.name(), Type.of(Kind.TEXT), column.nullable()))
                .toList();
        return new Schema(texts, source.key());
    }

    byte[] row(byte[] row) {
        if (!asText) {
            return row;
        }
        RowReader cells = new RowReader().wrap(row);
        RowWriter texts = new RowWriter();
        for (Column column : source.columns()) {
            cells.next();
            Object value = cells.value();
            texts.putValue(
                    value == null ? null : TextForm.format(column.type(), value).getBytes(UTF_8));
        }
        return texts.finish();
    }

    byte @Nullable [] rowIfAny(byte @Nullable [] row) {
        return row == null ? null : row(row);
    }
}
