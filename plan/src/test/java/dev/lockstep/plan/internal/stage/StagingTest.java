package dev.lockstep.plan.internal.stage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.JoinKey;
import dev.lockstep.plan.internal.JoinKind;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.LocaleUse;
import dev.lockstep.plan.internal.PlanNode;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.ShownOrder;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import dev.lockstep.plan.internal.stage.Stage.Spread;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** How a plan is cut into stages for a cluster. Feed 0 is the table, and the stages' numbers follow it. */
class StagingTest {
    private static final Relation ORDERS = new Relation(
            RelationName.of("orders"),
            new Schema(
                    List.of(
                            new Column("id", Type.INTEGER, false),
                            new Column("customer", Type.INTEGER, true),
                            new Column("weight", Type.DOUBLE, true)),
                    Optional.of(List.of(0))));
    private static final PlanNode SCAN = new PlanNode.Scan(ORDERS, List.of(0, 1, 2));

    private static Query queryOf(PlanNode plan, FunctionDeclaration... functions) {
        Schema schema = new Schema(Lists.map(plan.types(), type -> new Column("c", type, true)), Optional.empty());
        return new Query(plan, schema, new ShownOrder(List.of(), List.of(), true), LocaleUse.NONE, List.of(functions));
    }

    private static List<Stage> stagesOf(PlanNode plan) {
        Staging staging = new Staging(List.of(ORDERS));
        staging.add("v", queryOf(plan));
        return staging.stages();
    }

    private static PlanNode total(List<Integer> groupBy, int column) {
        return new PlanNode.Aggregate(SCAN, groupBy, List.of(AggregateCall.of(AggregateFunction.SUM, column)));
    }

    @Test
    void statelessOperatorsStayWithTheirInput() {
        PlanNode filter = new PlanNode.Filter(SCAN, new Expression.IsNull(new Expression.ColumnRef(1, Type.INTEGER)));

        assertThat(stagesOf(filter))
                .extracting(Stage::plan, Stage::spread, Stage::layer)
                .containsExactly(tuple(filter, Spread.IN_PLACE, 0));
    }

    @Test
    void eachSideOfAJoinIsSentByItsOwnKey() {
        List<Stage> stages = stagesOf(new PlanNode.Join(
                JoinKind.INNER, SCAN, total(List.of(1), 0), List.of(new JoinKey(1, 0, false)), Optional.empty()));
        Stage join = stages.get(stages.size() - 1);

        assertThat(join.spread()).isEqualTo(Spread.BY_KEY);
        assertThat(join.ports()).extracting(Stage.Port::key).containsExactly(List.of(1), List.of(0));
        assertThat(join.layer())
                .as("the exchanges of the aggregate and of the join")
                .isEqualTo(2);
    }

    /** A partial sum of floats would be rounded, and the result would then depend on the parallelism. */
    @Test
    void anUngroupedSumIsComputedInPartsOnlyWhereThatIsExact() {
        assertThat(stagesOf(total(List.of(), 1)))
                .extracting(Stage::spread)
                .containsExactly(Spread.IN_PLACE, Spread.BY_BUCKET, Spread.SINGLE);
        assertThat(stagesOf(total(List.of(), 2)))
                .extracting(Stage::spread)
                .containsExactly(Spread.IN_PLACE, Spread.SINGLE);
    }

    @Test
    void aViewThatCallsAJavaFunctionIsRefused() {
        List<Column> columns = ORDERS.schema().columns();
        Query query = queryOf(
                SCAN,
                new FunctionDeclaration(
                        FunctionDeclaration.Role.SCALAR, "slug", "1", columns, columns, false, List.of(), List.of()));

        LockstepException refusal =
                catchThrowableOfType(LockstepException.class, () -> new Staging(List.of(ORDERS)).add("v", query));

        assertThat(refusal.code()).isEqualTo(ErrorCode.SQL_UNSUPPORTED);
        assertThat(refusal.plainMessage()).contains("cannot run on Flink", "the Java function slug");
        assertThat(StagingText.of(query)).startsWith("on Flink: refused, because it calls the Java function slug");
    }
}
