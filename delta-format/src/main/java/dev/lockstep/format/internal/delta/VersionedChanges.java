package dev.lockstep.format.internal.delta;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The changes of one table or view over a span of versions, in version order. */
public interface VersionedChanges extends Changes {
    /** The version of the change that {@link #next} gave last. */
    long version();

    /** The same changes of other rows. */
    default VersionedChanges map(UnaryOperator<byte[]> rows) {
        VersionedChanges source = this;
        return new VersionedChanges() {
            @Override
            public long version() {
                return source.version();
            }

            @Override
            public @Nullable Change next() {
                Change change = source.next();
                return change == null
                        ? null
                        : new Change(mapped(change.before()), mapped(change.after()), change.copies());
            }

            private byte @Nullable [] mapped(byte @Nullable [] row) {
                return row == null ? null : rows.apply(row);
            }

            @Override
            public void close() {
                source.close();
            }
        };
    }

    static VersionedChanges none() {
        return new VersionedChanges() {
            @Override
            public long version() {
                return 0;
            }

            @Override
            public @Nullable Change next() {
                return null;
            }
        };
    }
}
