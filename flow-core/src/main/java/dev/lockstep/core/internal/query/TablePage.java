package dev.lockstep.core.internal.query;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.Storage;
import dev.lockstep.transaction.internal.StoredRow;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * As many of a table's rows as an engine reads under one hold of its lock, in key order.
 *
 * @param rest the keys that are left to read
 */
public record TablePage(List<Change> rows, KeySpans rest) {
    private static final int MAX_BYTES = 1 << 20;

    /** The cost of a row and of a seek, in bytes of the page's budget, so that many tiny rows or empty seeks also end a page. */
    private static final int ROW_BYTES = 128;

    private static final int SEEK_BYTES = 2048;

    public static TablePage of(Storage storage, int table, long version, KeySpans keys) {
        List<Change> rows = new ArrayList<>();
        long bytes = 0;
        try (FlowTransaction transaction = storage.begin(version)) {
            for (KeySpans.Span span : keys.spans()) {
                if (bytes >= MAX_BYTES) {
                    return new TablePage(rows, keys.from(span.from()));
                }
                bytes += SEEK_BYTES;
                for (Iterator<StoredRow> stored = transaction.source(table).range(span.from(), span.to());
                        stored.hasNext(); ) {
                    StoredRow row = stored.next();
                    if (bytes >= MAX_BYTES) {
                        return new TablePage(rows, keys.from(row.key()));
                    }
                    rows.add(Change.of(row.row(), row.copies()));
                    bytes += ROW_BYTES + row.row().length;
                }
            }
        }
        return new TablePage(rows, KeySpans.NONE);
    }

    public ByteSink write(ByteSink out) {
        return rest.write(out.putList(rows, row -> row.write(out)));
    }

    public static TablePage read(ByteSource in) {
        return new TablePage(in.getList(() -> requireNonNull(Change.read(in))), KeySpans.read(in));
    }
}
