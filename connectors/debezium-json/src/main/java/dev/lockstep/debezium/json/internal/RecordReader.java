package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Cuts the input into JSON records and knows the line of each. */
final class RecordReader {
    enum Outcome {
        RECORD,
        /** A record that an earlier run took in. */
        KNOWN_RECORD,
        NOTHING_YET,
        END
    }

    /** Up to here, reading a file again costs so little that all of it is compared. Beyond, only the last record is. */
    static final long COMPARED_BYTES = 16 << 20;

    private static final int FIRST_BUFFER_BYTES = 128 << 10;
    /** Room for the newline that the scanner needs after a last line without one. */
    private static final int RESERVED_BYTES = 1 + JsonScanner.SLACK_BYTES;

    private static final Literal BYTE_ORDER_MARK = new Literal("\uFEFF");
    private static final int MAX_LINE_BYTES = 1 << 30;

    private final Input input;
    private final boolean untilIdle;
    private final CRC32C crc = new CRC32C();
    private final JsonScanner json = new JsonScanner();

    /** Holds consumed bytes up to {@code cursor}, whole lines up to {@code limit}, then part of a line. */
    private byte[] buffer = new byte[FIRST_BUFFER_BYTES + RESERVED_BYTES];

    private int cursor;
    private int limit;
    private int filled;
    private long bufferOffset;
    /** Whether {@code limit} takes in a last line that has no newline and may yet grow. */
    private boolean lineMayGrow;

    private long line;
    private int history;
    private Bookmark bookmark = Bookmark.BEFORE_FIRST;
    private @Nullable Bookmark sought;
    private boolean readsKnownRecords;

    RecordReader(Input input, boolean untilIdle) {
        this.input = input;
        this.untilIdle = untilIdle;
    }

    /** Starts reading. Records up to and with {@code last} are only checked to be the same as before. */
    void resumeAfter(Bookmark last) {
        start(input.isFile() && last.offset() > COMPARED_BYTES ? last : Bookmark.BEFORE_FIRST, last);
    }

    /** Starts reading. Records up to and with {@code last} are all checked, and each is read into the event too. */
    void rereadThrough(Bookmark last) {
        readsKnownRecords = true;
        start(Bookmark.BEFORE_FIRST, last);
    }

    private void start(Bookmark first, Bookmark last) {
        if (input.isFile()) {
            input.seek(first.offset());
        }
        bufferOffset = first.offset();
        line = first.line();
        history = first.history();
        sought = last.equals(Bookmark.BEFORE_FIRST) ? null : last;
    }

    /** Whether known records are still to come. Only with the last of them are they proven to be the same. */
    boolean isCatchingUp() {
        return sought != null;
    }

    /** The line that is being read, or null before reading starts. */
    @Nullable
    Long line() {
        return line == 0 ? null : line;
    }

    /** The last record that was read. */
    Bookmark bookmark() {
        return bookmark;
    }

    /** Reads the next record into {@code event}, which is valid until the next call. */
    Outcome next(Event event) throws IOException {
        while (!skipToRecord()) {
            int count = refill();
            if (limit == 0 && count <= 0) {
                return starved(count < 0 ? Outcome.END : Outcome.NOTHING_YET);
            }
        }
        return parse(event);
    }

    private boolean skipToRecord() {
        for (; cursor < limit; cursor++) {
            byte next = buffer[cursor];
            if (next == '\n') {
                line++;
            } else if (bufferOffset + cursor == 0 && BYTE_ORDER_MARK.isAt(buffer, 0)) {
                cursor += BYTE_ORDER_MARK.length() - 1;
            } else if (next != ' ' && next != '\r' && next != '\t') {
                return true;
            }
        }
        return false;
    }

    private Outcome parse(Event event) {
        json.start(buffer, cursor);
        try {
            if (sought == null || readsKnownRecords) {
                event.read(json);
            } else {
                json.skipValue();
            }
        } catch (JsonScanner.Malformed e) {
            if (lineMayGrow) {
                limit = cursor;
                return starved(Outcome.NOTHING_YET);
            }
            throw malformed(String.valueOf(e.getMessage()));
        } catch (LockstepException e) {
            throw sought == null ? e : mismatch(sought);
        }
        mark(json.position());
        return sought == null ? Outcome.RECORD : compareWith(sought);
    }

    private void mark(int end) {
        crc.reset();
        crc.update(buffer, cursor, end - cursor);
        bookmark = new Bookmark(line, bufferOffset + cursor, end - cursor, (int) crc.getValue(), history);
        history = bookmark.nextHistory();
        cursor = end;
    }

    private Outcome compareWith(Bookmark last) {
        if (bookmark.end() >= last.end()) {
            if (!bookmark.equals(last)) {
                throw mismatch(last);
            }
            sought = null;
        }
        return Outcome.KNOWN_RECORD;
    }

    private Outcome starved(Outcome outcome) {
        if (sought != null && (outcome == Outcome.END || input.isFile())) {
            throw mismatch(sought);
        }
        return outcome;
    }

    /** Reads more, and moves the limit past whatever is ready. The result is that of {@link Input#read}. */
    private int refill() throws IOException {
        makeRoom();
        int count = input.read(buffer, filled, capacity() - filled);
        if (count > 0) {
            limit = afterLastNewline(filled, filled + count);
            filled += count;
            lineMayGrow = false;
        } else if (count < 0 || (untilIdle && input.isFile())) {
            count = -1;
            limit = filled;
            lineMayGrow = false;
        } else if (!lineMayGrow && filled > 0 && buffer[filled - 1] == '}') {
            // The writer may put each newline before its record, so try the line as it is, once.
            limit = filled;
            lineMayGrow = true;
        }
        buffer[filled] = '\n';
        return count;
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
        cursor = 0;
        limit = 0;
        if (filled == MAX_LINE_BYTES) {
            throw malformed("the line is longer than 1 GiB");
        }
        if (filled == capacity()) {
            buffer = Arrays.copyOf(buffer, filled * 2 + RESERVED_BYTES);
        }
    }

    private int afterLastNewline(int from, int to) {
        for (int end = to; end > from; end--) {
            if (buffer[end - 1] == '\n') {
                return end;
            }
        }
        return 0;
    }

    private LockstepException malformed(String message) {
        return sought == null ? ErrorCode.EVENT_MALFORMED.error(message) : mismatch(sought);
    }

    private LockstepException mismatch(Bookmark last) {
        String cause = input.isFile()
                ? "it was cut short or rewritten, or it is another file"
                : "a stream must repeat them before it goes on";
        return ErrorCode.SOURCE_MISMATCH
                .error("the input does not start with the " + last.line() + " lines that this store has read: " + cause)
                .with(Fact.LINE, last.line());
    }
}
