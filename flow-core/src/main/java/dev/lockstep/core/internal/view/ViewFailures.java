package dev.lockstep.core.internal.view;

import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.RevisionWriter;
import java.util.Optional;

/** Tells a view's own errors from those of the whole engine, and records the one that stops it. */
final class ViewFailures {
    private final ViewContext engine;

    ViewFailures(ViewContext engine) {
        this.engine = engine;
    }

    /**
     * Runs a view's work, and returns what it threw as that view's error. A fault of the disk, the log or the runs
     * concerns the whole engine, and is thrown on.
     */
    Optional<LockstepException> attempt(Runnable work) {
        try {
            work.run();
            return Optional.empty();
        } catch (LockstepException e) {
            boolean isShared = e.code().errorClass() == ErrorClass.UNAVAILABLE
                    || (e.facts().containsKey(Fact.FILE)
                            && !engine.revisions().isOfSomeView(e.facts().get(Fact.FILE)));
            if (isShared) {
                throw e;
            }
            return Optional.of(e);
        } catch (ArithmeticException e) {
            return Optional.of(ErrorCode.VALUE_OUT_OF_RANGE.error("the view has more rows than a bigint can count"));
        } catch (RuntimeException e) {
            return Optional.of(LockstepException.ofBug(e));
        }
    }

    /** Makes an error the view's failure, durably, at the revision after its newest, and tells the user. */
    void record(StoredView view, RevisionWriter writer, LockstepException error) {
        long revision = writer.head().revision() + 1;
        long failedVersion = view.descriptor().versionOf(revision);
        error.with(Fact.VIEW, view.name()).with(Fact.REVISION, revision);
        if (view.descriptor().hasBasis() && failedVersion <= engine.commits().lastVersion()) {
            error.with(Fact.TRANSACTION, engine.commits().get(failedVersion).transaction());
        }
        engine.commits().sync();
        writer.fail(error);
        String which = view.is(Listing.Role.SUCCESSOR) ? "the rebuild of view " : "view ";
        String what =
                error.code() == ErrorCode.SLOT_LOST ? " ends its old history before revision " : " failed at revision ";
        engine.settings().notices().warn(which + view.name() + what + revision + ": " + error.plainMessage());
    }
}
