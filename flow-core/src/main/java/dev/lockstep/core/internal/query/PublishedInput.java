package dev.lockstep.core.internal.query;

import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.ViewDescriptor;
import java.nio.file.Path;
import java.util.Optional;

/** A view, read from its revision files. */
final class PublishedInput implements QueryInput {
    private final PublishedView view;
    private final Optional<LockstepException> failure;
    private final long newest;

    PublishedInput(StoredView stored, RevisionStore revisions) {
        view = revisions.view(stored.name());
        view.requireIdentity(stored.identity());
        // Read before the head, so that a failure counts only if the head is final.
        failure = view.failure();
        long revision = view.lastRevision();
        newest = view.descriptor().versionOf(revision);
    }

    ViewDescriptor descriptor() {
        return view.descriptor();
    }

    @Override
    public long oldest() {
        return view.descriptor().versionOf(view.listing().oldest());
    }

    @Override
    public long newest() {
        return newest;
    }

    /** Refuses a failed view's last rows, which only grow staler, unless the query asks for their version by number. */
    @Override
    public void require(long version, boolean isAskedFor) {
        String name = view.descriptor().name();
        if (version == newest && !isAskedFor && failure.isPresent()) {
            throw ErrorCode.VIEW_FAILED
                    .error("the view has failed with " + failure.get().code() + ", and can be read only by asking for "
                            + "a version up to " + newest)
                    .with(Fact.VIEW, name);
        } else if (version > newest) {
            view.revisionOf(version);
            throw ErrorCode.VERSION_UNKNOWN
                    .error("the view has not reached version " + version)
                    .with(Fact.VIEW, name)
                    .with(Fact.LIMIT, newest);
        } else if (version > 0 && version < oldest()) {
            throw ErrorCode.VERSION_GONE
                    .error("the view has no revision at version " + version)
                    .with(Fact.VIEW, name)
                    .with(Fact.OLDEST, oldest());
        }
        view.revisionOf(version);
    }

    @Override
    public boolean isPausedAt(long version) {
        return version == newest && view.listing().isPaused();
    }

    @Override
    public Changes rows(long version, KeySpans keys, Path scratch) {
        return view.rows(view.descriptor().revisionAt(version), keys, scratch);
    }
}
