package dev.lockstep.core.internal.embedded;

import dev.lockstep.core.internal.command.ReadRetry;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.revisions.internal.PublishedView;
import java.util.Optional;
import java.util.function.Predicate;

/** Looks for one transaction among the commits that a view shows. Each look goes on where the last one ended. */
public final class CommitVisibility {
    private static final long VERSIONS_LOOKED_BACK = 1 << 16;

    private final EngineHost host;
    private final String name;
    private final Predicate<Commit> isWanted;
    private long searchedThrough;

    public CommitVisibility(EngineHost host, String view, String source, String transaction) {
        this.host = host;
        this.name = view;
        this.isWanted = commit -> commit.source().equals(source) && transaction.equals(commit.transaction());
    }

    /** Throws the error of a view that has failed without showing the transaction. */
    public boolean isVisible() {
        return ReadRetry.acrossRebuilds(this::search);
    }

    private boolean search() {
        PublishedView view = host.view(name);
        Optional<LockstepException> failure = view.failure();
        if (view.head().exists()) {
            long shown = view.lastRevision();
            long through = view.descriptor().versionOf(shown);
            long from = Math.max(
                    Math.max(
                            searchedThrough + 1,
                            view.descriptor().versionOf(view.listing().oldest())),
                    searchedThrough == 0 ? through - VERSIONS_LOOKED_BACK : 0);
            if (isAmong(from, through)) {
                return true;
            }
            searchedThrough = Math.max(searchedThrough, through);
        }
        if (failure.isPresent()) {
            throw failure.get();
        }
        return false;
    }

    private boolean isAmong(long from, long through) {
        try {
            return from <= through
                    && host.revisions()
                            .firstVersionWhere(from, through, isWanted)
                            .isPresent();
        } catch (LockstepException e) {
            // A missing commit is no damage if retention has just removed it.
            long oldest = host.revisions().oldestIndexedVersion();
            if (oldest <= from) {
                throw e;
            }
            return isAmong(oldest, through);
        }
    }
}
