package dev.lockstep.core;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.revisions.internal.Doorbell;
import dev.lockstep.revisions.internal.PublishedView;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Waits for one commit to be among those that a view shows. */
final class Visibility {
    private static final long VERSIONS_LOOKED_BACK = 1 << 16;

    private final Host host;
    private final String name;
    private final Predicate<Commit> isWanted;
    private long searchedThrough;

    Visibility(Host host, String name, Predicate<Commit> isWanted) {
        this.host = host;
        this.name = name;
        this.isWanted = isWanted;
    }

    boolean await(Duration timeout) throws InterruptedException {
        long start = System.nanoTime();
        try (Doorbell doorbell = host.engine().chime().doorbell()) {
            while (!isVisible()) {
                long left = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - start);
                if (left <= 0) {
                    return false;
                }
                doorbell.await(List.of(), left);
                host.requireReadable();
            }
            return true;
        }
    }

    private boolean isVisible() {
        PublishedView view = host.revisions().view(name);
        Optional<LockstepException> failure = view.failure();
        if (view.head().exists()) {
            long shown = view.lastRevision();
            long through = view.descriptor().versionOf(shown);
            long from = Math.max(
                    Math.max(
                            searchedThrough + 1,
                            view.descriptor().versionOf(view.listing().oldest())),
                    searchedThrough == 0 ? through - VERSIONS_LOOKED_BACK : 0);
            if (from <= through
                    && host.revisions()
                            .firstVersionWhere(from, through, isWanted)
                            .isPresent()) {
                return true;
            }
            searchedThrough = Math.max(searchedThrough, through);
        }
        if (failure.isPresent()) {
            throw failure.get();
        }
        return false;
    }
}
