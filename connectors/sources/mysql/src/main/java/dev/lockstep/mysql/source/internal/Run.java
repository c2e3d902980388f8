package dev.lockstep.mysql.source.internal;

import dev.lockstep.debezium.engine.internal.Outage;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.mysql.source.internal.server.Address;
import dev.lockstep.spi.internal.source.Ingest;
import java.time.Duration;
import java.util.function.Consumer;

/** What all parts of one run share. */
record Run(
        Address address,
        PassedProperties passed,
        Ingest ingest,
        boolean untilIdle,
        StopSignal stop,
        Consumer<String> notices) {
    /** Between the notices of a snapshot's progress. */
    static final Duration PROGRESS = Duration.ofSeconds(10);

    private static final Duration OUTAGE = Duration.ofSeconds(90);

    Outage newOutage() {
        return newOutage(untilIdle, notices);
    }

    static Outage newOutage(boolean givesUp, Consumer<String> notices) {
        return new Outage(OUTAGE, givesUp, notices);
    }
}
