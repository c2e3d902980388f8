package dev.lockstep.http.internal;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.transaction.internal.kv.KeyRange;
import java.util.List;

/** Reads the values with which a request's keys must start. They compare as in SQL, so 2.5 finds 2.50. */
final class KeyParameter {
    private static final String NULL = "\\N";

    private KeyParameter() {}

    /** Takes each value as PostgreSQL's text. As in COPY, {@code \N} is null, so a leading backslash can be doubled. */
    static KeySpans of(Schema schema, List<String> values) {
        List<Column> key = schema.key().orElse(List.of()).stream()
                .map(schema.columns()::get)
                .toList();
        if (values.size() > key.size()) {
            throw UrlParameters.refused(
                    schema.key().isEmpty()
                            ? "the view has no key"
                            : "the view's key is only "
                                    + key.stream().map(Column::name).toList());
        }
        KeyWriter writer = new KeyWriter();
        for (int part = 0; part < values.size(); part++) {
            put(key.get(part), values.get(part), writer);
        }
        byte[] prefix = writer.finish();
        return KeySpans.of(List.of(new KeySpans.Span(prefix, KeyRange.pastPrefix(prefix))));
    }

    private static void put(Column column, String value, KeyWriter writer) {
        if (value.equals(NULL)) {
            writer.putNull();
            return;
        }
        try {
            String text = value.startsWith("\\\\") ? value.substring(1) : value;
            writer.putValue(column.type().layout(), TextForm.parse(column.type(), text));
        } catch (LockstepException e) {
            throw UrlParameters.refused(e.plainMessage()).with(Fact.COLUMN, column.name());
        }
    }
}
