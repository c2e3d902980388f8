package dev.lockstep.expressions.internal.function.array;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.ColumnLoop;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.Signature;
import dev.lockstep.expressions.internal.ValueType;
import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Type;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Applies a boolean operator to a value and each element of an array, as in {@code x = ANY (array)}. */
public enum Quantifier {
    ANY("ANY", true),
    ALL("ALL", false);

    /** One function for each operator, so that equal expressions are equal records. */
    private static final Map<List<Object>, Overload> FUNCTIONS = new ConcurrentHashMap<>();

    private final String keyword;
    private final boolean decisive;

    Quantifier(String keyword, boolean decisive) {
        this.keyword = keyword;
        this.decisive = decisive;
    }

    /** The operator must take the value and the array's elements as they are. */
    public Expression call(Overload operator, Expression value, Expression array) {
        Overload function = FUNCTIONS.computeIfAbsent(
                List.of(this, operator),
                unused -> Signature.define(operator.name() + " " + keyword, ValueType.ANY, ValueType.ANYARRAY)
                        .returns(ValueType.BOOLEAN.orNull(), in -> test(operator, in))
                        .seeingNulls()
                        .totalIf(operands -> !operator.canFailOn(
                                pair(operands.get(0).type(), operands.get(1).type())))
                        .in(operator.locale()));
        return new Expression.Call(function, List.of(value, array));
    }

    private Optional<Boolean> test(Overload operator, Arguments in) {
        if (in.isNull(1)) {
            return Optional.empty();
        }
        List<@Nullable Object> elements = in.elements(1);
        Block[] sides = {
            block(in.type(0), Collections.nCopies(elements.size(), in.valueOrNull(0))),
            block(in.type(1).element(), elements)
        };
        Block truths = operator.apply(pair(in.type(0), in.type(1)), sides, elements.size());
        boolean isUnknown = false;
        for (int i = 0; i < elements.size(); i++) {
            LockstepException error = truths.error(i);
            if (error != null) {
                throw error;
            } else if (truths.isNull(i)) {
                isUnknown = true;
            } else if ((ColumnLoop.longs(truths)[i] == 1) == decisive) {
                return Optional.of(decisive);
            }
        }
        return isUnknown ? Optional.empty() : Optional.of(!decisive);
    }

    private static List<Expression> pair(Type value, Type array) {
        return Expressions.references(List.of(value, array.element()));
    }

    private static Block block(Type type, List<@Nullable Object> values) {
        Block block = Block.of(type.layout(), values.size());
        for (int row = 0; row < values.size(); row++) {
            Object value = values.get(row);
            if (value == null) {
                block.setNull(row);
            } else {
                block.set(row, value);
            }
        }
        return block;
    }
}
