package dev.lockstep.postgres.sink.internal;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says which of PostgreSQL's types hold all values of which others. Types are spelled as {@code format_type} does. */
final class TypeWidths {
    private static final Pattern MODIFIER = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");
    private static final Map<String, Integer> INTEGER_DIGITS = Map.of("smallint", 5, "integer", 10, "bigint", 19);
    private static final int UNLIMITED = Integer.MAX_VALUE;

    /** A type without its modifier, and the numbers in that. */
    private record Parts(String base, int precision, int scale) {
        static Parts of(String type) {
            Matcher modifier = MODIFIER.matcher(type);
            if (!modifier.find()) {
                return new Parts(type.equals("text") ? "character varying" : type, UNLIMITED, 0);
            }
            int precision = Integer.parseInt(modifier.group(1));
            int scale = modifier.group(2) == null ? 0 : Integer.parseInt(modifier.group(2));
            return new Parts(modifier.replaceFirst(""), precision, scale);
        }
    }

    private TypeWidths() {}

    /** Whether each value of {@code narrow} is one of {@code wide} that prints the same. */
    static boolean holds(String wide, String narrow) {
        if (wide.endsWith("[]") && narrow.endsWith("[]")) {
            return holds(wide.replace("[]", ""), narrow.replace("[]", ""));
        }
        Integer digits = INTEGER_DIGITS.get(narrow);
        if (digits != null) {
            return INTEGER_DIGITS.getOrDefault(wide, 0) >= digits || holds(wide, "numeric(" + digits + ",0)");
        }
        Parts outer = Parts.of(wide);
        Parts inner = Parts.of(narrow);
        // A longer character(n) pads its values, and another scale gives a number other digits.
        boolean printsAlike = outer.precision() == UNLIMITED
                || (outer.scale() == inner.scale() && !outer.base().equals("character"));
        return wide.equals(narrow)
                || (outer.base().equals(inner.base()) && outer.precision() >= inner.precision() && printsAlike);
    }
}
