package dev.lockstep.mysql.source.internal.ddl;

import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTypeFamily;
import dev.lockstep.mysql.ddl.internal.TextEncoding;
import java.math.BigInteger;
import java.text.Collator;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Tells the changes of a column's type under which every value provably stays what it was. After any other, the table is copied.
 *
 * @param isStrict whether the statement would have failed at a null or a number that does not fit, and not have replaced it
 * @param padsChars whether it may have read a CHAR with the blanks that fill it
 */
public record TypeChanges(boolean isStrict, boolean padsChars) {
    /** For a statement whose session is unknown. */
    static final TypeChanges IN_ANY_MODE = new TypeChanges(false, true);

    /** The character sets of which utf8mb4 has every character, in at most four times the bytes. */
    private static final Set<String> WITHIN_UTF8MB4 = Set.of("ascii", "latin1", "utf8mb3", "utf8");

    /** The prefixes of the types of text and blobs, the smallest first. */
    private static final List<String> LOB_SIZES = List.of("tiny", "", "medium", "long");

    private static final int MOST_CHARACTER_BYTES = 4;

    boolean keepsValues(MySqlColumn old, MySqlColumn column) {
        if (column.equals(old.named(column.name()))) {
            return true;
        }
        // Even a strict server turns the nulls of a TIMESTAMP into the present time.
        boolean keepsNulls =
                column.nullable() || !old.nullable() || (isStrict && column.family() != MySqlTypeFamily.TIMESTAMP);
        return keepsNulls
                && column.storage() == old.storage()
                && old.isReadable()
                && column.isReadable()
                && (hasSameCharset(old, column)
                        || (column.encoding().charset().equals("utf8mb4")
                                && WITHIN_UTF8MB4.contains(old.encoding().charset())))
                && holds(column, old);
    }

    private boolean holds(MySqlColumn column, MySqlColumn old) {
        boolean isOfFamily = column.family() == old.family();
        return switch (old.family()) {
            case INTEGER ->
                isOfFamily ? isStrict || holdsInteger(column, old) : holdsDigits(column, old, integerDigits(old), 0);
            case DECIMAL -> holdsDigits(column, old, old.size(0, 10) - old.size(1, 0), old.size(1, 0));
            case FLOAT, DOUBLE ->
                column.arguments().isEmpty()
                        && old.arguments().isEmpty()
                        && (old.unsigned() || !column.unsigned())
                        && (column.typeName().equals("double")
                                || (column.typeName().equals("float") && isOfFamily));
            case CHAR -> (isOfFamily || !padsChars) && holdsText(column, old.size(0, 1));
            case VARCHAR -> column.family() != MySqlTypeFamily.CHAR && holdsText(column, old.size(0, 1));
            case TEXT, JSON_TEXT -> isOfFamily && holdsLob(column, old, needsMoreBytes(old, column) ? 1 : 0);
            case VARBINARY ->
                isOfFamily
                        ? column.size(0, 1) >= old.size(0, 1)
                        : column.family() == MySqlTypeFamily.BLOB && lobBytes(column) >= old.size(0, 1);
            case BLOB -> isOfFamily && holdsLob(column, old, 0);
            case BIT, DATETIME, TIMESTAMP, TIME -> isOfFamily && column.size(0, 0) >= old.size(0, 0);
            case BINARY -> isOfFamily && column.size(0, 1) == old.size(0, 1);
            // The server and the store both match labels by their text. The store asks for a copy if one is gone.
            case ENUM -> isOfFamily && (isStrict || areDistinct(column.arguments()));
            case SET -> isOfFamily && Collections.indexOfSubList(column.arguments(), old.arguments()) == 0;
            case DATE, YEAR, JSON, UUID -> isOfFamily;
            case OTHER -> false;
        };
    }

    /** A server that is not strict accepts labels that its collation calls equal, and gives their rows the first of them. */
    private static boolean areDistinct(List<String> labels) {
        Collator loose = Collator.getInstance(Locale.ROOT);
        loose.setStrength(Collator.PRIMARY);
        return labels.stream().map(loose::getCollationKey).distinct().count() == labels.size();
    }

    private static boolean holdsInteger(MySqlColumn column, MySqlColumn old) {
        return column.unsigned() == old.unsigned()
                ? column.bytes() >= old.bytes()
                : old.unsigned() && column.bytes() > old.bytes();
    }

    private static int integerDigits(MySqlColumn integer) {
        return BigInteger.TWO
                .pow(integer.bytes() * Byte.SIZE - (integer.unsigned() ? 0 : 1))
                .toString()
                .length();
    }

    private boolean holdsDigits(MySqlColumn column, MySqlColumn old, int whole, int fraction) {
        return column.family() == MySqlTypeFamily.DECIMAL
                && column.size(1, 0) >= fraction
                && (isStrict
                        || (column.size(0, 10) - column.size(1, 0) >= whole && (old.unsigned() || !column.unsigned())));
    }

    /** Even a strict server cuts off the blanks that do not fit. */
    private static boolean holdsText(MySqlColumn column, int characters) {
        return switch (column.family()) {
            case CHAR, VARCHAR -> column.size(0, 1) >= characters;
            case TEXT -> lobBytes(column) >= (long) characters * MOST_CHARACTER_BYTES;
            default -> false;
        };
    }

    private static boolean holdsLob(MySqlColumn column, MySqlColumn old, int growth) {
        return column.arguments().isEmpty()
                && old.arguments().isEmpty()
                && lobSize(column) >= Math.min(lobSize(old) + growth, LOB_SIZES.size() - 1);
    }

    private static int lobSize(MySqlColumn lob) {
        return LOB_SIZES.indexOf(lob.typeName().replaceFirst("text|blob", ""));
    }

    private static long lobBytes(MySqlColumn lob) {
        return lob.size(0, 0) > 0 ? lob.size(0, 0) : (1L << (Byte.SIZE * (lobSize(lob) + 1))) - 1;
    }

    private static boolean hasSameCharset(MySqlColumn old, MySqlColumn column) {
        return column.encoding().charset().equals(old.encoding().charset());
    }

    private static boolean needsMoreBytes(MySqlColumn old, MySqlColumn column) {
        return !hasSameCharset(old, column) && !old.encoding().charset().startsWith("utf8");
    }

    /** What CONVERT TO CHARACTER SET makes of a column. It takes a larger type of text, so that as many characters fit. */
    static MySqlColumn converted(MySqlColumn column, TextEncoding encoding) {
        boolean grows = column.family() == MySqlTypeFamily.TEXT
                && !column.encoding().charset().equals(encoding.charset());
        return column.in(
                encoding,
                grows
                        ? LOB_SIZES.get(Math.min(lobSize(column) + 1, LOB_SIZES.size() - 1)) + "text"
                        : column.typeName());
    }

    /** Whether a generated column surely gets the same values from both. A scale, a sign or a collation can show in a result. */
    static boolean computesAlike(MySqlColumn old, MySqlColumn column) {
        boolean isWidened = column.family() == MySqlTypeFamily.INTEGER || column.family() == MySqlTypeFamily.VARCHAR;
        return column.family() == old.family()
                && column.unsigned() == old.unsigned()
                && column.encoding().equals(old.encoding())
                && (isWidened || column.arguments().equals(old.arguments()));
    }
}
