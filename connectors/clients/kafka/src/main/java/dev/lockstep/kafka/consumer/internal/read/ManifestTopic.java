package dev.lockstep.kafka.consumer.internal.read;

import static java.util.Objects.requireNonNull;

import dev.lockstep.kafka.consumer.internal.wire.ManifestJson;
import dev.lockstep.kafka.consumer.internal.wire.TopicManifest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The committed manifests of one view, which lie in order in the first partition of their topic. */
public final class ManifestTopic {
    private static final int WINDOW_GROWTH = 8;

    private final TopicReader records;

    public record Entry(ConsumerRecord<byte[], byte[]> stored, TopicManifest manifest) {
        public long offset() {
            return stored.offset();
        }
    }

    public ManifestTopic(TopicReader records) {
        this.records = records;
    }

    boolean exists() {
        return records.exists();
    }

    long end() {
        return records.ends(1).get(0);
    }

    void seek(long offset) {
        records.seek(0, offset);
    }

    /** The next manifest, or null if none is committed yet. */
    @Nullable
    Entry next() {
        return next(records.hasFetched() ? Long.MAX_VALUE : end());
    }

    private @Nullable Entry next(long end) {
        ConsumerRecord<byte[], byte[]> record = records.next(0, end);
        return record == null ? null : new Entry(record, TopicReader.decode(record, ManifestJson::decode));
    }

    /** Looks ever further back, since markers and aborted records may follow the last manifest. */
    public Optional<Entry> last() {
        if (!exists()) {
            return Optional.empty();
        }
        long end = end();
        for (long window = WINDOW_GROWTH; ; window *= WINDOW_GROWTH) {
            seek(Math.max(0, end - window));
            Entry last = null;
            for (Entry entry = next(end); entry != null; entry = next(end)) {
                last = entry;
            }
            if (last != null || window >= end) {
                return Optional.ofNullable(last);
            }
        }
    }

    /** The first revision that is left of the chain that leads to the last one. */
    Entry firstBefore(Entry last) {
        seek(0);
        for (Entry entry = next(last.offset()); entry != null; entry = next(last.offset())) {
            TopicManifest manifest = entry.manifest();
            if (manifest.revision() != null
                    && manifest.revision()
                            .view()
                            .equals(requireNonNull(last.manifest().revision()).view())
                    && originOf(entry).equals(originOf(last))) {
                return entry;
            }
        }
        return last;
    }

    private static List<Long> originOf(Entry revision) {
        return requireNonNull(revision.manifest().layout()).origin();
    }

    /** Returns once another manifest is fetched, or after the wait. The topic must have been sought. */
    void await(long nanos) {
        long start = System.nanoTime();
        // A poll also returns when it has passed a transaction's marker.
        for (long left = nanos; !records.hasFetched() && left > 0; left = nanos - (System.nanoTime() - start)) {
            records.poll(Duration.ofNanos(left).plusMillis(1));
        }
    }
}
