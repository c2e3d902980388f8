package dev.lockstep.kafka.consumer.internal.wire;

import dev.lockstep.format.Position;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.StoredManifest;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A record of a manifest topic. Each says all that is known of its view, so compaction need keep only the last.
 *
 * @param layout absent until the view is first sent
 * @param start for each partition, the offset from which the revision's records lie
 * @param end the offset before which they lie
 * @param follows the chain digest of the revision before, or null where the records are a complete revision
 */
public record TopicManifest(
        UUID store,
        State state,
        @Nullable ChangeTopicLayout layout,
        List<Long> start,
        List<Long> end,
        @Nullable StoredManifest revision,
        @Nullable String follows,
        @Nullable LockstepException failure) {

    /** Manifests hold these names in lower case, so they never change. */
    public enum State {
        LOADING,
        RUNNING,
        FAILED,
        RETIRED
    }

    /** Stands for a view that the topics do not have. */
    public static TopicManifest absent(UUID store) {
        return new TopicManifest(store, State.RETIRED, null, List.of(), List.of(), null, null, null);
    }

    public TopicManifest loading(ChangeTopicLayout next) {
        return new TopicManifest(store, State.LOADING, next, next.base(), next.base(), null, null, null);
    }

    public TopicManifest running(StoredManifest next, List<Long> nextEnd) {
        String chain = revision == null ? null : revision.totals().chain().toString();
        return new TopicManifest(store, State.RUNNING, layout, end, nextEnd, next, chain, null);
    }

    public TopicManifest failed(LockstepException cause) {
        return new TopicManifest(store, State.FAILED, layout, start, end, revision, follows, cause);
    }

    public TopicManifest retired() {
        return new TopicManifest(store, State.RETIRED, layout, end, end, null, null, null);
    }

    /** Whether its records are the delta after a position. */
    public boolean continues(Position position) {
        return revision != null
                && revision.view().equals(position.identity())
                && revision.revision() == position.revision() + 1
                && position.chain().equals(follows);
    }
}
