package dev.lockstep.plan.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.UserCalls;
import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.expressions.internal.collation.TextCase;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.expressions.internal.function.array.Quantifier;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.FormatSymbols;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.plan.internal.function.RegisteredFunction;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The encoding is a stored format. Lines may be added to plan-encoding.txt, but none may change. */
class PlanEncodingTest {
    private static final PlanNode INPUT = new PlanNode.Values(List.of(Type.INTEGER), List.of());
    private static final Expression NUMBER = new Expression.ColumnRef(0, Type.INTEGER);
    private static final Expression TRUTH = new Expression.ColumnRef(1, Type.BOOLEAN);
    private static final Expression TEXT = new Expression.ColumnRef(2, Type.TEXT);
    private static final Expression ARRAY = new Expression.ColumnRef(3, Type.arrayOf(Type.INTEGER));

    /** This order, which ignores trailing blanks, and this zone depend on no library's version. */
    private static final TextOrder ORDER = TextOrder.of(new Collation(
            "padded", false, Collation.Provider.MYSQL, "utf8mb4", "", "eJxjZGAAAAAGAAI=", "", Optional.empty()));

    private static final Zone ZONE = Zone.named("AAA-1");
    private static final List<SortKey> SORT_KEYS = List.of(SortKey.ascending(0), new SortKey(1, true, false, ORDER));
    private static final List<Frame.Edge> EDGES = List.of(new Frame.Steps(-2), new Frame.Value(3));

    private static RegisteredFunction user(FunctionDeclaration.Role role) {
        List<Column> columns = List.of(new Column("n", Type.INTEGER, true));
        FunctionDeclaration declared =
                new FunctionDeclaration(role, "own", "2", columns, columns, false, List.of(0), List.of());
        return FunctionRegistry.declaredOnly(List.of(declared)).find("own").orElseThrow();
    }

    private static List<Expression> expressions() {
        Expression.Call upper = (Expression.Call) Functions.call("upper", TEXT);
        Expression.Call equal = (Expression.Call) Functions.call("=", NUMBER, NUMBER);
        CallLocale locale = new CallLocale(
                ZONE,
                ORDER,
                TextCase.of(Collation.of("C", Collation.Provider.LIBC, "C")),
                new FormatSymbols(Map.of("S", List.of("p", "m"), "D", List.of(","))));
        return List.of(
                NUMBER,
                new Expression.Parameter(1, Type.numeric(10, 2)),
                new Expression.Failure(ErrorCode.TOO_MANY_ROWS, "too many", Type.TEXT),
                new Expression.Same(NUMBER, Expression.Literal.of(null, Type.INTEGER)),
                Expression.Literal.of(7L, Type.BIGINT),
                upper,
                new Expression.Call(user(FunctionDeclaration.Role.SCALAR).overload(), List.of(NUMBER)),
                UserCalls.pack(List.of(NUMBER, TEXT)),
                new Expression.Call(upper.function().in(locale), upper.operands()),
                Functions.call("concat", TEXT, NUMBER),
                Functions.call("cardinality", ARRAY),
                Functions.call("array_append", ARRAY, NUMBER),
                Functions.call("to_jsonb", NUMBER),
                Quantifier.ANY.call(equal.function(), NUMBER, ARRAY),
                Quantifier.ALL.call(equal.function(), NUMBER, ARRAY),
                new Expression.Cast(NUMBER, Type.varchar(3)),
                new Expression.Cast(TEXT, Type.of(Kind.TIMESTAMPTZ), ZONE),
                new Expression.And(List.of(TRUTH, equal)),
                new Expression.Or(List.of(TRUTH, equal)),
                new Expression.IsNull(TEXT),
                new Expression.Case(List.of(TRUTH, NUMBER, NUMBER), Type.INTEGER),
                new Expression.Coalesce(List.of(NUMBER, NUMBER), Type.INTEGER));
    }

    private static List<WindowCall> calls() {
        List<WindowCall> calls = new ArrayList<>(List.of(WindowCall.Ranking.values()));
        calls.add(new WindowCall.Pick(1, 2, true));
        calls.add(AggregateCall.COUNT_ROWS);
        calls.add(AggregateCall.of(new UserAggregate(user(FunctionDeclaration.Role.AGGREGATE)), 0));
        calls.add(new AggregateCall(
                AggregateFunction.STRING_AGG, List.of(0, 1), OptionalInt.of(2), true, SORT_KEYS, ORDER));
        Stream.of(AggregateFunction.values()).forEach(function -> calls.add(AggregateCall.of(function, 0)));
        return calls;
    }

