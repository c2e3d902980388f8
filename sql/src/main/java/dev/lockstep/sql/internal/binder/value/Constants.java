package dev.lockstep.sql.internal.binder.value;

import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.util.OptionalLong;

/** Values that shape a plan, such as a LIMIT or the size of a frame, and so must be known when it is made. */
public final class Constants {
    private Constants() {}

    public static Expression.Literal of(BoundValue value, Type type, String what) {
        if (!Expressions.isConstant(value.expression())) {
            throw value.location().unsupported(what + " that is not a constant");
        }
        Expression converted = Coercion.toType(value, type);
        try {
            return Evaluator.constant(converted);
        } catch (LockstepException e) {
            throw value.location().invalid(e.plainMessage());
        }
    }

    /** A number of rows, or nothing for null. */
    public static OptionalLong count(BoundValue value, String what) {
        if (!value.untyped() && !value.kind().isNumber()) {
            throw value.location()
                    .error(ErrorCode.SQL_TYPE_MISMATCH, what + " needs a number, not " + value.typeName());
        }
        Long count = (Long) of(value, Type.BIGINT, what).value();
        if (count != null && count < 0) {
            throw value.location().invalid(what + " must not be negative");
        }
        return count == null ? OptionalLong.empty() : OptionalLong.of(count);
    }

    /** An argument of type integer, or nothing for null. */
    public static OptionalLong integer(BoundValue value, String what) {
        if (!value.untyped() && !Coercion.isImplicit(value.kind(), Kind.INTEGER)) {
            throw value.location()
                    .error(ErrorCode.SQL_TYPE_MISMATCH, what + " needs an integer, not " + value.typeName());
        }
        Long number = (Long) of(value, Type.INTEGER, what).value();
        return number == null ? OptionalLong.empty() : OptionalLong.of(number);
    }
}
