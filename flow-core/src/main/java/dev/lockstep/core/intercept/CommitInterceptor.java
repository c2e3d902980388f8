package dev.lockstep.core.intercept;

import org.jspecify.annotations.Nullable;

/** Sees each version. Its {@code transaction} is null for a snapshot, and where the source gives no id. */
public interface CommitInterceptor {
    /** All changes are in the open transaction. An exception rejects it. */
    default void beforeCommit(String source, @Nullable String transaction) {}

    /** The version is durable, and the views that are in step show it. An exception is passed to the engine's notices. */
    default void afterCommit(String source, @Nullable String transaction, long version) {}
}
