package dev.lockstep.format.internal.delta;

import org.jspecify.annotations.Nullable;

/** The changes of one table or view over a span of versions, in version order. */
public interface VersionedChanges extends Changes {
    /** The version of the change that {@link #next} gave last. */
    long version();

    static VersionedChanges none() {
        return at(0, () -> null);
    }

    /** Changes that all belong to one version. */
    static VersionedChanges at(long version, Changes changes) {
        return new VersionedChanges() {
            @Override
            public long version() {
                return version;
            }

            @Override
            public @Nullable Change next() {
                return changes.next();
            }

            @Override
            public void close() {
                changes.close();
            }
        };
    }
}
