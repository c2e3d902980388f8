package dev.lockstep.expressions.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Type;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How errors travel within a batch. The values themselves are compared with PostgreSQL's in the sql module. */
class EvaluatorTest {
    private static final Expression N = new Expression.ColumnRef(0, Type.INTEGER);
    private static final Expression QUOTIENT = Functions.call("/", integer(6), N);
    private static final Expression IS_ZERO = Functions.call("=", N, integer(0));
    private static final Expression IS_LARGE = Functions.call(">", QUOTIENT, integer(2));

    @Test
    void anErrorStaysInItsRow() {
        assertThat(overTwoZeroAndNull(QUOTIENT)).containsExactly("3", "DIVISION_BY_ZERO", "null");
    }

    @Test
    void anErrorIsNotANull() {
        assertThat(overTwoZeroAndNull(new Expression.IsNull(QUOTIENT))).containsExactly("0", "DIVISION_BY_ZERO", "1");
        assertThat(overTwoZeroAndNull(new Expression.Coalesce(List.of(QUOTIENT, integer(9)), Type.INTEGER)))
                .containsExactly("3", "DIVISION_BY_ZERO", "9");
        assertThat(overTwoZeroAndNull(new Expression.Case(List.of(IS_LARGE, N, integer(9)), Type.INTEGER)))
                .containsExactly("2", "DIVISION_BY_ZERO", "9");
    }

    @Test
    void anOperandThatCannotMatterRaisesNothing() {
        assertThat(overTwoZeroAndNull(new Expression.Case(List.of(IS_ZERO, integer(9), QUOTIENT), Type.INTEGER)))
                .containsExactly("3", "9", "null");
        assertThat(overTwoZeroAndNull(new Expression.Or(List.of(IS_LARGE, IS_ZERO))))
                .containsExactly("1", "1", "null");
        assertThat(overTwoZeroAndNull(new Expression.And(List.of(IS_LARGE, Expressions.not(IS_ZERO)))))
                .containsExactly("1", "0", "null");
    }

    @Test
    void onlyAPositiveConstantIsASafeDivisor() {
        assertThat(Functions.call("/", N, integer(2)).canFail()).isFalse();
        assertThat(Functions.call("/", N, integer(0)).canFail()).isTrue();
        assertThat(Functions.call("/", N, integer(-1)).canFail()).isTrue();
        assertThat(IS_LARGE.canFail()).isTrue();
    }

    @Test
    void aNumericIsEncodedAlikeWhetherOrNotItWasComputedInLongs() {
        BigDecimal half = new BigDecimal("99999999999999999.9");
        Expression column = new Expression.ColumnRef(0, Type.NUMERIC);
        Batch batch = batchOf(Type.NUMERIC, half);
        Block sum = new Evaluator(batch).evaluate(Functions.call("+", column, column));

        assertThat(batch.withColumns(new Block[] {sum}).encode(0, new RowWriter()))
                .isEqualTo(RowWriter.rowOf(List.of(half.add(half))));
    }

    private static List<String> overTwoZeroAndNull(Expression expression) {
        Block result = new Evaluator(batchOf(Type.INTEGER, 2L, 0L, null)).evaluate(expression);
        return IntStream.range(0, 3)
                .mapToObj(row -> result.error(row) != null
                        ? result.error(row).code()
                        : result.isNull(row) ? null : result.get(row))
                .map(String::valueOf)
                .toList();
    }

    private static Batch batchOf(Type type, Object... values) {
        BatchBuilder builder = new BatchBuilder(List.of(type));
        Arrays.stream(values).forEach(value -> builder.add(RowWriter.rowOf(Collections.singletonList(value)), 0, 1));
        return builder.take();
    }

    private static Expression integer(long value) {
        return Expression.Literal.of(value, Type.INTEGER);
    }
}
