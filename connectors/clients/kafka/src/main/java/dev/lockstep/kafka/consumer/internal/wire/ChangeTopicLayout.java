package dev.lockstep.kafka.consumer.internal.wire;

import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The encoding, the schema and the base offsets of a change topic. They stay fixed until the view is next sent in
 * full, or its columns change.
 *
 * @param base for each partition in use, the offset at which the view has no rows
 * @param origin the base when the chain of revisions began, which no change of columns moves
 */
public record ChangeTopicLayout(RecordFormat encoding, Schema schema, List<Long> base, List<Long> origin) {
    public ChangeTopicLayout(RecordFormat encoding, Schema schema, List<Long> base) {
        this(encoding, schema, base, base);
    }

    public ChangeTopicLayout withColumns(Schema next, List<Long> nextBase) {
        return new ChangeTopicLayout(encoding, next, nextBase, origin);
    }

    /**
     * Whether each record that is written so far is also one of the new columns, with the same Kafka key and the same Java
     * values. If not, every row must be deleted and sent again.
     */
    public boolean recordsOutlast(ColumnChange change) {
        return change.keepsTypedKey()
                && change.keepsKinds()
                && IntStream.range(0, schema.columns().size())
                        .allMatch(index -> outlasts(index, change.to().columns().get(index)));
    }

    private boolean outlasts(int index, Column next) {
        Column old = schema.columns().get(index);
        // Connect's schemas say what may be null. One is part of each key, and one describes both sides of a change.
        boolean suitsSchemas = old.nullable() == next.nullable()
                || (next.nullable() && !schema.orderColumns().contains(index));
        return next.type().scalar().labels().containsAll(old.type().scalar().labels())
                && (encoding != RecordFormat.JSON_WITH_SCHEMAS || suitsSchemas);
    }

    /** Whether the last record of each Kafka key is all that matters, so that compaction may drop the others. */
    public boolean isUpserted() {
        return encoding != RecordFormat.ARROW && schema.key().isPresent();
    }
}