    private static List<PlanNode> plans() {
        List<Column> columns = List.of(new Column("id", Type.INTEGER, false), new Column("a b", Type.TEXT, true));
        Relation keyed = new Relation(new RelationName("shop", "t"), new Schema(columns, Optional.of(List.of(0))));
        Relation keyless = new Relation(RelationName.of("v"), new Schema(columns, Optional.empty()));
        PlanNode other =
                new PlanNode.Values(List.of(Type.INTEGER), List.of(List.of(Expression.Literal.of(1L, Type.INTEGER))));
        Frame bounded = new Frame(true, Optional.of(EDGES.get(0)), EDGES.get(1), false);
        Frame running = new Frame(false, Optional.empty(), new Frame.Steps(0), true);
        List<PlanNode> plans = new ArrayList<>(List.of(
                new PlanNode.Scan(keyed, List.of(0, 1), Map.of(0, ORDER)),
                new PlanNode.Scan(keyless, List.of(1)),
                ClockRelation.SCAN,
                PlanNode.Values.SINGLE_ROW,
                new PlanNode.Filter(INPUT, TRUTH),
                new PlanNode.UnionAll(List.of(INPUT, other), INPUT.types()),
                new PlanNode.Join(JoinKind.LEFT, INPUT, other, List.of(new JoinKey(0, 0, true)), Optional.of(TRUTH)),
                new PlanNode.Aggregate(INPUT, List.of(0), List.of(AggregateCall.COUNT_ROWS)),
                new PlanNode.Aggregate(INPUT, List.of(0, 1), List.of(), Map.of(1, ORDER, 0, ORDER)),
                new PlanNode.Recursive(INPUT, other, true),
                new PlanNode.Feedback(List.of(Type.BIGINT, Type.TEXT), List.of("round", "a b")),
                new PassThrough.Shared(INPUT, 4),
                new PassThrough.Unnest(INPUT, List.of(0, 2)),
                new PassThrough.Repeat(INPUT, 1),
                new PassThrough.Copies(INPUT, List.of(0)),
                new PassThrough.TopK(INPUT, List.of(2), SORT_KEYS, 10, true),
                new PassThrough.Window(INPUT, List.of(2), SORT_KEYS, List.of(SortKey.ascending(4)), bounded, List.of()),
                new PlanNode.UserOperator(
                        INPUT, user(FunctionDeclaration.Role.OPERATOR), List.of(new PlanNode.Scan(keyed, List.of(0)))),
                new PassThrough.Unique(INPUT, List.of(0), List.of("id"))));
        Stream.of(JoinKind.values())
                .forEach(kind -> plans.add(new PlanNode.Join(kind, INPUT, other, List.of(), Optional.empty())));
        Stream.of(Comparison.values())
                .forEach(comparison -> plans.add(new PassThrough.Threshold(INPUT, 1, comparison, other, NUMBER)));
        calls().forEach(call ->
                plans.add(new PassThrough.Window(INPUT, List.of(), List.of(), List.of(), running, List.of(call))));
        expressions().forEach(expression -> plans.add(new PlanNode.Project(INPUT, List.of(expression))));
        return plans;
    }

    @Test
    void everyPlanHasTheTextThatStoresAndSavepointsWereDigestedFrom() throws IOException {
        try (InputStream file = requireNonNull(getClass().getResourceAsStream("/plan-encoding.txt"))) {
            assertThat(plans().stream().map(PlanEncoding::of))
                    .containsExactlyInAnyOrderElementsOf(
                            new String(file.readAllBytes(), UTF_8).lines().toList());
        }
    }

    /** A new kind fails here until it has an example, whose text the other test then asks for. */
    @Test
    void everyKindOfNodeHasAnExample() {
        assertCovers(plans(), PlanNode.class);
        assertCovers(expressions(), Expression.class);
        assertCovers(calls(), WindowCall.class);
        assertCovers(
                calls().stream()
                        .filter(AggregateCall.class::isInstance)
                        .map(call -> ((AggregateCall) call).function())
                        .toList(),
                Aggregator.class);
        assertCovers(EDGES, Frame.Edge.class);
    }

    private static <T> void assertCovers(List<T> examples, Class<T> root) {
        assertThat(examples.stream().<Class<?>>map(Object::getClass))
                .containsAll(kindsOf(root).toList());
    }

    private static Stream<Class<?>> kindsOf(Class<?> type) {
        return type.isInterface()
                ? Stream.of(type.getPermittedSubclasses()).flatMap(PlanEncodingTest::kindsOf)
                : Stream.of(type);
    }
}
