package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.plan.internal.function.FunctionRegistry;
import java.util.UUID;

/** What an activation must know of a store beyond its catalog. */
public interface ActivationContext {
    /** The newest durable version, or 0. */
    long version();

    boolean hasFailed(UUID view);

    boolean hasRevision(UUID view);

    /** The newest version of a view that a reader may have seen. */
    long seenVersion(UUID view);

    UUID newIdentity();

    /** The users' functions that this process has. */
    FunctionRegistry functions();
}
