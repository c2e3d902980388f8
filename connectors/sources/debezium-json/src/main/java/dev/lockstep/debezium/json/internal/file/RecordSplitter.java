package dev.lockstep.debezium.json.internal.file;

import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.input.ByteInput;
import dev.lockstep.debezium.json.internal.scan.ExpectedText;
import dev.lockstep.debezium.json.internal.scan.JsonScanner;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Splits the input into JSON records, has each parsed, and knows the line on which it starts. Between records it skips white
 * space, and the brackets and commas of an array that holds them.
 */
public final class RecordSplitter {
    enum Outcome {
        RECORD,
        /** A record that an earlier run took in. */
        KNOWN_RECORD,
        NOTHING_YET,
        END
    }

    /**
     * On resuming, a file up to this size is compared in full with what was read before. In a larger one only the last record
     * is.
     */
    static final long COMPARED_BYTES = 16 << 20;

    private static final int FIRST_BUFFER_BYTES = 128 << 10;
    /** Room for the newline that the scanner needs after a last line without one. */
    private static final int RESERVED_BYTES = 1 + JsonScanner.SLACK_BYTES;

    private static final ExpectedText BYTE_ORDER_MARK = new ExpectedText("\uFEFF");
    /** Leaves the heap room for the copies that a record's values need on their way into the store. */
    private static final int MAX_RECORD_BYTES =
            (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 16);

    private final ByteInput input;
    private final boolean untilIdle;
    private final CRC32C crc = new CRC32C();
    private final JsonScanner json = new JsonScanner();

    /**
     * The input that has been read. Bytes before {@code cursor} are consumed, and {@code limit} is the offset of a newline.
     * That is the last real newline where there is one, so that a record on one line is not parsed before it is whole.
     */
    private byte[] buffer = new byte[FIRST_BUFFER_BYTES + RESERVED_BYTES];

    private int cursor;
    private int limit;
    private int filled;
    private long bufferOffset;
    /** The line breaks inside the last record. */
    private int lineBreaks;

    private long line;
    private int history;
    private RecordLocation location = RecordLocation.BEFORE_FIRST;
    private @Nullable RecordLocation sought;
    private boolean readsKnownRecords;

    public RecordSplitter(ByteInput input, boolean untilIdle) {
        this.input = input;
        this.untilIdle = untilIdle;
    }

    /** Starts reading. Records up to and with {@code last} are only checked to be the same as before. */
    void resumeAfter(RecordLocation last) throws IOException {
        start(input.isFile() && last.offset() > COMPARED_BYTES ? last : RecordLocation.BEFORE_FIRST, last);
    }

    /** Starts reading. Records up to and with {@code last} are all checked, and each is read into the event too. */
    void rereadThrough(RecordLocation last) throws IOException {
        readsKnownRecords = true;
        start(RecordLocation.BEFORE_FIRST, last);
    }

    private void start(RecordLocation first, RecordLocation last) throws IOException {
        if (input.isFile()) {
            input.seek(first.offset());
        }
        bufferOffset = first.offset();
        line = first.line();
        history = first.history();
        sought = last.equals(RecordLocation.BEFORE_FIRST) ? null : last;
    }

    /** Whether the store's position is still ahead. The input is proven to be the same only when it is reached. */
    boolean isCatchingUp() {
        return sought != null;
    }

    /** The line that is being read, or null before reading starts. */
    @Nullable
    Long line() {
        return line == 0 ? null : line;
    }

    /** The last record that was read. */
    RecordLocation location() {
        return location;
    }

    /** Reads the next record into {@code event}, which is valid until the next call. */
    Outcome next(DebeziumEvent event) throws IOException {
        line += lineBreaks;
        lineBreaks = 0;
        while (!skipToRecord() || !parse(event)) {
            int count = refill();
            if (count < 0 && cursor < filled) {
                throw malformed(JsonScanner.CUT_SHORT);
            } else if (count <= 0) {
                return atEndOfData(count < 0 ? Outcome.END : Outcome.NOTHING_YET);
            }
        }
        return sought == null ? Outcome.RECORD : compareWith(sought);
    }

