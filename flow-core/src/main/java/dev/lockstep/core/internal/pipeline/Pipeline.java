package dev.lockstep.core.internal.pipeline;

import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.core.internal.store.SourcePositions;
import dev.lockstep.core.internal.view.ViewContext;
import dev.lockstep.core.internal.view.Views;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.revisions.internal.CommitIndex;
import dev.lockstep.transaction.internal.FlowTransaction;
import dev.lockstep.transaction.internal.Storage;

/**
 * Takes a transaction from its commit to the readers.
 *
 * <p>A source's changes arrive as the pending writes of a {@link FlowTransaction}, already checked against the stored
 * rows. {@link #commit} appends them to the log. {@link #publish} then takes all logged transactions the rest of the
 * way as one group, so that a backlog shares one fsync and one pass through the operators.
 */
public final class Pipeline {

    private final Storage storage;
    private final CommitIndex commits;
    private final Interceptors interceptors;
    private final SourcePositions positions;
    private final Views views;
    private final Checkpoints checkpoints;
    private final WriteGuard guard = new WriteGuard();
    private final PublishSignal readers = new PublishSignal();

    /** Indexes the commits that the log holds and the index lost in a crash. */
    public Pipeline(ViewContext store, SourcePositions positions, Views views, Checkpoints checkpoints) {
        this.storage = store.storage();
        this.commits = store.commits();
        this.interceptors = store.settings().interceptors();
        this.positions = positions;
        this.views = views;
        this.checkpoints = checkpoints;
        indexCommits();
    }

    /** Makes a transaction's changes the next version, in the log and the versioned tables. It is not durable yet. */
    public void commit(FlowTransaction changes, Commit commit) {
        guard.run(() -> changes.commitVersion(commit));
        if (storage.isGroupFull()) {
            publish();
        }
    }

    /** Takes the versions that were logged since the last call all the way to the readers. */
    public void publish() {
        guard.run(() -> {
            long published = commits.lastVersion();
            Commit last = storage.lastCommit();
            storage.sync(); // One fsync for the group.
            positions.save(last); // The source may now be acknowledged.
            if (published < last.version()) {
                indexCommits(); // Each version gets its transaction id and time.
                views.keepUp(published, last.version()); // Operators, deltas, revision files, heads.
                readers.signal();
                tellInterceptors(published);
                checkpoints.noteWork();
            }
            checkpoints.startIfDue();
        });
    }

    private void indexCommits() {
        storage.commitsAfter(commits.lastVersion(), commits::append);
        commits.flush();
    }

    private void tellInterceptors(long afterVersion) {
        if (!interceptors.commits().isEmpty()) {
            storage.commitsAfter(afterVersion, commit -> interceptors.afterCommit(Commit.decode(commit)));
        }
    }

    /** Takes one bounded step for the views that backfill or lag, and says whether there was any. */
    public boolean catchUpSome() {
        return guard.call(() -> {
            boolean worked = views.catchUpSome(commits.lastVersion());
            if (worked) {
                checkpoints.noteWork();
                readers.signal();
            }
            return worked;
        });
    }

    /** The last logged commit, with the sources' positions as they are now. The next commit is derived from it. */
    public Commit lastCommit() {
        return positions.current(storage.lastCommit());
    }

    /** Moves a source's position without making a version, as after a heartbeat. */
    public void advance(String source, String position) {
        positions.advance(storage.lastCommit(), source, position);
    }

    /** Every write to the store goes through this. */
    public WriteGuard guard() {
        return guard;
    }

    public PublishSignal publishSignal() {
        return readers;
    }
}
