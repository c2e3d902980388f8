package dev.lockstep.kafka.consumer.internal.wire;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Position;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.StoredManifest;
import dev.lockstep.format.internal.type.Schema;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A record of a manifest topic. Each says all that is known of its view, so compaction need keep only the last.
 *
 * @param layout absent until the view is first sent
 * @param start for each partition, the offset from which the revision's records lie
 * @param end the offset before which they lie
 * @param follows the chain digest of the revision before, or null where the records are not an ordinary delta from it
 * @param previous present from the announcement of new columns to the revision that brings them
 */
public record TopicManifest(
        UUID store,
        State state,
        @Nullable ChangeTopicLayout layout,
        List<Long> start,
        List<Long> end,
        @Nullable StoredManifest revision,
        @Nullable String follows,
        @Nullable Previous previous,
        @Nullable LockstepException failure) {

    /** Manifests hold these names in lower case, so they never change. */
    public enum State {
        LOADING,
        RUNNING,
        FAILED,
        RETIRED
    }

    /**
     * The last revision in a view's old columns. It takes the place of {@code follows}, so that a reader that does not know of
     * it starts over, and does not take the new columns for the old.
     *
     * @param end the offsets at which its records end
     */
    public record Previous(Position position, Schema schema, List<Long> end) {}

    /** Stands for a view that the topics do not have. */
    public static TopicManifest absent(UUID store) {
        return new TopicManifest(store, State.RETIRED, null, List.of(), List.of(), null, null, null, null);
    }

    public TopicManifest loading(ChangeTopicLayout next) {
        return new TopicManifest(store, State.LOADING, next, next.base(), next.base(), null, null, null, null);
    }

    /** Says that the records from {@code from} on have new columns, and lead from this revision to the next. */
    public TopicManifest announcing(ChangeTopicLayout next, List<Long> from) {
        Previous last =
                new Previous(position().orElseThrow(), requireNonNull(layout).schema(), end);
        return new TopicManifest(store, State.LOADING, next, from, from, null, null, last, null);
    }

    /** Whether new columns are announced, and their revision has yet to come. */
    public boolean isAnnouncement() {
        return revision == null && previous != null;
    }

    /** That of the last revision that the topic has whole. */
    public Optional<Position> position() {
        return revision == null
                ? Optional.ofNullable(previous).map(Previous::position)
                : Optional.of(new Position(
                        revision.view(),
                        revision.revision(),
                        revision.totals().chain().toString(),
                        ""));
    }

    /** The chain digest of the revision that this one continues, or null if it begins a chain. */
    public @Nullable String chainBefore() {
        return previous == null ? follows : previous.position().chain();
    }

    public TopicManifest running(StoredManifest next, List<Long> nextEnd) {
        String chain = revision == null ? null : revision.totals().chain().toString();
        return new TopicManifest(
                store, State.RUNNING, layout, end, nextEnd, next, chain, isAnnouncement() ? previous : null, null);
    }

    public TopicManifest failed(LockstepException cause) {
        return new TopicManifest(store, State.FAILED, layout, start, end, revision, follows, previous, cause);
    }

    public TopicManifest retired() {
        return new TopicManifest(store, State.RETIRED, layout, end, end, null, null, null, null);
    }

    /** Whether its records are the delta after a position. */
    public boolean continues(Position position) {
        return revision != null
                && revision.view().equals(position.identity())
                && revision.revision() == position.revision() + 1
                && position.chain().equals(chainBefore());
    }
}
