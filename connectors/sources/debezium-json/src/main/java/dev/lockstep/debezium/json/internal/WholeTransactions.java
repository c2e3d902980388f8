package dev.lockstep.debezium.json.internal;

import dev.lockstep.spi.internal.source.Ingest;

/** How every run of a source ends. */
public final class WholeTransactions {
    private WholeTransactions() {}

    /** However the reading ends, makes its whole transactions durable and forgets the open one. */
    public static void keepAfter(Ingest ingest, Runnable reading) {
        try {
            reading.run();
        } catch (RuntimeException fault) {
            ingest.monitor().down("the reading has stopped at an error");
            try {
                keep(ingest);
            } catch (RuntimeException another) {
                // A store that has failed may throw the same exception again.
                if (!another.equals(fault)) {
                    fault.addSuppressed(another);
                }
            }
            throw fault;
        }
        keep(ingest);
    }

    private static void keep(Ingest ingest) {
        ingest.discard();
        ingest.flush();
    }
}
