package dev.lockstep.debezium.json.internal.value;

import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.scan.JsonFields;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Turns the row images of one table into rows. */
public final class RowDecoder {
    public enum Image {
        SNAPSHOT,
        AFTER,
        /** An old row that only identifies the stored one. Outside the key, PostgreSQL may send nulls and made-up values. */
        BEFORE,
        /**
         * An old row that is compared with the stored one. A cell that could differ although the rows are the same is left
         * missing.
         */
        CHECKED_BEFORE
    }

    /** What becomes of a value outside the key whose embedded schema does not suit its column. */
    public enum OtherTypes {
        REFUSED,
        /** For a table's earlier events, since later updates may still give its rows values of the declared type. */
        UNDECODABLE
    }

    private final Column[] columns;
    private final FieldMapping mapping;
    private final OtherTypes otherTypes;
    private final boolean[] inKey;
    private final boolean[] identifies;
    private final boolean[] ignored;
    /**
     * The columns in which the old row had a value. PostgreSQL then logs whole rows, so a null in the new row is a real null.
     */
    private final boolean[] hadOldValue;

    private final RowWriter row = new RowWriter();
    private final PlainCellDecoder[] plainCells;
    private final CellDecoder cells;
    private final DecodingContext decoding;
    private final Predicate<String> isRead;

    /** The columns that have had an ambiguous value, and that no view read then. */
    private final Set<Integer> unread = new HashSet<>();

    public RowDecoder(
            Schema schema,
            FieldMapping mapping,
            OtherTypes otherTypes,
            DecodingContext decoding,
            Predicate<String> isRead) {
        this.isRead = isRead;
        this.mapping = mapping;
        this.decoding = decoding;
        this.otherTypes = otherTypes;
        columns = schema.columns().toArray(Column[]::new);
        plainCells = Arrays.stream(columns)
                .map(column -> new PlainCellDecoder(column.type()))
                .toArray(PlainCellDecoder[]::new);
        cells = new CellDecoder(row, decoding);
        inKey = new boolean[columns.length];
        schema.key().orElse(List.of()).forEach(column -> inKey[column] = true);
        identifies = new boolean[columns.length];
        schema.orderColumns().forEach(column -> identifies[column] = true);
        ignored = new boolean[columns.length];
        hadOldValue = new boolean[columns.length];
    }

    /** Stops reading these columns, other than those of the key, so that nothing in them can be a bad value. */
    public void ignore(Set<String> names) {
        for (int column = 0; column < columns.length; column++) {
            ignored[column] |= !inKey[column] && names.contains(columns[column].name());
        }
    }

    public boolean ignores(int column) {
        return ignored[column];
    }

    /** Whether the column is null, and not unknown, in an image that lacks it. */
    public boolean isNullIfAbsent(int column) {
        return decoding.settings().absentIsNull() && columns[column].nullable() && !inKey[column];
    }

    public boolean identifiesBy(int column) {
        return identifies[column];
    }

    public byte[] decode(JsonFields fields, Image image) {
        mapping.follow(fields);
        boolean isOld = image == Image.BEFORE || image == Image.CHECKED_BEFORE;
        boolean mayBePlain = mapping.isAsDeclared() && image != Image.BEFORE;
        for (int column = 0; column < columns.length; column++) {
            if (mayBePlain
                    && !ignored[column]
                    && !mapping.hasDefault(column)
                    && writePlain(fields.get(mapping.field(column)), column, isOld)) {
                hadOldValue[column] = isOld;
            } else {
                decodeColumn(fields, column, image, isOld);
            }
        }
        return row.finish();
    }

    private boolean writePlain(JsonValue value, int column, boolean isOld) {
        return (!isOld || isReliable(value, columns[column].type().kind())) && plainCells[column].write(value, row);
    }

