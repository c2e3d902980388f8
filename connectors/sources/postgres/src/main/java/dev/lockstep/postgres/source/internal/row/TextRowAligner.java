package dev.lockstep.postgres.source.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.row.TextCellParser;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import java.util.List;
import java.util.function.Consumer;

/**
 * Parses the server's texts into a row of the store's columns. A column that the store does not keep
 * gets a missing cell. The snapshot and the stream both use it, so a value has the
 * same bytes from either, which matters because a table without a key finds its rows by those bytes.
 */
public final class TextRowAligner {
    /** The writer's buffer is given up after a larger row. */
    private static final int MAX_KEPT_BYTES = 1 << 20;

    private final List<Column> stored;
    private final int[] places;
    private final TextCellParser[] parsers;
    private RowWriter row = new RowWriter();

    public TextRowAligner(Relation table, ColumnMapping mapping) {
        stored = table.schema().columns();
        places = mapping.places().stream().mapToInt(Integer::intValue).toArray();
        parsers = table.schema().types().stream()
                .map(Type::plain)
                .map(TextCellParser::new)
                .toArray(TextCellParser[]::new);
    }

    /**
     * The stored row for a sent one.
     *
     * @param onMisfit takes the name of the first column that has what its stored definition rules out: a null in spite of
     *     NOT NULL, on which plans may count, or a new label. It may throw.
     */
    public byte[] align(SentRow sent, Consumer<String> onMisfit) {
        String misfit = null;
        for (int i = 0; i < places.length; i++) {
            if (places[i] == TableDefinition.NOT_SENT) {
                row.putMissing();
            } else if (!put(sent, places[i], i) && misfit == null) {
                misfit = stored.get(i).name();
            }
        }
        byte[] aligned = row.finish();
        if (aligned.length > MAX_KEPT_BYTES) {
            row = new RowWriter();
        }
        if (misfit != null) {
            onMisfit.accept(misfit);
        }
        return aligned;
    }

    /** Tells whether the stored definition allows the value. */
    private boolean put(SentRow sent, int place, int column) {
        if (sent.isUnchanged(place)) {
            row.putUnchanged();
        } else if (!sent.isNull(place)) {
            return putText(sent.array(place), sent.start(place), sent.end(place), column);
        } else if (stored.get(column).nullable()) {
            row.putNull();
        } else {
            row.putUndecodable("null");
            return false;
        }
        return true;
    }

    private boolean putText(byte[] text, int start, int end, int column) {
        try {
            parsers[column].parse(text, start, end, row);
            return true;
        } catch (LockstepException e) {
            row.putUndecodable(new String(text, start, end - start, UTF_8));
            return stored.get(column).type().scalar().kind() != Kind.ENUM || e.code() != ErrorCode.VALUE_INVALID;
        }
    }
}
