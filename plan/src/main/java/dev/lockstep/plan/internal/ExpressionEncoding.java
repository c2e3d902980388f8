package dev.lockstep.plan.internal;

import static dev.lockstep.plan.internal.EncodedText.list;
import static dev.lockstep.plan.internal.EncodedText.node;
import static dev.lockstep.plan.internal.EncodedText.zone;
import static dev.lockstep.plan.internal.PlanEncoding.unencoded;

import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.Signature;
import dev.lockstep.expressions.internal.TypePattern;
import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Type;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The expressions' part of the stored format that {@link PlanEncoding} describes. */
final class ExpressionEncoding {
    private final Function<Type, String> typeText;

    ExpressionEncoding(Function<Type, String> typeText) {
        this.typeText = typeText;
    }

    String of(Expression expression) {
        if (expression instanceof Expression.ColumnRef column) {
            return node("ColumnRef")
                    .field("index", column.index())
                    .field("type", typeText.apply(column.type()))
                    .end();
        } else if (expression instanceof Expression.Parameter parameter) {
            return node("Parameter")
                    .field("index", parameter.index())
                    .field("type", typeText.apply(parameter.type()))
                    .end();
        } else if (expression instanceof Expression.Failure failure) {
            return node("Failure")
                    .field("code", tag(failure.code()))
                    .field("message", failure.message())
                    .field("type", typeText.apply(failure.type()))
                    .end();
        } else if (expression instanceof Expression.Same same) {
            return node("Same")
                    .field("left", of(same.left()))
                    .field("right", of(same.right()))
                    .end();
        } else if (expression instanceof Expression.Literal literal) {
            return node("Literal")
                    .field("cellHex", literal.cellHex())
                    .field("type", typeText.apply(literal.type()))
                    .end();
        } else if (expression instanceof Expression.Call call) {
            return node("Call")
                    .field("function", function(call.function()))
                    .field("operands", list(call.operands(), this::of))
                    .end();
        } else if (expression instanceof Expression.Cast cast) {
            return node("Cast")
                    .field("operand", of(cast.operand()))
                    .field("type", target(cast.type()))
                    .fieldUnless(cast.zone().equals(Zone.UTC), "zone", zone(cast.zone()))
                    .end();
        } else if (expression instanceof Expression.And and) {
            return node("And").field("operands", list(and.operands(), this::of)).end();
        } else if (expression instanceof Expression.Or or) {
            return node("Or").field("operands", list(or.operands(), this::of)).end();
        } else if (expression instanceof Expression.IsNull isNull) {
            return node("IsNull").field("operand", of(isNull.operand())).end();
        } else if (expression instanceof Expression.Case choice) {
            return node("Case")
                    .field("operands", list(choice.operands(), this::of))
                    .field("type", typeText.apply(choice.type()))
                    .end();
        } else if (expression instanceof Expression.Coalesce coalesce) {
            return node("Coalesce")
                    .field("operands", list(coalesce.operands(), this::of))
                    .field("type", typeText.apply(coalesce.type()))
                    .end();
        }
        throw unencoded(expression);
    }

    /** A cast applies its type's modifiers, so they are always written. */
    private String target(Type type) {
        return type.equals(type.plain()) ? typeText.apply(type) : type.name();
    }

    /** A function is its SQL name and parameters, and then its locale unless that is neutral. */
    private static String function(Overload function) {
        Signature signature = function.signature();
        String name = function.userVersion()
                .map(version -> PlanEncoding.user(signature.name(), version))
                .orElse(signature.name());
        String declared = signature.parameters().stream()
                .map(ExpressionEncoding::parameter)
                .collect(Collectors.joining(", ", name + "(", signature.isVariadic() ? "...)" : ")"));
        return function.locale().equals(CallLocale.NEUTRAL) ? declared : declared + " " + locale(function.locale());
    }

    private static String parameter(TypePattern pattern) {
        return pattern instanceof TypePattern.Open open
                ? tag(open)
                : ((TypePattern.Exact) pattern).type().name();
    }

    private static String locale(CallLocale locale) {
        return node("CallLocale")
                .field("zone", zone(locale.zone()))
                .field("order", locale.order().signature())
                .field("casing", locale.casing().signature())
                .field("symbols", EncodedText.symbols(locale.symbols()))
                .end();
    }

    /** Only the errors that a plan can hold have a tag. */
    private static String tag(ErrorCode code) {
        if (code == ErrorCode.TOO_MANY_ROWS) {
            return "TOO_MANY_ROWS";
        }
        throw unencoded(code);
    }

    private static String tag(TypePattern.Open open) {
        return switch (open) {
            case ANY -> "any";
            case ANYELEMENT -> "anyelement";
            case ANYNONARRAY -> "anynonarray";
            case ANYENUM -> "anyenum";
            case ANYARRAY -> "anyarray";
            case ANYCOMPATIBLE -> "anycompatible";
            case ANYCOMPATIBLEARRAY -> "anycompatiblearray";
        };
    }
}
