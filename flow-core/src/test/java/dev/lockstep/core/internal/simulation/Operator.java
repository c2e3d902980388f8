package dev.lockstep.core.internal.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.lifecycle.Lifecycle;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.Listing;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.sql.internal.Flow;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Gives lifecycle commands at random, and holds the store to those that it has accepted. */
final class Operator {
    private final SourceAccess source;
    private final Random random;
    /** What must be true of a view's listing, until a later command may have changed it. */
    private final Map<String, Predicate<Listing>> promises = new TreeMap<>();

    /** By view, the revision that is pinned. A pin outlasts every rebuild. */
    private final Map<String, Long> pins = new TreeMap<>();

    Operator(Random random, SourceAccess source) {
        this.source = source;
        this.random = random;
    }

    static Flow flow(String sql) {
        return Flow.parse(Definitions.TABLES + sql, "flow.sql");
    }

    /** As {@code lockstep run} does, with a flow that leaves the views to the commands once there are some. */
    void run(Lifecycle lifecycle, boolean isNew) {
        String views = Definitions.NAMES.stream()
                .limit(isNew ? 1 + random.nextInt(8) : 0)
                .map(name -> Definitions.sql(name, false))
                .collect(joining());
        if (isNew) {
            promises.clear();
        }
        try {
            lifecycle.run(flow(views), source, false);
        } catch (LockstepException e) {
            // Only a flow that builds on a retired view, or on a name that a migration took away, may be refused.
            if (e.code() != ErrorCode.SQL_UNKNOWN_NAME) {
                throw e;
            }
            lifecycle.run(flow(""), source, false);
        }
        if (!isNew && random.nextInt(25) == 0) {
            promises.clear();
            refusable(() -> lifecycle.rebuildAll(source, true));
        }
    }

    void command(Lifecycle lifecycle) {
        String view = Definitions.NAMES.get(random.nextInt(Definitions.NAMES.size()));
        promises.remove(view);
        refusable(() -> {
            switch (random.nextInt(14)) {
                case 0, 1, 2, 3 -> lifecycle.activate(flow(Definitions.sql(view, false)), source, false);
                case 4 -> {
                    promises.clear();
                    lifecycle.activate(flow(Definitions.sql("owners", random.nextBoolean())), source, true);
                }
                case 5, 6 -> {
                    promises.clear();
                    lifecycle.rebuild(view, random.nextBoolean() ? source : SourceAccess.NONE);
                }
                case 7, 8 -> {
                    lifecycle.pause(view);
                    promises.put(view, Listing::isPaused);
                }
                case 9, 10 -> {
                    lifecycle.resume(view);
                    promises.put(view, listing -> !listing.isPaused());
                }
                case 11 -> {
                    lifecycle.retire(view);
                    promises.put(view, listing -> listing.role() == Listing.Role.RETIRED);
                }
                case 12 -> pins.put(view, lifecycle.pin(view, "pin", OptionalLong.empty(), Optional.empty()));
                default -> {
                    pins.remove(view);
                    lifecycle.unpin(view, "pin");
                }
            }
        });
    }

    static void refusable(Runnable command) {
        try {
            command.run();
        } catch (LockstepException e) {
            // A view that has no revision answers a pin with its failure.
            boolean isRefusal = e.code().errorClass() == ErrorClass.REFUSED
                    || e.code() == ErrorCode.VIEW_NOT_READY
                    || e.facts().containsKey(Fact.REVISION);
            if (!isRefusal || e.code().errorClass() == ErrorClass.BUG) {
                throw e;
            }
        }
    }

    void requirePromisesKept(RevisionStore store) {
        pins.forEach((view, revision) -> assertThat(store.all())
                .extracting(PublishedView::listing)
                .as("the pin on %s", view)
                .anyMatch(listing -> listing.view().name().equals(view)
                        && listing.pins().equals(Map.of("pin", revision))
                        && listing.oldest() <= revision));
        promises.forEach(
                (view, promise) -> assertThat(store.find(view).orElseThrow().listing())
                        .as("the last command on %s", view)
                        .matches(promise, "still holding"));
    }
}
