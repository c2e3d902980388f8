package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.error.ErrorCode;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The position of an event file, which is all that a later run needs to go on as this one would have. Stores keep its text, so
 * old forms must stay readable:
 *
 * <pre>json1:line:offset:length:checksum:history:clues:schemas:transaction</pre>
 *
 * @param bookmark the last record that was read
 * @param clues as {@link Clues#letters} writes them
 * @param landmark that of the last transaction, if its END has no LSN or time. It follows the letters as {@code
 *     @previousCommit@micros}.
 * @param gtids as {@link GtidSet} writes them. If there are any, they come next, after a {@code ~}.
 * @param schemas as {@link Tables} writes them, without a colon
 * @param transaction the id of the last transaction, or empty. It comes last because it may hold colons.
 */
record Position(
        Bookmark bookmark,
        String clues,
        @Nullable Landmark landmark,
        String gtids,
        String schemas,
        String transaction) {
    private static final String PREFIX = "json1:";
    private static final Pattern FORM = Pattern.compile(
            PREFIX + "(\\d{1,18}):(\\d{1,18}):(\\d{1,10}):(\\p{XDigit}{1,8}):(\\p{XDigit}{1,8})"
                    + ":([a-z]*)(?:@(-?\\d{1,19})@(-?\\d{1,19}))?(?:~([0-9a-z.,]+))?:([^:]*):(.*)",
            Pattern.DOTALL);

    static Position beginning() {
        return new Position(Bookmark.BEFORE_FIRST, "", null, "", "", "");
    }

    static Position parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw ErrorCode.SOURCE_MISMATCH.error("this store has followed another kind of source, not an event file");
        }
        Bookmark bookmark = new Bookmark(
                Long.parseLong(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Integer.parseInt(parts.group(3)),
                Integer.parseUnsignedInt(parts.group(4), 16),
                Integer.parseUnsignedInt(parts.group(5), 16));
        Landmark landmark = parts.group(7) == null
                ? null
                : new Landmark(Long.parseLong(parts.group(7)), Long.parseLong(parts.group(8)));
        return new Position(
                bookmark,
                parts.group(6),
                landmark,
                Objects.requireNonNullElse(parts.group(9), ""),
                parts.group(10),
                parts.group(11));
    }

    Memo memo() {
        return new Memo(clues, schemas);
    }

    String text() {
        return PREFIX
                + bookmark.line()
                + ':'
                + bookmark.offset()
                + ':'
                + bookmark.length()
                + ':'
                + Integer.toHexString(bookmark.checksum())
                + ':'
                + Integer.toHexString(bookmark.history())
                + ':'
                + clues
                + (landmark == null ? "" : "@" + landmark.previousCommit() + '@' + landmark.micros())
                + (gtids.isEmpty() ? "" : "~" + gtids)
                + ':'
                + schemas
                + ':'
                + transaction;
    }
}
