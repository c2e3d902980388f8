package dev.lockstep.sql.internal.syntax;

import dev.lockstep.format.error.ErrorCode;

/** Numbers the parameters of a query as they are read. They are either all {@code ?} or all like {@code $1}. */
final class ParameterMarks {
    private static final int MAX_PARAMETERS = 10_000;

    private int count;
    private boolean areNumbered;

    /** The index, from 0, of the parameter that a mark stands for. */
    int indexOf(Token mark) {
        boolean isNumbered = mark.form() == Token.Form.PARAMETER;
        if (count > 0 && isNumbered != areNumbered) {
            throw mark.location().error(ErrorCode.SQL_SYNTAX, "write all parameters as ?, or all as $1, $2 and so on");
        }
        int number = !isNumbered
                ? count + 1
                : mark.value().length() > 9
                        ? Integer.MAX_VALUE
                        : Integer.parseInt(mark.value().substring(1));
        if (number == 0) {
            throw mark.location().invalid("there is no parameter $0");
        }
        mark.location().checkLimit("parameters", number, MAX_PARAMETERS);
        areNumbered = isNumbered;
        count = Math.max(count, number);
        return number - 1;
    }

    int count() {
        return count;
    }
}
