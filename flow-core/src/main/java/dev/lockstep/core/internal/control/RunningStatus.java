package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.status.Health;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * What only a running engine can add to a store's status.
 *
 * @param missingFunctions by identity, the views that stand still because the engine lacks a Java function of theirs
 */
public record RunningStatus(Health health, Map<UUID, LockstepException> missingFunctions) {
    /** It takes no lock, so it answers while the engine is busy. */
    public static RunningStatus of(RunningEngine engine) {
        Map<UUID, LockstepException> missing = new HashMap<>();
        for (StoredView view :
                new StoreFolder(engine.live().folder()).catalog().current().liveViews()) {
            engine.functions()
                    .mismatch(view.generation().functions())
                    .ifPresent(error -> missing.put(view.identity(), error.with(Fact.VIEW, view.name())));
        }
        return new RunningStatus(engine.health(), missing);
    }
}
