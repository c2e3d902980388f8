package dev.lockstep.spi.internal.source;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.source.Source;
import dev.lockstep.spi.source.SourceContext;

/** The engine's side of {@link Source#run}. Whatever runs a source goes through here. */
public final class SourceRunner {
    private SourceRunner() {}

    /** Runs a source. However that ends, it makes the whole transactions durable and forgets the open one. */
    public static void run(Source source, SourceContext context, boolean untilIdle) {
        try {
            runUnchecked(source, context, untilIdle);
        } catch (RuntimeException fault) {
            context.monitor().down("the reading has stopped at an error");
            try {
                keepWholeTransactions(context);
            } catch (RuntimeException another) {
                // A store that has failed throws the same exception again.
                if (!another.equals(fault)) {
                    fault.addSuppressed(another);
                }
            }
            throw fault;
        }
        keepWholeTransactions(context);
    }

    private static void runUnchecked(Source source, SourceContext context, boolean untilIdle) {
        try {
            source.run(context, untilIdle);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw ErrorCode.SOURCE_FAILED.error("the source has failed: " + e, e);
        }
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
