package dev.lockstep.spi.internal.source;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceContext;

/** The engine's side of {@link Source#run}. Every caller runs a source through this class. */
public final class SourceRunner {
    private SourceRunner() {}

    /** Runs a source. However that ends, it makes the whole transactions durable and forgets the open one. */
    public static void run(Source source, SourceContext context, boolean untilIdle) {
        try {
            source.run(context, untilIdle);
        } catch (Exception | Error fault) {
            context.monitor().down("the reading has stopped at an error");
            try {
                keepWholeTransactions(context);
            } catch (RuntimeException | Error another) {
                // A store that has failed throws the same exception again, and the source is not to blame for it.
                if (another.equals(fault)) {
                    throw another;
                }
                fault.addSuppressed(another);
            }
            throw reported(fault, source);
        }
        keepWholeTransactions(context);
    }

    /** What a user's source throws is SOURCE_FAILED. An unchecked fault of one of Lockstep's own is a bug, and stays as it is. */
    private static RuntimeException reported(Throwable fault, Source source) {
        boolean isBuiltIn = source.getClass().getName().matches("dev\\.lockstep\\..+\\.internal\\..+");
        if (fault instanceof RuntimeException unchecked && (isBuiltIn || fault instanceof LockstepException)) {
            return unchecked;
        } else if (fault instanceof Error error && (isBuiltIn || !(fault instanceof LinkageError))) {
            throw error;
        }
        return ErrorCode.SOURCE_FAILED.error("the source has failed: " + fault, fault);
    }

    private static void keepWholeTransactions(SourceContext context) {
        // An interrupt that the source has left set would close the store's files.
        boolean wasInterrupted = Thread.interrupted();
        try {
            context.writer().discard();
            context.writer().flush();
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
