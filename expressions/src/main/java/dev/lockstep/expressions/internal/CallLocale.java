package dev.lockstep.expressions.internal;

import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.expressions.internal.collation.CollationRule;
import dev.lockstep.expressions.internal.collation.TextCase;
import dev.lockstep.expressions.internal.collation.TextOrder;
import dev.lockstep.format.internal.type.FormatSymbols;
import java.util.stream.Stream;

/** The zone, the collation and the symbols with which a call is computed. Those that it does not need stay neutral. */
public record CallLocale(Zone zone, TextOrder order, TextCase casing, FormatSymbols symbols) {
    public static final CallLocale NEUTRAL =
            new CallLocale(Zone.UTC, TextOrder.CODE_POINT, TextCase.UNICODE, FormatSymbols.C);

    /** What a function's result can depend on besides its arguments. */
    public enum Need {
        ZONE,
        ORDER,
        CASE,
        /** Which characters are equal. */
        LIKENESS,
        /** The function compares characters exactly, so it is wrong under a collation that ignores case or accents. */
        EXACTNESS
    }

    public CallLocale with(Zone newZone) {
        return new CallLocale(newZone, order, casing, symbols);
    }

    public CallLocale with(TextOrder newOrder) {
        return new CallLocale(zone, newOrder, casing, symbols);
    }

    public CallLocale with(TextCase newCasing) {
        return new CallLocale(zone, order, newCasing, symbols);
    }

    public CallLocale with(FormatSymbols newSymbols) {
        return new CallLocale(zone, order, casing, newSymbols);
    }

    /** The collation rules that differ from the neutral locale's. */
    public Stream<CollationRule> collations() {
        return Stream.<CollationRule>of(order, casing)
                .filter(rule -> !rule.equals(NEUTRAL.order) && !rule.equals(NEUTRAL.casing));
    }
}
