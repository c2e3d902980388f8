package dev.lockstep.expressions.internal;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.util.List;
import java.util.stream.Collectors;

/** Writes expressions as SQL, for plans and error messages. */
record ExpressionText(List<String> columnNames) {
    String of(Expression expression) {
        if (expression instanceof Expression.ColumnRef column) {
            return columnNames.get(column.index());
        } else if (expression instanceof Expression.Literal literal) {
            return literal(literal);
        } else if (expression instanceof Expression.Call call) {
            return call(call);
        } else if (expression instanceof Expression.Cast cast) {
            return nested(cast.operand()) + "::" + cast.type();
        } else if (expression instanceof Expression.IsNull test) {
            return nested(test.operand()) + " IS NULL";
        } else if (expression instanceof Expression.Parameter parameter) {
            return "$" + (parameter.index() + 1);
        } else if (expression instanceof Expression.Failure) {
            return "error()";
        } else if (expression instanceof Expression.Same) {
            return infix(expression, "IS NOT DISTINCT FROM");
        } else if (expression instanceof Expression.Case choice) {
            return choice(choice.operands());
        } else if (expression instanceof Expression.Coalesce) {
            return "coalesce" + arguments(expression);
        }
        return infix(expression, expression instanceof Expression.And ? "AND" : "OR");
    }

    private static String literal(Expression.Literal literal) {
        Object value = literal.value();
        if (value == null) {
            return "NULL";
        }
        Kind kind = literal.type().kind();
        String text = TextForm.format(literal.type(), value);
        return kind.isNumber() || kind == Kind.BOOLEAN ? text : "'" + text.replace("'", "''") + "'";
    }

    private String call(Expression.Call call) {
        String name = call.function().name();
        if (name.equals("ARRAY")) {
            return call.operands().stream().map(this::of).collect(Collectors.joining(", ", "ARRAY[", "]"));
        } else if (name.equals("[]")) {
            return nested(call.operands().get(0))
                    + call.operands().stream().skip(1).map(this::of).collect(Collectors.joining(":", "[", "]"));
        } else if (name.startsWith(CollationKeys.OF_VALUE)) {
            return nested(call.operands().get(0)) + " COLLATE \""
                    + call.function().locale().order().name() + "\"";
        } else if (name.equals("ROW")) {
            return arguments(call);
        } else if (!isOperator(call)) {
            return name + arguments(call);
        }
        return call.operands().size() == 1 ? name + " " + nested(call.operands().get(0)) : infix(call, name);
    }

    private String choice(List<Expression> operands) {
        StringBuilder text = new StringBuilder("CASE");
        for (int i = 0; i + 1 < operands.size(); i += 2) {
            text.append(" WHEN ").append(of(operands.get(i))).append(" THEN ").append(of(operands.get(i + 1)));
        }
        return text + " ELSE " + of(operands.get(operands.size() - 1)) + " END";
    }

    private String arguments(Expression expression) {
        return expression.operands().stream().map(this::of).collect(Collectors.joining(", ", "(", ")"));
    }

    private String infix(Expression expression, String operator) {
        return expression.operands().stream().map(this::nested).collect(Collectors.joining(" " + operator + " "));
    }

    private String nested(Expression operand) {
        boolean loose = operand instanceof Expression.And
                || operand instanceof Expression.Or
                || operand instanceof Expression.IsNull
                || operand instanceof Expression.Same
                || (operand instanceof Expression.Call call && isOperator(call));
        return loose ? "(" + of(operand) + ")" : of(operand);
    }

    private static boolean isOperator(Expression.Call call) {
        return !Character.isLowerCase(call.function().name().charAt(0));
    }
}