    private boolean skipToRecord() {
        for (; cursor < limit; cursor++) {
            byte next = buffer[cursor];
            if (next == '{') {
                return true;
            } else if (next == '\n') {
                line++;
            } else if (BYTE_ORDER_MARK.isAt(buffer, cursor)) {
                cursor += BYTE_ORDER_MARK.length() - 1;
            } else if (" \r\t[,]".indexOf(next) < 0) {
                return true;
            }
        }
        return false;
    }

    /** Tells whether the record is whole. */
    private boolean parse(DebeziumEvent event) {
        json.start(buffer, cursor, limit);
        try {
            if (sought == null || readsKnownRecords || bufferOffset + cursor == sought.offset()) {
                event.read(json);
            } else {
                json.skipValue();
            }
        } catch (JsonScanner.Malformed e) {
            // An error near the limit may only mean that the record is incomplete. In a cut true, false or null it lies
            // at the
            // word's start.
            if (json.position() >= (limit == filled ? limit - "false".length() + 1 : limit) && !isCutForGood()) {
                return false;
            }
            throw malformed(String.valueOf(e.getMessage()));
        } catch (LockstepException e) {
            throw sought == null ? e : mismatch(sought);
        }
        mark(json.position());
        return true;
    }

    private boolean isCutForGood() {
        return IntStream.range(json.position(), limit).anyMatch(at -> buffer[at] == '\n');
    }

    private void mark(int end) {
        lineBreaks = json.lineBreaks();
        crc.reset();
        crc.update(buffer, cursor, end - cursor);
        location = new RecordLocation(line, bufferOffset + cursor, end - cursor, (int) crc.getValue(), history);
        history = location.nextHistory();
        cursor = end;
    }

    private Outcome compareWith(RecordLocation last) {
        if (location.end() >= last.end()) {
            if (!location.equals(last)) {
                throw mismatch(last);
            }
            sought = null;
        }
        return Outcome.KNOWN_RECORD;
    }

    private Outcome atEndOfData(Outcome outcome) {
        if (sought != null && (outcome == Outcome.END || input.isFile())) {
            throw mismatch(sought);
        }
        return outcome;
    }

    /** Reads more input. It gives a positive number if there is more to parse, and otherwise what {@link ByteInput#read} gave. */
    private int refill() throws IOException {
        makeRoom();
        int tried = limit;
        int known = filled;
        int count;
        do {
            count = input.read(buffer, filled, capacity() - filled);
            filled += Math.max(count, 0);
            // A long record is parsed from its start after each refill, so for one the buffer is filled as far as
            // possible.
        } while (count > 0 && known > FIRST_BUFFER_BYTES && filled < capacity());
        buffer[filled] = '\n';
        limit = lastNewlineFrom(known);
        if (limit > tried || filled > known) {
            return Math.max(1, limit - tried);
        }
        return untilIdle && input.isFile() ? -1 : count;
    }

    private int capacity() {
        return buffer.length - RESERVED_BYTES;
    }

    private void makeRoom() {
        if (cursor > 0) {
            System.arraycopy(buffer, cursor, buffer, 0, filled - cursor);
        }
        bufferOffset += cursor;
        filled -= cursor;
        limit -= cursor;
        cursor = 0;
        if (filled >= MAX_RECORD_BYTES) {
            throw ErrorCode.EVENT_TOO_LARGE
                    .error("the record is too long")
                    .with(Fact.LIMIT, MAX_RECORD_BYTES + " bytes");
        }
        if (filled == capacity()) {
            buffer = Arrays.copyOf(buffer, Math.min(filled * 2, MAX_RECORD_BYTES) + RESERVED_BYTES);
        }
    }

    /** The offset of the last newline. If the new bytes have none, it is that of the one added after them. */
    private int lastNewlineFrom(int from) {
        for (int at = filled - 1; at >= from; at--) {
            if (buffer[at] == '\n') {
                return at;
            }
        }
        return filled;
    }

    private LockstepException malformed(String message) {
        return sought == null ? ErrorCode.EVENT_MALFORMED.error(message) : mismatch(sought);
    }

    private LockstepException mismatch(RecordLocation last) {
        String cause = input.isFile()
                ? "it was cut short or rewritten, or it is another file"
                : "a stream must repeat them before it goes on";
        return ErrorCode.SOURCE_MISMATCH
                .error("the input does not start with the " + last.line() + " lines that this store has read: " + cause)
                .with(Fact.LINE, last.line());
    }
}
