package dev.lockstep.plan.internal.stage;

import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.plan.internal.PlanNode;
import java.util.List;

/**
 * A piece of a view's plan between two exchanges: at most one operator with state, and stateless ones after it.
 *
 * @param number names its rows in the ports that it feeds. The tables have the numbers before the first stage's.
 * @param plan has a scan for each port
 * @param layer the most exchanges that a row passes on its way here from a table
 */
public record Stage(int number, String view, PlanNode plan, List<Port> ports, Spread spread, int layer) {
    /** Which worker a row must go to. Where there is state, the bytes that decide it are those of the row's partition. */
    public enum Spread {
        /** Any, so it stays where it is. */
        IN_PLACE,
        BY_KEY,
        /** By its exact bytes. */
        BY_ROW,
        /** By the number of its key's bucket, which is added to it as a last column. */
        BY_BUCKET,
        /** One worker takes all rows. */
        SINGLE
    }

    /** An input: the rows of some tables or stages together, and the columns of their key. */
    public record Port(Relation relation, List<Integer> feeds, List<Integer> key) {}
}