    private void decodeColumn(JsonFields fields, int column, Image image, boolean isOld) {
        boolean nullIsReal = hadOldValue[column];
        hadOldValue[column] = isOld
                && !mapping.lacks(column)
                && fields.get(mapping.field(column)).token() != JsonToken.VALUE_NULL;
        if (mapping.lacks(column) && isNullIfAbsent(column) && (!isOld || identifies[column])) {
            row.putNull();
        } else if (mapping.lacks(column) || ignored[column] || (image == Image.BEFORE && !identifies[column])) {
            row.putMissing();
        } else if (image == Image.CHECKED_BEFORE && !identifies[column]) {
            decodeCheckedCell(fields.get(mapping.field(column)), column);
        } else {
            try {
                decodeCell(fields.get(mapping.field(column)), column, image, nullIsReal);
            } catch (LockstepException e) {
                // Empties the writer, so that the next row does not start with this one's cells.
                row.finish();
                throw e.with(Fact.COLUMN, columns[column].name());
            }
        }
    }

    private void decodeCheckedCell(JsonValue value, int column) {
        Type type = columns[column].type();
        if (!isReliable(value, type.kind())) {
            row.putMissing();
        } else if (value.token() == JsonToken.VALUE_NULL) {
            row.putNull();
        } else {
            try {
                cells.decodeOrRefuse(value, type, mapping.encoding(column));
            } catch (LockstepException | AmbiguousValueException provesNothing) {
                row.putMissing();
            }
        }
    }

    /**
     * Whether a value of an old row can be compared with the stored one. MySQL prints floats and JSON differently in a
     * snapshot and in its log, and for a value that PostgreSQL has not logged, Debezium sends null or the zero of its type.
     */
    private boolean isReliable(JsonValue value, Kind kind) {
        if (kind == Kind.ARRAY
                || kind == Kind.OTHER
                || kind == Kind.JSON
                || ToastPlaceholders.isPlaceholder(value, kind)) {
            return false;
        } else if (!decoding.isBinlog()) {
            return !value.isBlank();
        }
        return kind != Kind.REAL
                && kind != Kind.DOUBLE
                && !(kind.isString() && (value.startsWith('{') || value.startsWith('[')));
    }

    private void decodeCell(JsonValue value, int column, Image image, boolean nullIsReal) {
        Type type = columns[column].type();
        if (otherTypes == OtherTypes.UNDECODABLE && mapping.isRetyped(column) && !inKey[column]) {
            row.putUndecodable(value.raw().toString());
        } else if (value.token() == JsonToken.VALUE_NULL) {
            decodeNull(columns[column], image, nullIsReal);
        } else if (image != Image.SNAPSHOT && ToastPlaceholders.isPlaceholder(value, type.kind())) {
            row.putUnchanged();
        } else {
            decodeValue(value, column);
        }
    }

    /**
     * An ambiguous value stops the run only if it identifies a row or a view reads it. Otherwise its cell is undecodable, and
     * names the setting.
     */
    private void decodeValue(JsonValue value, int column) {
        try {
            if (mapping.mayStandForNull(column, value)) {
                throw new AmbiguousValueException(
                        value + " is the column's default, and may stand for null; capture with "
                                + ConnectorSettings.KEEP_NULLS + "=false, and say so with --debezium");
            }
            cells.decode(value, columns[column].type(), mapping.encoding(column));
        } catch (AmbiguousValueException e) {
            String doubt = String.valueOf(e.getMessage());
            if (identifies[column] || (!unread.contains(column) && isRead.test(columns[column].name()))) {
                throw ErrorCode.VALUE_INVALID.error(doubt);
            }
            unread.add(column);
            row.putUndecodable(doubt);
        }
    }

    private void decodeNull(Column column, Image image, boolean isReal) {
        if (!column.nullable()
                && image != Image.BEFORE
                && image != Image.CHECKED_BEFORE
                && column.type().kind() != Kind.OTHER) {
            throw ErrorCode.VALUE_INVALID.error("null in a column that is declared NOT NULL");
        } else if (image == Image.AFTER && !isReal && ToastPlaceholders.comesAsNull(column.type(), decoding.origin())) {
            row.putNullOrUnchanged();
        } else {
            row.putNull();
        }
    }
}
