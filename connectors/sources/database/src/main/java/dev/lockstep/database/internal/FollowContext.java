package dev.lockstep.database.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.Notices;
import dev.lockstep.spi.internal.source.StoreDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.spi.source.TableReporter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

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

    /**
     * The tables that pass a check for the first snapshot. After a lost log, one that was dropped or altered meanwhile must not keep
     * the others from their repair, so it is refused, which fails its views alone. What a statement can
     * mend, such as a missing privilege, still ends the run, because the views can be repaired afterwards.
     */
    public <T> List<T> copyable(List<TypedTable> tables, Function<TypedTable, T> check) {
        List<T> passed = new ArrayList<>();
        for (TypedTable table : tables) {
            try {
                passed.add(check.apply(table));
            } catch (LockstepException e) {
                boolean isOfSetUp = e.code() == ErrorCode.SOURCE_LOGIN_REFUSED
                        || (e.code() == ErrorCode.SOURCE_SETUP && e.facts().containsKey(Fact.REMEDY));
                if (store().abandonedPosition().isEmpty() || isOfSetUp || !TableFailures.preventsSnapshot(e)) {
                    throw e;
                }
                reporter().cannotSnapshot(table, e);
            }
        }
        return passed;
    }

    /**
     * Whether a database that is down at the start is waited for. A store that has followed one may be started in the middle of a
     * failover. For any other run, a wrong address is the likelier cause.
     */
    public boolean awaitsDatabase() {
        return !untilIdle && store().position().or(store()::abandonedPosition).isPresent();
    }

    Outage newOutage() {
        return new Outage(outageLimit, untilIdle, notices);
    }
}
