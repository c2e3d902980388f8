package dev.lockstep.postgres.source.internal.row;

/** Turns the lines of COPY's text format into the texts of their fields. */
public final class CopyDecoder {
    private CopyDecoder() {}

    /** Each field ends in a tab or, the last, in a newline. Decoding overwrites the line. */
    public static SentRow decode(byte[] line, int fields) {
        SentRow texts = new SentRow(fields);
        int start = 0;
        for (int i = 0; i < fields; i++) {
            int end = start;
            boolean hasEscape = false;
            while (line[end] != '\t' && line[end] != '\n') {
                hasEscape |= line[end++] == '\\';
            }
            boolean isNull = end - start == 2 && line[start] == '\\' && line[start + 1] == 'N';
            if (isNull) {
                texts.setNull(i);
            } else {
                texts.setText(i, line, start, hasEscape ? unescape(line, start, end) : end);
            }
            start = end + 1;
        }
        return texts;
    }

    /** Gives the new end. */
    private static int unescape(byte[] line, int start, int end) {
        int written = start;
        int read = start;
        while (read < end) {
            byte next = line[read++];
            line[written++] = next == '\\' ? escaped(line[read++]) : next;
        }
        return written;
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
