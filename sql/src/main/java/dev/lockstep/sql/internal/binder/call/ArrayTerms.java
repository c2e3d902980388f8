package dev.lockstep.sql.internal.binder.call;

import dev.lockstep.expressions.internal.CollationKeys;
import dev.lockstep.expressions.internal.Evaluator;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.expressions.internal.function.array.Quantifier;
import dev.lockstep.expressions.internal.kernel.Comparison;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.binder.value.StatementLocale;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.List;
import java.util.Optional;

/** Binds the syntax of arrays. */
public final class ArrayTerms {
    /** Up to this many, the elements of a constant are compared as those of IN are, which the planner understands. */
    private static final int MAX_SPELLED_OUT = 100;

    private ArrayTerms() {}

    /** @param target the type to which the constructor is cast at once, as in {@code ARRAY[]::int[]} */
    public static Expression constructor(List<BoundValue> elements, Optional<Type> target, Location location) {
        if (elements.stream().anyMatch(element -> element.kind() == Kind.ARRAY)) {
            throw location.unsupported("an array of several dimensions");
        }
        Optional<Type> asked = target.filter(type -> type.kind() == Kind.ARRAY).map(Type::element);
        if (elements.isEmpty()) {
            Type element = asked.orElseThrow(() -> location.error(
                    ErrorCode.SQL_TYPE_MISMATCH, "an empty array needs a type, as in ARRAY[]::integer[]"));
            return Expression.Literal.of(ArrayValues.of(element, List.of()), Type.arrayOf(element.plain()));
        }
        Type element = asked.orElseGet(() -> Coercion.commonType("ARRAY", elements, location));
        Expression[] operands = elements.stream()
                .map(each -> Coercion.cast(each, element, each.location()))
                .toArray(Expression[]::new);
        return withModifiers(Functions.call("ARRAY", operands), Type.arrayOf(element), location);
    }

    public static Expression subscript(BoundValue container, BoundValue index, Location location) {
        if (container.kind() == Kind.JSONB) {
            return member(container, index, location);
        }
        Expression element = Functions.call("[]", array(container), place(index));
        return withModifiers(element, container.type().element(), location);
    }

    /** A subscript of a jsonb is one step of a path. */
    private static Expression member(BoundValue document, BoundValue step, Location location) {
        if (document.expression() instanceof Expression.Call call
                && call.function().name().equals("[]")) {
            // Without parentheses, PostgreSQL would take it for a second dimension.
            throw location.unsupported("a subscript on an element of a jsonb[], in place of ->,");
        } else if (!Coercion.isImplicit(step.kind(), Kind.INTEGER)
                && !step.kind().isString()) {
            throw step.location()
                    .error(
                            ErrorCode.SQL_TYPE_MISMATCH,
                            "a jsonb's subscript is an integer or text, not " + step.typeName());
        }
        return Functions.call("jsonb_extract_path", document.expression(), Coercion.toType(step, Type.TEXT));
    }

    public static Expression slice(
            BoundValue array, Optional<BoundValue> lower, Optional<BoundValue> upper, Location location) {
        Expression slice = Functions.call(
                "[]",
                array(array),
                lower.map(ArrayTerms::place).orElse(Expression.Literal.of(1L, Type.INTEGER)),
                upper.map(ArrayTerms::place).orElse(Expression.Literal.of((long) Integer.MAX_VALUE, Type.INTEGER)));
        return withModifiers(slice, array.type(), location);
    }

    public static Expression quantified(
            String symbol, boolean all, BoundValue left, BoundValue array, StatementLocale locale, Location location) {
        BoundValue element = array.untyped()
                ? BoundValue.untyped(null, array.location())
                : BoundValue.typed(
                        new Expression.ColumnRef(0, array(array).type().element()), array.location());
        boolean isComparison = Comparison.of(symbol).isPresent();
        Expression sample = isComparison
                ? Functions.call(
                        symbol,
                        OperatorResolution.comparedSides(symbol, left, element, location)
                                .toArray(Expression[]::new))
                : OperatorResolution.binary(symbol, left, element.under(array.collation()), location);
        if (!(sample instanceof Expression.Call test)
                || test.type().kind() != Kind.BOOLEAN
                || test.operands().get(1).type().kind() == Kind.ARRAY) {
            throw location.error(
                    ErrorCode.SQL_TYPE_MISMATCH, "ANY and ALL need an operator that tests an array's element");
        }
        Type type = test.operands().get(1).type();
        TextOrder order = isComparison
                ? OperatorResolution.orderOf(symbol, type, List.of(left, array), location)
                : TextOrder.CODE_POINT;
        Expression value = CollationKeys.of(test.operands().get(0), order);
        Expression elements =
                CollationKeys.ofElements(locale.localized(Coercion.toType(array, Type.arrayOf(type))), order);
        Overload operator = order.isCodePoint()
                ? test.function()
                : ((Expression.Call) Functions.call(symbol, value, value)).function();
        List<Expression> tests = constantElements(elements).stream()
                .<Expression>map(each -> new Expression.Call(operator, List.of(value, each)))
                .toList();
        if (tests.isEmpty() || tests.size() > MAX_SPELLED_OUT) {
            return (all ? Quantifier.ALL : Quantifier.ANY).call(operator, value, elements);
        }
        return tests.size() == 1 ? tests.get(0) : all ? new Expression.And(tests) : new Expression.Or(tests);
    }

    /** None unless the array is a constant that has a value. */
    private static List<Expression> constantElements(Expression array) {
        try {
            return Expressions.isConstant(array) && Evaluator.constant(array).value() instanceof byte[] value
                    ? ArrayValues.elements(value).stream()
                            .<Expression>map(element ->
                                    Expression.Literal.of(element, array.type().element()))
                            .toList()
                    : List.of();
        } catch (LockstepException failsIfReached) {
            return List.of();
        }
    }

    static Expression array(BoundValue value) {
        if (value.kind() != Kind.ARRAY) {
            throw value.location().error(ErrorCode.SQL_TYPE_MISMATCH, "this needs an array, not " + value.typeName());
        }
        return value.expression();
    }

    private static Expression place(BoundValue index) {
        if (!index.untyped() && !index.kind().isNumber()) {
            throw index.location()
                    .error(ErrorCode.SQL_TYPE_MISMATCH, "an array's subscript is an integer, not " + index.typeName());
        }
        return Coercion.toType(index, Type.INTEGER);
    }

    /** A function's result has no modifiers, but this syntax keeps them. */
    private static Expression withModifiers(Expression call, Type type, Location location) {
        return Coercion.cast(BoundValue.typed(call, location), type, location);
    }
}
