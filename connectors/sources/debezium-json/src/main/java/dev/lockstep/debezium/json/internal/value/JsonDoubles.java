package dev.lockstep.debezium.json.internal.value;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Restores the doubles in MySQL's JSON. From the binlog, Debezium writes a large or a small one as its whole binary
 * expansion, so that 12345678.9 comes as 12345678.90000000037252902984619140625.
 */
final class JsonDoubles {
    private static final Pattern STRING_OR_NUMBER =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|(\\d[\\d.]{18,1100}+(?:[eE][-+]?\\d{1,3})?)");
    private static final int DOUBLE_DIGITS = 17;

    /** Those of an unsigned 64-bit integer, which MySQL keeps as such. */
    private static final int INTEGER_DIGITS = 20;

    private JsonDoubles() {}

    static String shortened(String json) {
        return STRING_OR_NUMBER
                .matcher(json)
                .replaceAll(match -> Matcher.quoteReplacement(
                        match.group(1) == null ? match.group() : shortenedNumber(match.group())));
    }

    private static String shortenedNumber(String text) {
        BigDecimal exact;
        try {
            exact = new BigDecimal(text);
        } catch (NumberFormatException isLeftToTheParser) {
            return text;
        }
        double nearest = exact.doubleValue();
        boolean isExpansion = exact.precision() > (exact.scale() == 0 ? INTEGER_DIGITS : DOUBLE_DIGITS)
                && Double.isFinite(nearest)
                && new BigDecimal(nearest).toPlainString().equals(text);
        return isExpansion ? TextForm.format(Kind.DOUBLE, nearest) : text;
    }
}
