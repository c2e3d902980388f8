package dev.lockstep.debezium.json.internal.scan;

import com.fasterxml.jackson.core.JsonToken;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.HexFormat;

/**
 * Validates and skips the JSON of one record without decoding it, eight bytes at a time where it can. A general parser would
 * spend most of its time on names and values that are never used.
 *
 * <p>The text must end with a newline, and {@link #SLACK_BYTES} must follow in the buffer. Every loop stops at that newline,
 * so none has to check for the end.
 */
public final class JsonScanner {
    public static final int SLACK_BYTES = ExpectedText.WORD_BYTES;
    public static final String CUT_SHORT = "the line ends before its JSON does";

    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;
    private static final int MAX_DEPTH = 500;
    private static final int MAX_NUMBER_CHARACTERS = 200_000;
    private static final ExpectedText NULL = new ExpectedText("null");
    private static final ExpectedText TRUE = new ExpectedText("true");
    private static final ExpectedText FALSE = new ExpectedText("false");

    /** The line is not JSON. */
    public static final class Malformed extends RuntimeException {
        private static final long serialVersionUID = 1;

        Malformed(String message) {
            super(message, null, false, false);
        }
    }

    private byte[] line = {};
    private int start;
    private int at;
    private int end;
    private int lineBreaks;
    private int depth;
    private boolean plain;

    /** Starts at an offset. Newlines before {@code limit} count as white space, so a record may span lines. */
    public void start(byte[] buffer, int offset, int limit) {
        line = buffer;
        end = limit;
        lineBreaks = 0;
        start = offset;
        at = offset;
        depth = 0;
    }

    public byte[] buffer() {
        return line;
    }

    public int position() {
        return at;
    }

    /** How many newlines have been passed. */
    public int lineBreaks() {
        return lineBreaks;
    }

    /** Moves to an offset. The caller has validated the text up to there. */
    public void moveTo(int offset) {
        at = offset;
    }

    public boolean isAtObject() {
        return line[at] == '{';
    }

    /** Whether the string that was passed last is ASCII without escapes. */
    boolean wasPlain() {
        return plain;
    }

    /** Moves into the object or array at hand, and says whether it has a member. */
    public boolean enter(char closer) {
        if (++depth > MAX_DEPTH) {
            throw new Malformed("the line nests its JSON more than " + MAX_DEPTH + " deep");
        }
        at++;
        return !leave(closer);
    }

    /** Moves on from a member's value, and says whether another member follows. */
    public boolean nextMember(char closer) {
        if (line[at] != ',' && leave(closer)) {
            return false;
        }
        expect(',');
        skipSpace();
        return true;
    }

    private boolean leave(char closer) {
        skipSpace();
        if (line[at] != closer) {
            return false;
        }
        at++;
        depth--;
        return true;
    }

    /** Passes this text if it comes next. */
    boolean take(ExpectedText text) {
        boolean found = text.isAt(line, at);
        at += found ? text.length() : 0;
        return found;
    }

    /** Refuses anything but the string that a member's name is. */
    void expectName() {
        if (line[at] != '"') {
            throw unexpected("a name in quotes");
        }
    }

    /** Moves from the end of a name to its value. */
    void passColon() {
        if (line[at] != ':') {
            skipSpace();
        }
        expect(':');
        skipSpace();
    }

    /** Passes the value at hand, and gives its kind. */
    public JsonToken skipValue() {
        byte first = line[at];
        if (first == '"') {
            skipString();
            return JsonToken.VALUE_STRING;
        } else if (first == '-' || (first >= '0' && first <= '9')) {
            return skipNumber();
        }
        return take(NULL) ? JsonToken.VALUE_NULL : skipRareValue();
    }

    private JsonToken skipRareValue() {
        if (isAtObject()) {
            for (boolean more = enter('}'); more; more = nextMember('}')) {
                expectName();
                skipString();
                passColon();
                skipValue();
            }
            return JsonToken.START_OBJECT;
        } else if (line[at] == '[') {
            for (boolean more = enter(']'); more; more = nextMember(']')) {
                skipValue();
            }
            return JsonToken.START_ARRAY;
        } else if (take(TRUE)) {
            return JsonToken.VALUE_TRUE;
        } else if (take(FALSE)) {
            return JsonToken.VALUE_FALSE;
        }
        throw unexpected("a value");
    }

