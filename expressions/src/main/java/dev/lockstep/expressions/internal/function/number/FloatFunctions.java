package dev.lockstep.expressions.internal.function.number;

import dev.lockstep.expressions.internal.ColumnLoop;
import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.format.internal.type.Kind;
import java.util.ArrayList;
import java.util.List;

/** Arithmetic on floats. Unlike IEEE 754, PostgreSQL fails where finite operands overflow or vanish. */
public final class FloatFunctions {
    private FloatFunctions() {}

    public static List<Overload> all() {
        List<Overload> all = new ArrayList<>();
        for (Kind left : List.of(Kind.REAL, Kind.DOUBLE)) {
            all.add(Overload.total("-", List.of(left), left, ColumnLoop.ofValue(a -> -(Double) a)));
            // The mixed operators are why a real beside an integer gives double precision.
            for (Kind right : List.of(Kind.REAL, Kind.DOUBLE)) {
                List<Kind> both = List.of(left, right);
                Kind kind = left == right ? left : Kind.DOUBLE;
                all.add(Overload.partial("+", both, kind, ColumnLoop.ofDoubles((a, b) -> rounded(kind, a + b, a, b))));
                all.add(Overload.partial("-", both, kind, ColumnLoop.ofDoubles((a, b) -> rounded(kind, a - b, a, b))));
                all.add(Overload.partial("*", both, kind, ColumnLoop.ofDoubles((a, b) -> multiply(kind, a, b))));
                all.add(Overload.partial("/", both, kind, ColumnLoop.ofDoubles((a, b) -> divide(kind, a, b))));
            }
        }
        return all;
    }

    static double multiply(Kind kind, double a, double b) {
        double product = rounded(kind, a * b, a, b);
        if (product == 0 && a != 0 && b != 0) {
            throw kind.outOfRange();
        }
        return product;
    }

    static double divide(Kind kind, double a, double b) {
        if (b == 0 && !Double.isNaN(a)) {
            throw FunctionErrors.divisionByZero();
        }
        double quotient = rounded(kind, a / b, a, b);
        if (quotient == 0 && a != 0 && !Double.isInfinite(b)) {
            throw kind.outOfRange();
        }
        return quotient;
    }

    /** A double has digits enough that rounding its result to a real equals computing in reals. */
    private static double rounded(Kind kind, double result, double a, double b) {
        double value = kind == Kind.REAL ? (float) result : result;
        if (Double.isInfinite(value) && Double.isFinite(a) && Double.isFinite(b)) {
            throw kind.outOfRange();
        }
        return value;
    }
}
