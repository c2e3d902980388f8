package dev.lockstep.format.internal.output;

import java.util.Locale;
import java.util.stream.Collectors;

/** Escapes the characters by which users' text could steer a terminal, or pass for another line of output. */
public final class TerminalText {
    private TerminalText() {}

    /** The text on one line, with line breaks, tabs and other control characters escaped. */
    public static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        text.codePoints().forEach(character -> {
            switch (character) {
                case '\n' -> escaped.append("\\n");
                case '\r' -> escaped.append("\\r");
                case '\t' -> escaped.append("\\t");
                default -> escaped.append(escape(character));
            }
        });
        return escaped.toString();
    }

    /** The same, but line feeds and tabs stay, for messages that have a layout of their own. */
    public static String escapeKeepingLines(String text) {
        return text.codePoints()
                .mapToObj(character ->
                        character == '\n' || character == '\t' ? Character.toString(character) : escape(character))
                .collect(Collectors.joining());
    }

    private static String escape(int character) {
        if (Character.isISOControl(character)) {
            return String.format(Locale.ROOT, "\\x%02x", character);
        }

        // Unicode's own line breaks, and the controls that change the direction of the rest of a line.
        boolean steers = (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
        return steers ? String.format(Locale.ROOT, "\\u%04x", character) : Character.toString(character);
    }
}
