package dev.lockstep.kafka.internal;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.kafka.consumer.internal.wire.ChangeTopicLayout;
import dev.lockstep.kafka.consumer.internal.wire.EnvelopeCodec;
import java.util.Arrays;
import java.util.UUID;
import org.apache.kafka.common.utils.Utils;

/** One record for each copy of a change. All records of a key, or of a row where there is no key, share a partition. */
final class EnvelopeRecords implements ChangeRecords {
    private final EnvelopeCodec envelopes;
    private final boolean isKeyed;
    private final int partitions;
    private final boolean tombstones;
    private final Sender sender;
    private final String uniquePrefix = UUID.randomUUID() + "/";
    private long uniqueKeys;

    EnvelopeRecords(String view, ChangeTopicLayout layout, boolean tombstones, Sender sender) {
        this.envelopes = new EnvelopeCodec(view, layout);
        this.isKeyed = layout.isUpserted();
        this.partitions = layout.base().size();
        this.tombstones = tombstones;
        this.sender = sender;
    }

    @Override
    public void add(Change change, StoredManifest revision, boolean isComplete) {
        byte[] key = envelopes.key(requireNonNullElse(change.after(), change.before()));
        if (change.before() != null && change.after() != null && !Arrays.equals(key, envelopes.key(change.before()))) {
            // 2.5 and 2.50 are one key to SQL and two to Kafka, whose compaction would keep both rows.
            add(new Change(change.before(), null, 1), revision, isComplete);
            add(new Change(null, change.after(), 1), revision, isComplete);
            return;
        }
        int partition = Utils.toPositive(Utils.murmur2(key)) % partitions;
        byte[] value = envelopes.value(change, revision, isComplete);
        for (long copy = 0; copy < change.copies(); copy++) {
            sender.send(partition, isKeyed ? key : envelopes.uniqueKey(uniquePrefix + uniqueKeys++), value);
        }
        if (isKeyed && tombstones && change.after() == null) {
            sender.send(partition, key, null);
        }
    }
}
