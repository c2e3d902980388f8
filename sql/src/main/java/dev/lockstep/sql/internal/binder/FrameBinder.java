package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Interval;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Frame;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.Constants;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.WindowSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Binds ROWS, RANGE and GROUPS. The edges of a RANGE become columns that each row computes. */
final class FrameBinder {
    private final WindowSyntax.Unit unit;
    private final BoundWindow window;
    private final TermBinder terms;
    private final Location location;
    private final List<Expression> inputs;
    private List<SortKey> order;

    private FrameBinder(WindowSyntax.Unit unit, BoundWindow window, TermBinder terms, Location location) {
        this.unit = unit;
        this.window = window;
        this.terms = terms.in(Clause.plain("a frame"));
        this.location = location;
        this.inputs = new ArrayList<>(window.inputs());
        this.order = window.order();
    }

    static BoundWindow bind(WindowSyntax.Frame frame, BoundWindow window, TermBinder terms, Location location) {
        if (frame.unit() == WindowSyntax.Unit.GROUPS && window.order().isEmpty()) {
            throw location.invalid("GROUPS needs an ORDER BY");
        }
        return new FrameBinder(frame.unit(), window, terms, location).bind(frame);
    }

    private BoundWindow bind(WindowSyntax.Frame frame) {
        Optional<Frame.Edge> start = edge(frame.start());
        Optional<Frame.Edge> end = edge(frame.end());
        BoundWindow whole = new BoundWindow(List.copyOf(inputs), window.partition(), order, Optional.empty());
        boolean countsPeers = unit != WindowSyntax.Unit.ROWS;
        if (end.isPresent()) {
            return whole.with(new Frame(countsPeers, start, end.get(), false));
        }
        return start.map(edge -> edge instanceof Frame.Steps steps ? new Frame.Steps(-steps.count()) : edge)
                .map(edge -> whole.reversed().with(new Frame(countsPeers, Optional.empty(), edge, true)))
                .orElse(whole);
    }

    /** One edge of the frame, or nothing if it is the partition's own start or end. */
    private Optional<Frame.Edge> edge(WindowSyntax.Edge edge) {
        if (edge.offset().isEmpty()) {
            boolean allArePeers = unit != WindowSyntax.Unit.ROWS && order.isEmpty();
            return edge.reach() == WindowSyntax.Reach.CURRENT_ROW && !allArePeers
                    ? Optional.of(new Frame.Steps(0))
                    : Optional.empty();
        }
        BoundValue offset = terms.bind(edge.offset().get());
        boolean precedes = edge.reach() == WindowSyntax.Reach.PRECEDING;
        if (unit == WindowSyntax.Unit.RANGE) {
            return Optional.of(valueAt(offset, precedes));
        }
        long count = Constants.count(offset, "a frame's offset")
                .orElseThrow(() -> offset.location().invalid("a frame's offset must not be null"));
        return Optional.of(new Frame.Steps(precedes ? -count : count));
    }

    private Frame.Edge valueAt(BoundValue offset, boolean precedes) {
        if (order.size() != 1) {
            throw location.invalid("RANGE with an offset needs an ORDER BY of exactly one column");
        }
        SortKey key = window.order().get(0);
        BoundValue sorted = BoundValue.typed(inputs.get(key.column()), location);
        // The wider type is one in which no sum wraps around or overflows.
        Type type = switch (sorted.kind()) {
            case SMALLINT, INTEGER, BIGINT, NUMERIC -> Type.NUMERIC;
            case REAL, DOUBLE -> Type.DOUBLE;
            case DATE -> Type.of(Kind.TIMESTAMP);
            case TIME, INTERVAL -> Type.INTERVAL;
            case TIMESTAMP, TIMESTAMPTZ -> sorted.type().plain();
            default -> throw location.unsupported("RANGE with an offset over type " + sorted.typeName());
        };
        Expression value = Coercion.toType(sorted, type);
        order = List.of(key.on(Lists.indexIn(inputs, value)));
        Expression edge =
                Functions.call(precedes == key.descending() ? "+" : "-", value, distance(offset, sorted.kind(), type));
        return new Frame.Value(Lists.indexIn(inputs, terms.queries().locale().localized(edge)));
    }

    private static Expression distance(BoundValue offset, Kind sorted, Type widened) {
        Type type = sorted.isInteger() ? Type.BIGINT : sorted.isNumber() ? widened : Type.INTERVAL;
        if (!offset.untyped() && !Coercion.isImplicit(offset.type(), type)) {
            throw offset.location()
                    .unsupported(
                            "RANGE over type " + sorted.sqlName() + " with an offset of type " + offset.typeName());
        }
        Expression.Literal distance = Constants.of(offset, type, "a frame's offset");
        Object value = distance.value();
        Expression zero = Coercion.toType(BoundValue.untyped("0", offset.location()), type);
        if (value == null
                || Evaluator.constant(Functions.call("<", distance, zero)).equals(Expressions.TRUE)) {
            throw offset.location().invalid("a frame's offset must be neither null nor negative");
        } else if (value instanceof Double special && !Double.isFinite(special)) {
            throw offset.location().unsupported("a frame's offset that is not finite");
        } else if ((sorted == Kind.TIMESTAMP || sorted == Kind.TIMESTAMPTZ || sorted == Kind.TIME)
                && Interval.of((byte[]) value).months() != 0) {
            // A month before March 31 at 01:00 is earlier than a month before March 30 at 23:00, so frames would move
            // back.
            throw offset.location()
                    .error(
                            ErrorCode.SQL_UNSUPPORTED,
                            "a frame of months or years needs dates; sort by the date, or give days");
        } else if (sorted == Kind.TIME && Interval.of((byte[]) value).days() != 0) {
            throw offset.location().unsupported("a frame of days over type time");
        }
        return sorted.isInteger() ? Evaluator.constant(new Expression.Cast(distance, widened)) : distance;
    }
}
