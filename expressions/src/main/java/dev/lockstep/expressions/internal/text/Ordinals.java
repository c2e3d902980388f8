package dev.lockstep.expressions.internal.text;

import dev.lockstep.format.error.ErrorCode;
import java.util.List;
import java.util.Locale;

/** The endings of 1st, 2nd and 3rd. */
public final class Ordinals {
    private Ordinals() {}

    /** Adds the ending in the case of the suffix {@code TH} or {@code th}, and none if the suffix is empty. */
    public static String of(String digits, String suffix) {
        return suffix.isEmpty() ? digits : digits + ending(digits, suffix);
    }

    static String ending(String digits, String suffix) {
        int last = digits.length() - 1;
        if (!Character.isDigit(digits.charAt(last))) {
            throw ErrorCode.VALUE_INVALID.error("\"" + digits + "\" is not a number");
        }
        int index = last > 0 && digits.charAt(last - 1) == '1' ? -1 : "123".indexOf(digits.charAt(last));
        String ending = List.of("th", "st", "nd", "rd").get(index + 1);
        return suffix.equals("TH") ? ending.toUpperCase(Locale.ROOT) : ending;
    }
}
