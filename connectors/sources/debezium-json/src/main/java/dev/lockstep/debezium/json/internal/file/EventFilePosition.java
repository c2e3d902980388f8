package dev.lockstep.debezium.json.internal.file;

import dev.lockstep.debezium.json.internal.capture.DecoderState;
import dev.lockstep.debezium.json.internal.capture.TableRouter;
import dev.lockstep.debezium.json.internal.event.GtidSet;
import dev.lockstep.debezium.json.internal.value.DecodingContext;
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
 * @param location the last record that was read
 * @param observations as {@link DecodingContext#letters} writes them
 * @param transactionPlace that of the last transaction, if its END has no LSN or time. It follows the letters as {@code
 *     @previousCommit@micros}.
 * @param gtids as {@link GtidSet} writes them. If there are any, they come next, after a {@code ~}.
 * @param schemas as {@link TableRouter} writes them, without a colon
 * @param transaction the id of the last transaction, or empty. It comes last because it may hold colons.
 */
record EventFilePosition(
        RecordLocation location,
        String observations,
        @Nullable TransactionPlace transactionPlace,
        String gtids,
        String schemas,
        String transaction) {
    private static final String PREFIX = "json1:";
    private static final Pattern FORM = Pattern.compile(
            PREFIX + "(\\d{1,18}):(\\d{1,18}):(\\d{1,10}):(\\p{XDigit}{1,8}):(\\p{XDigit}{1,8})"
                    + ":([a-z]*)(?:@(-?\\d{1,19})@(-?\\d{1,19}))?(?:~([0-9a-z.,]+))?:([^:]*):(.*)",
            Pattern.DOTALL);

    static EventFilePosition beginning() {
        return new EventFilePosition(RecordLocation.BEFORE_FIRST, "", null, "", "", "");
    }

    static EventFilePosition parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw ErrorCode.SOURCE_MISMATCH.error("this store has followed another kind of source, not an event file");
        }
        RecordLocation location = new RecordLocation(
                Long.parseLong(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Integer.parseInt(parts.group(3)),
                Integer.parseUnsignedInt(parts.group(4), 16),
                Integer.parseUnsignedInt(parts.group(5), 16));
        TransactionPlace transactionPlace = parts.group(7) == null
                ? null
                : new TransactionPlace(Long.parseLong(parts.group(7)), Long.parseLong(parts.group(8)));
        return new EventFilePosition(
                location,
                parts.group(6),
                transactionPlace,
                Objects.requireNonNullElse(parts.group(9), ""),
                parts.group(10),
                parts.group(11));
    }

    DecoderState decoderState() {
        return new DecoderState(observations, schemas);
    }

    String text() {
        return PREFIX
                + location.line()
                + ':'
                + location.offset()
                + ':'
                + location.length()
                + ':'
                + Integer.toHexString(location.checksum())
                + ':'
                + Integer.toHexString(location.history())
                + ':'
                + observations
                + (transactionPlace == null
                        ? ""
                        : "@" + transactionPlace.previousCommit() + '@' + transactionPlace.micros())
                + (gtids.isEmpty() ? "" : "~" + gtids)
                + ':'
                + schemas
                + ':'
                + transaction;
    }
}