    private void skipString() {
        at = endOfPlainText(line, at + 1);
        plain = line[at] == '"';
        while (line[at] != '"') {
            passUnusualCharacter();
        }
        at++;
    }

    /**
     * Finds the first quote, backslash, control character or byte beyond ASCII. A borrow in the subtractions can mark a wrong
     * byte, but only after a right one.
     */
    static int endOfPlainText(byte[] line, int from) {
        for (int offset = from; ; offset += Long.BYTES) {
            long word = word(line, offset);
            long quotes = (word ^ ('"' * EACH_BYTE)) - EACH_BYTE;
            long backslashes = (word ^ ('\\' * EACH_BYTE)) - EACH_BYTE;
            long marks = (quotes | backslashes | (word - ' ' * EACH_BYTE) | word) & HIGH_BITS;
            if (marks != 0) {
                return offset + Long.numberOfTrailingZeros(marks) / Byte.SIZE;
            }
        }
    }

    private void passUnusualCharacter() {
        if (line[at] == '\\') {
            passEscape();
        } else if (line[at] >= 0) {
            throw unexpected("the end of a string");
        }
        while (line[at] < 0) {
            at++;
        }
        at = endOfPlainText(line, at);
    }

    private void passEscape() {
        byte kind = line[++at];
        if ("\"\\/bfnrtu".indexOf(kind) < 0) {
            throw unexpected("an escape");
        }
        at++;
        for (int digits = kind == 'u' ? 4 : 0; digits > 0; digits--, at++) {
            if (!HexFormat.isHexDigit(line[at])) {
                throw unexpected("a hex digit");
            }
        }
    }

    private JsonToken skipNumber() {
        int from = at;
        at += line[at] == '-' ? 1 : 0;
        if (line[at] == '0') {
            at++;
        } else {
            skipDigits();
        }
        int integerEnd = at;
        if (line[at] == '.') {
            at++;
            skipDigits();
        }
        if (line[at] == 'e' || line[at] == 'E') {
            at += line[at + 1] == '+' || line[at + 1] == '-' ? 2 : 1;
            skipDigits();
        }
        if (at - from > MAX_NUMBER_CHARACTERS) {
            throw new Malformed("a number has more than " + MAX_NUMBER_CHARACTERS + " characters");
        }
        return at == integerEnd ? JsonToken.VALUE_NUMBER_INT : JsonToken.VALUE_NUMBER_FLOAT;
    }

    private void skipDigits() {
        for (int offset = at; ; offset += Long.BYTES) {
            long marks = nonDigits(word(line, offset));
            if (marks != 0) {
                int end = offset + Long.numberOfTrailingZeros(marks) / Byte.SIZE;
                if (end == at) {
                    throw unexpected("a digit");
                }
                at = end;
                return;
            }
        }
    }

    public void skipSpace() {
        while (line[at] <= ' ' && passSpace()) {
            at++;
        }
    }

    private boolean passSpace() {
        if (line[at] == '\n' && at < end) {
            lineBreaks++;
            start = at + 1;
            return true;
        }
        return line[at] == ' ' || line[at] == '\t' || line[at] == '\r';
    }

    private void expect(char punctuation) {
        if (line[at] != punctuation) {
            throw unexpected("'" + punctuation + "'");
        }
        at++;
    }

    private Malformed unexpected(String expected) {
        boolean ended = line[at] == '\n' || (line[at] == '\r' && line[at + 1] == '\n');
        String flaw = "expected " + expected + " at byte " + (at - start + 1);
        if (ended) {
            return new Malformed(CUT_SHORT);
        }
        return new Malformed(
                lineBreaks == 0
                        ? "the line is not JSON: " + flaw
                        : CUT_SHORT + ", and the line " + lineBreaks + " further down does not go on with it: " + flaw);
    }

    /** The high bit of each byte that is no digit. A carry from a byte beyond ASCII can also mark the next. */
    static long nonDigits(long word) {
        long values = word ^ ('0' * EACH_BYTE);
        return ((values + (0x80 - 10) * EACH_BYTE) | values) & HIGH_BITS;
    }

    static long word(byte[] bytes, int offset) {
        return (long) WORD.get(bytes, offset);
    }
}
