package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.Outage;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.postgres.client.internal.Address;
import dev.lockstep.spi.internal.source.Ingest;
import java.util.function.Consumer;

/**
 * What the parts of one run share. Only the thread that began it may use {@code ingest} and {@code notices}.
 *
 * @param untilIdle whether it ends once it has caught up
 */
record Run(
        Address address,
        PassedProperties passed,
        Ingest ingest,
        boolean untilIdle,
        Pace pace,
        StopSignal stop,
        Consumer<String> notices) {
    /** The name of both the slot and the publication. */
    String slot() {
        return Attachment.nameOf(ingest.storeId());
    }

    Outage newOutage() {
        return new Outage(pace.outage(), untilIdle, notices);
    }
}
