package dev.lockstep.core.internal.view;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.util.Optional;

/** Compares the Java functions that a view's generations have recorded with those that the engine has. */
record RequiredFunctions(StoredView view, Settings settings) {
    /** Why a generation cannot be computed in this process, if it cannot. */
    Optional<LockstepException> mismatch(Generation generation) {
        return settings.functions().mismatch(generation.functions()).map(error -> error.with(Fact.VIEW, view.name()));
    }

    /** Whether a generation and all later ones can be computed, as a replay after a crash needs. */
    boolean areInstalledFrom(Generation first) {
        return view.generations().stream()
                .dropWhile(each -> each.owner() != first.owner())
                .allMatch(each -> mismatch(each).isEmpty());
    }

    /** Warns unless the installed functions differ only in their versions, in which case a repair is about to follow. */
    void warnIfViewMustWait() {
        if (settings.functions()
                .presentVersionsOf(view.generation().functions())
                .isEmpty()) {
            mismatch(view.generation())
                    .ifPresent(error -> settings.notices()
                            .warn("View " + view.name() + " stands still, because " + error.plainMessage() + "."));
        }
    }
}
