package dev.lockstep.postgres.source.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.postgres.source.internal.catalog.StoredColumn;
import dev.lockstep.postgres.source.internal.catalog.TableLoss;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.List;

/**
 * Refuses a row that has an enum's label from before that label was written. The store takes new labels ahead of the stream,
 * so if one was added, used and renamed, and its text was then given to another, the row would get the wrong one.
 */
public final class RecentLabels {
    private final TypedTable table;
    private final List<RecentLabel> labels = new ArrayList<>();

    private record RecentLabel(int place, boolean isInArray, String text, int stamp) {}

    public RecentLabels(TypedTable table, ColumnMapping mapping) {
        this.table = table;
        List<StoredColumn> columns = StoredColumn.allOf(table);
        for (int i = 0; i < columns.size(); i++) {
            StoredColumn column = columns.get(i);
            int place = mapping.places().get(i);
            boolean isArray = column.column().type().kind() == Kind.ARRAY;
            if (column.isFilled()) {
                column.origin()
                        .recentLabels()
                        .forEach((text, stamp) -> labels.add(new RecentLabel(place, isArray, text, stamp.intValue())));
            }
        }
    }

    /** Throws SCHEMA_CHANGED for such a row. An array is only searched for the text, which at worst costs a needless repair. */
    public void requireNoneIn(SentRow row, long xid) {
        for (RecentLabel label : labels) {
            int place = label.place;
            boolean isOlder = (int) xid - label.stamp < 0;
            if (isOlder && !row.isNull(place) && !row.isUnchanged(place)) {
                String text = new String(row.array(place), row.start(place), row.end(place) - row.start(place), UTF_8);
                if (label.isInArray
                        ? text.replace("\\", "").contains(label.text.replace("\\", ""))
                        : text.equals(label.text)) {
                    throw TableLoss.of(table, "a row has a label that may have been renamed since");
                }
            }
        }
    }
}
