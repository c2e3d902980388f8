package dev.lockstep.core.internal.view;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.plan.internal.ClockRelation;
import dev.lockstep.revisions.internal.CommitIndex;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The input behind {@code now()}: one row, which each version updates to its commit time. */
record ClockInput(CommitIndex commits) implements ViewInput {
    @Override
    public InputRows rows(long version, byte[] place) {
        return InputRows.ofClock(commits.get(version), place);
    }

    @Override
    public boolean changedAfter(long version) {
        return commits.lastVersion() > version;
    }

    @Override
    public VersionedChanges changes(long after, long through) {
        CommitIndex.Reader reader = commits.from(after);
        return new VersionedChanges() {
            private Commit last = reader.next();

            @Override
            public @Nullable Change next() {
                if (last.version() >= through) {
                    return null;
                }
                byte[] before = ClockRelation.rowAt(last.now());
                last = reader.next();
                return new Change(before, ClockRelation.rowAt(last.now()), 1);
            }

            @Override
            public long version() {
                return last.version();
            }

            @Override
            public void close() {
                reader.close();
            }
        };
    }

    /** What a tick after a version would change. It goes under that version, since the next does not exist. */
    VersionedChanges tickAfter(long version, Instant time) {
        return only(new Change(rowAt(version), ClockRelation.rowAt(time), 1), version);
    }

    private byte[] rowAt(long version) {
        return ClockRelation.rowAt(commits.get(version).now());
    }

    private static VersionedChanges only(Change change, long version) {
        Queue<Change> rest = new ArrayDeque<>(List.of(change));
        return new VersionedChanges() {
            @Override
            public @Nullable Change next() {
                return rest.poll();
            }

            @Override
            public long version() {
                return version;
            }
        };
    }
}
