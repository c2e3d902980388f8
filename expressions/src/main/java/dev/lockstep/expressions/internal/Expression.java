package dev.lockstep.expressions.internal;

import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Type;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A typed expression over the columns of one input. Nothing here converts implicitly: operands have exact kinds. */
public sealed interface Expression {
    Type type();

    List<Expression> operands();

    /** The same operation on other operands. */
    Expression withOperands(List<Expression> newOperands);

    /** Whether some row could make this raise an error. A rewrite must not show such an expression more rows. */
    default boolean canFail() {
        return operands().stream().anyMatch(Expression::canFail);
    }

    /** The expression as SQL, given the names of its input's columns. */
    default String text(List<String> columnNames) {
        return new ExpressionText(columnNames).of(this);
    }

    record ColumnRef(int index, Type type) implements Expression {
        @Override
        public List<Expression> operands() {
            return List.of();
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return this;
        }
    }

    /** A value from outside the plan in hand, such as a column of the query around a subquery. None is left when it runs. */
    record Parameter(int index, Type type) implements Expression {
        @Override
        public List<Expression> operands() {
            return List.of();
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return this;
        }
    }

    /** Raises an error in each row that needs its value. */
    record Failure(ErrorCode code, String message, Type type) implements Expression {
        @Override
        public List<Expression> operands() {
            return List.of();
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return this;
        }

        @Override
        public boolean canFail() {
            return true;
        }
    }

    /** Whether two values of one type are equal or both null. It is never null itself. */
    record Same(Expression left, Expression right) implements Expression {
        @Override
        public Type type() {
            return Type.BOOLEAN;
        }

        @Override
        public List<Expression> operands() {
            return List.of(left, right);
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return new Same(newOperands.get(0), newOperands.get(1));
        }
    }

    /** A constant, held as its encoded cell so that equal literals are equal records. */
    record Literal(String cellHex, Type type) implements Expression {
        /** A value in the class that the type's {@link Layout} names. */
        public static Literal of(@Nullable Object value, Type type) {
            return new Literal(HexFormat.of().formatHex(RowWriter.rowOf(Collections.singletonList(value))), type);
        }

        public @Nullable Object value() {
            return RowReader.valuesOf(HexFormat.of().parseHex(cellHex)).get(0);
        }

        @Override
        public List<Expression> operands() {
            return List.of();
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return this;
        }
    }

    /** A function or operator from {@link Functions}. */
    record Call(Overload function, List<Expression> operands) implements Expression {
        public Call {
            operands = List.copyOf(operands);
            if (!function.signature().admits(operands)) {
                throw new IllegalArgumentException(function + " does not take " + operands);
            }
        }

        @Override
        public Type type() {
            return function.resultType(operands);
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return new Call(function, newOperands);
        }

        @Override
        public boolean canFail() {
            return function.canFailOn(operands) || Expression.super.canFail();
        }
    }

    /** A conversion that {@link Casts} has, followed by the type's modifiers. */
    record Cast(Expression operand, Type type, Zone zone) implements Expression {
        public Cast(Expression operand, Type type) {
            this(operand, type, Zone.UTC);
        }

        public Cast {
            if (!Casts.exists(operand.type(), type)) {
                throw new IllegalArgumentException("no cast from " + operand.type() + " to " + type);
            }
        }

        @Override
        public List<Expression> operands() {
            return List.of(operand);
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return new Cast(newOperands.get(0), type, zone);
        }

        @Override
        public boolean canFail() {
            return Casts.canFail(operand, type) || operand.canFail();
        }
    }

    /** False if any operand is false, even where another fails. */
    record And(List<Expression> operands) implements Expression {
        public And {
            operands = List.copyOf(operands);
        }

        @Override
        public Type type() {
            return Type.BOOLEAN;
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return new And(newOperands);
        }
    }

    /** True if any operand is true, even where another fails. */
    record Or(List<Expression> operands) implements Expression {
        public Or {
            operands = List.copyOf(operands);
        }

        @Override
        public Type type() {
            return Type.BOOLEAN;
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return new Or(newOperands);
        }
    }

    record IsNull(Expression operand) implements Expression {
        @Override
        public Type type() {
            return Type.BOOLEAN;
        }

        @Override
        public List<Expression> operands() {
            return List.of(operand);
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return new IsNull(newOperands.get(0));
        }
    }

    /** The operands are WHEN, THEN, WHEN, THEN and so on, and last the ELSE. A branch not taken raises nothing. */
    record Case(List<Expression> operands, Type type) implements Expression {
        public Case {
            operands = List.copyOf(operands);
            if (operands.size() % 2 == 0) {
                throw new IllegalArgumentException("CASE needs pairs and an ELSE: " + operands);
            }
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return new Case(newOperands, type);
        }
    }

    /** The first operand that is not null. Those after it raise nothing. */
    record Coalesce(List<Expression> operands, Type type) implements Expression {
        public Coalesce {
            operands = List.copyOf(operands);
        }

        @Override
        public Expression withOperands(List<Expression> newOperands) {
            return new Coalesce(newOperands, type);
        }
    }
}
