package dev.lockstep.kafka.consumer.internal.wire;

import dev.lockstep.format.internal.type.Schema;
import java.util.List;

/**
 * The encoding, the schema and the base offsets of a change topic. They stay fixed until the view is next sent in
 * full.
 *
 * @param base for each partition in use, the offset at which the view has no rows
 */
public record ChangeTopicLayout(RecordFormat encoding, Schema schema, List<Long> base) {
    /** Whether the last record of each Kafka key is all that matters, so that compaction may drop the others. */
    public boolean isUpserted() {
        return encoding != RecordFormat.ARROW && schema.key().isPresent();
    }
}
