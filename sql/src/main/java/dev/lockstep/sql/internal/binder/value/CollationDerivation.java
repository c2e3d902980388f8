package dev.lockstep.sql.internal.binder.value;

import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.collation.TextCase;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.List;
import java.util.Optional;

/**
 * The collation of a value, and whether that is explicit, implicit or the default. The rules for finding that of
 * several values are PostgreSQL's, and MySQL's among MySQL's collations.
 *
 * @param rival another implicit collation, which leaves it open which of the two applies
 *
 * @param ignoresMySql whether the flow has said {@code SET lockstep.exact_text = on}
 */
public record CollationDerivation(
        Collation collation, boolean isExplicit, Optional<Collation> rival, boolean ignoresMySql) {
    /** The derivation of a value that the planner has made up. It gives way to any other. */
    static final CollationDerivation NONE = new CollationDerivation(
            Collation.of("none", Collation.Provider.BUILTIN, "C.UTF-8").asDefault(), false, Optional.empty(), false);

    /** The derivation of a call or a comparison of some values. */
    public static CollationDerivation of(List<BoundValue> values) {
        CollationDerivation common = NONE;
        for (BoundValue value : values) {
            common = common.and(value.collation(), value.location());
        }
        return common;
    }

    CollationDerivation and(CollationDerivation other, Location location) {
        if (equals(NONE) || other.equals(NONE)) {
            return equals(NONE) ? other : this;
        } else if (isExplicit && other.isExplicit && !collation.name().equals(other.collation.name())) {
            throw location.invalid("collation mismatch between explicit collations \"" + collation + "\" and \""
                    + other.collation + "\"");
        } else if (isExplicit || other.isExplicit) {
            return isExplicit ? this : other;
        } else if (rival.isPresent() || other.rival.isPresent()) {
            return rival.isPresent() ? this : other;
        } else if (collation.isDefault() != other.collation.isDefault()) {
            return collation.isDefault() ? other : this;
        } else if (collation.isDefault()) {
            // Under MySQL two defaults can meet: the server's, and code points for text from a JSON document. The
            // latter wins.
            return isMySql(collation) ? other : this;
        } else if (collation.name().equals(other.collation.name()) || prevailsInMySql(collation, other.collation)) {
            return this;
        }
        return prevailsInMySql(other.collation, collation)
                ? other
                : new CollationDerivation(collation, false, Optional.of(other.collation), ignoresMySql);
    }

    /** The wider character set wins, and within one the binary collation. */
    private static boolean prevailsInMySql(Collation one, Collation other) {
        List<String> widestLast = List.of("ascii", "latin1", "ucs2", "utf8", "utf8mb3", "utf16le", "utf16", "utf8mb4");
        return isMySql(one)
                && isMySql(other)
                && (one.locale().equals(other.locale())
                        ? one.name().endsWith("_bin")
                        : widestLast.indexOf(one.locale()) > widestLast.indexOf(other.locale()));
    }

    private static boolean isMySql(Collation collation) {
        return collation.provider() == Collation.Provider.MYSQL;
    }

    /** The derivation as an outer query sees it. A subquery's column never has an explicit collation. */
    public CollationDerivation ofColumn() {
        return new CollationDerivation(collation, false, rival, ignoresMySql);
    }

    /** The strings in a jsonb sort as the database's default does, which is all that its derivation can hold. */
    public TextOrder order(Type type, Location location) {
        boolean holdsText = type.scalar().kind().isString() || type.scalar().kind() == Kind.JSONB;
        return holdsText ? TextOrder.of(applied(location)) : TextOrder.CODE_POINT;
    }

    /** PostgreSQL's collations all agree on which texts are equal, so it does not matter there which applies. */
    public TextOrder equality(Type type, Location location) {
        return isMySql(collation) ? order(type, location).forEquality() : TextOrder.CODE_POINT;
    }

    TextCase casing(Location location) {
        return isMySql(collation) ? TextCase.UNICODE : TextCase.of(applied(location));
    }

    private Collation applied(Location location) {
        if (ignoresMySql && isMySql(collation)) {
            return Collation.CODE_POINT;
        } else if (rival.isPresent()) {
            throw location.invalid("this could follow the collation \"" + collation + "\" or \"" + rival.get()
                    + "\"; choose one with COLLATE");
        }
        return collation;
    }

    /** A function as it is computed on some operands of this collation. */
    public Overload applyTo(Overload function, List<Expression> operands, Location location) {
        CallLocale locale = CallLocale.NEUTRAL;
        if (function.needs(CallLocale.Need.ORDER, operands)) {
            locale = locale.with(order(operands.get(0).type(), location));
        } else if (function.needs(CallLocale.Need.LIKENESS, operands) && isLoose(operands, location)) {
            locale = locale.with(equality(Type.TEXT, location));
        } else if (function.needs(CallLocale.Need.EXACTNESS, operands)
                && !collation.isDefault()
                && isLoose(operands, location)) {
            throw mayDiffer(function.name(), location);
        }
        return function.in(function.needs(CallLocale.Need.CASE, operands) ? locale.with(casing(location)) : locale);
    }

    private boolean isLoose(List<Expression> operands, Location location) {
        return equality(operands.get(0).type(), location).isLoose();
    }

    /** Refuses a construct that compares text exactly, under a collation that does not. */
    public LockstepException mayDiffer(String construct, Location location) {
        return location.error(
                        ErrorCode.VIEW_MAY_DIFFER,
                        construct + " compares text exactly, and the collation " + collation
                                + " ignores case or accents, so the rows could differ from the server's")
                .with(Fact.REMEDY, Caveat.Hazard.LOOSE_TEXT.acceptance());
    }
}
