package dev.lockstep.sql.internal.syntax;

import java.util.List;
import java.util.Optional;

/**
 * What follows OVER, or one definition of a WINDOW clause.
 *
 * @param base the named window that this one is or extends
 * @param isBare whether it is just that name, without parentheses
 */
public record WindowSyntax(
        Optional<Name> base,
        boolean isBare,
        List<Term> partitionBy,
        List<Ordering> orderBy,
        Optional<Frame> frame,
        Location location) {
    public enum Unit {
        ROWS,
        RANGE,
        GROUPS
    }

    /** In the order of the rows that they reach. */
    public enum Reach {
        UNBOUNDED_PRECEDING,
        PRECEDING,
        CURRENT_ROW,
        FOLLOWING,
        UNBOUNDED_FOLLOWING
    }

    public record Edge(Reach reach, Optional<Term> offset) {}

    public record Frame(Unit unit, Edge start, Edge end) {}
}
