package dev.lockstep.postgres.source.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** Turns the lines of COPY's text format into the texts of their fields. */
public final class CopyDecoder {
    private CopyDecoder() {}

    /** Each field ends in a tab or, the last, in a newline. Decoding overwrites the line. */
    public static @Nullable String[] decode(byte[] line, int fields) {
        @Nullable String[] texts = new String[fields];
        int start = 0;
        for (int i = 0; i < fields; i++) {
            int end = start;
            while (line[end] != '\t' && line[end] != '\n') {
                end++;
            }
            boolean isNull = end - start == 2 && line[start] == '\\' && line[start + 1] == 'N';
            if (!isNull) {
                texts[i] = unescape(line, start, end);
            }
            start = end + 1;
        }
        return texts;
    }

    private static String unescape(byte[] line, int start, int end) {
        int written = start;
        int read = start;
        while (read < end) {
            byte next = line[read++];
            line[written++] = next == '\\' ? escaped(line[read++]) : next;
        }
        return new String(line, start, written - start, UTF_8);
    }

    private static byte escaped(byte letter) {
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'v' -> 0x0B;
            default -> letter;
        };
    }
}
