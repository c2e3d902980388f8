package dev.lockstep.postgres.source.internal.row;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Parses the server's texts into a row of the store's columns. A column that DDL has changed gets a missing or
 * undecodable cell, never a null or a converted value. The snapshot and the stream both use it, so a value has the
 * same bytes from either, which matters because a table without a key finds its rows by those bytes.
 */
public final class TextRowAligner {
    /** Stands for a large value that an update left as it was. No text of PostgreSQL's holds this character. */
    public static final String UNCHANGED = "\0";

    private final List<Column> stored;
    private final int[] places;
    private final List<Type> types;
    private final RowWriter row = new RowWriter();

    public TextRowAligner(Relation table, ColumnMapping mapping) {
        stored = table.schema().columns();
        places = mapping.places().stream().mapToInt(Integer::intValue).toArray();
        types = mapping.types().stream().map(Type::plain).toList();
    }

    /**
     * The stored row for one text, or null, from each sent column.
     *
     * @param changed takes the name of each column that has what its stored definition rules out: a null in spite of NOT
     *     NULL, on which plans may count, or a new label
     */
    public byte[] align(@Nullable String[] texts, Consumer<String> changed) {
        for (int i = 0; i < places.length; i++) {
            if (places[i] == TableDefinition.NOT_SENT) {
                row.putMissing();
            } else if (!put(texts[places[i]], i)) {
                changed.accept(stored.get(i).name());
            }
        }
        return row.finish();
    }

    /** Tells whether the stored definition allows the value. */
    private boolean put(@Nullable String text, int column) {
        if (text == null && !stored.get(column).nullable()) {
            row.putUndecodable("null");
            return false;
        } else if (UNCHANGED.equals(text)) {
            row.putUnchanged();
            return true;
        }
        Type type = types.get(column);
        try {
            row.putValue(text == null ? null : TextForm.parse(type, text));
            return true;
        } catch (LockstepException e) {
            row.putUndecodable(requireNonNull(text));
            return type.scalar().kind() != Kind.ENUM || e.code() != ErrorCode.VALUE_INVALID;
        }
    }
}
