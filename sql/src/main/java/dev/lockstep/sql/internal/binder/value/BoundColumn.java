package dev.lockstep.sql.internal.binder.value;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A column that a query can name. A column of USING is an expression over the two that it merges. */
public record BoundColumn(String name, BoundValue value) {
    public BoundColumn named(String newName) {
        return new BoundColumn(newName, value);
    }

    /** The same name and place for another value. */
    public BoundColumn as(Expression expression) {
        return new BoundColumn(name, value.as(expression));
    }

    public BoundColumn restated(UnaryOperator<Expression> change) {
        return as(change.apply(value.expression()));
    }

    public BoundColumn at(Location location) {
        return new BoundColumn(name, value.at(location));
    }

    public BoundColumn under(CollationDerivation collation) {
        return new BoundColumn(name, value.under(collation));
    }

    /** The value, for a use that needs more than passing it on. */
    public BoundValue read() {
        if (value.kind() == Kind.OTHER) {
            throw value.location()
                    .error(
                            ErrorCode.SQL_UNSUPPORTED,
                            "column \"" + name + "\" has type " + value.type() + ", which a view cannot read")
                    .with(Fact.COLUMN, name);
        }
        return value;
    }

    /** Gives the first fields the names of an alias list. */
    public static List<BoundColumn> renamed(List<BoundColumn> fields, List<Name> names) {
        if (names.size() > fields.size()) {
            throw names.get(fields.size())
                    .location()
                    .invalid("there are more names than the " + fields.size() + " columns");
        }
        return IntStream.range(0, fields.size())
                .mapToObj(
                        i -> i < names.size() ? fields.get(i).named(names.get(i).text()) : fields.get(i))
                .toList();
    }
}
