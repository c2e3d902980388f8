package dev.lockstep.postgres.sink.internal;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says which of PostgreSQL's types hold all values of which others. Types are spelled as {@code format_type} does. */
final class TypeWidths {
    private static final Pattern MODIFIER = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");
    private static final Map<String, Integer> INTEGER_DIGITS = Map.of("smallint", 5, "integer", 10, "bigint", 19);
    private static final int UNLIMITED = Integer.MAX_VALUE;

    /** A type without its modifier, and the numbers in that. An integer counts as the narrowest numeric that holds it. */
    private record Parts(String base, int precision, int scale) {
        static Parts of(String type) {
            Integer digits = INTEGER_DIGITS.get(type);
            if (digits != null) {
                return new Parts("numeric", digits, 0);
            }
            Matcher modifier = MODIFIER.matcher(type);
            if (!modifier.find()) {
                return new Parts(type.equals("text") ? "character varying" : type, UNLIMITED, 0);
            }
            int precision = Integer.parseInt(modifier.group(1));
            int scale = modifier.group(2) == null ? 0 : Integer.parseInt(modifier.group(2));
            return new Parts(modifier.replaceFirst(""), precision, scale);
        }

        long integerDigits() {
            return (long) precision - scale;
        }
    }

    private TypeWidths() {}

    /** Whether ALTER TABLE takes each value of {@code narrow} to {@code wide}, and at most adds zeros or spaces to it. */
    static boolean widens(String wide, String narrow) {
        if (wide.endsWith("[]") && narrow.endsWith("[]")) {
            return widens(wide.replace("[]", ""), narrow.replace("[]", ""));
        } else if (INTEGER_DIGITS.containsKey(wide) && !INTEGER_DIGITS.containsKey(narrow)) {
            return false;
        }
        Parts outer = Parts.of(wide);
        Parts inner = Parts.of(narrow);
        return outer.base().equals(inner.base())
                && (outer.precision() == UNLIMITED
                        || (outer.scale() >= inner.scale() && outer.integerDigits() >= inner.integerDigits()));
    }

    /** Whether each value of {@code narrow} is one of {@code wide} that prints the same. */
    static boolean holds(String wide, String narrow) {
        if (wide.endsWith("[]") && narrow.endsWith("[]")) {
            return holds(wide.replace("[]", ""), narrow.replace("[]", ""));
        }
        Parts outer = Parts.of(wide);
        // A longer character(n) pads its values, and a greater scale gives a number more digits.
        boolean printsAlike = outer.precision() == UNLIMITED
                || (outer.scale() == Parts.of(narrow).scale() && !outer.base().equals("character"));
        return wide.equals(narrow) || (widens(wide, narrow) && printsAlike);
    }
}
