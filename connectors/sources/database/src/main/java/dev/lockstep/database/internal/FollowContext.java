package dev.lockstep.database.internal;

import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.spi.source.TableReporter;
import java.time.Duration;
import java.util.List;

/**
 * What the parts of one run share. Only the follower's thread may use the writer, the reporter and {@code notices}.
 *
 * @param untilIdle whether the run ends once it has caught up. Only such a run gives up on an outage.
 * @param progressInterval between the notices of a copy's progress
 * @param outageLimit how long an outage lasts before the run gives up or, if it never does, says so again
 */
public record FollowContext(
        SourceContext engine,
        boolean untilIdle,
        StopSignal stop,
        Notices notices,
        Duration progressInterval,
        Duration outageLimit) {

    public StoreDetails store() {
        return StoreDetails.of(engine.store());
    }

    public ChangeWriter writer() {
        return engine.writer();
    }

    public TableReporter reporter() {
        return engine.reporter();
    }

    public SourceMonitor monitor() {
        return engine.monitor();
    }

    public List<TypedTable> followed() {
        return TypedTable.all(store().followed());
    }

    public List<TypedTable> wanted() {
        return TypedTable.all(store().wanted());
    }

    public List<TypedTable> former() {
        return TypedTable.all(store().former());
    }

    Outage newOutage() {
        return new Outage(outageLimit, untilIdle, notices);
    }
}
