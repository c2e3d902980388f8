package dev.lockstep.mysql.ddl.internal;

import dev.lockstep.format.internal.collation.Collation;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Set;

/**
 * The character set and the collation of a column, or the default ones of a table.
 *
 * @param collation empty for the character set's own, which always ignores case
 */
public record TextEncoding(String charset, String collation) {
    static final TextEncoding DEFAULT = new TextEncoding("utf8mb4", "");

    /** The server's latin1 is Windows-1252, but with control characters in the five places that Java leaves undefined. */
    private static final char[] LATIN1 = latin1Characters();

    private static final Set<String> UTF8 = Set.of("utf8mb4", "utf8mb3", "utf8");
    private static final Set<String> OTHER_KNOWN = Set.of("ascii", "latin1", "ucs2", "utf16", "utf16le");

    private static char[] latin1Characters() {
        char[] characters = new char[256];
        for (int code = 0; code < characters.length; code++) {
            char windows = new String(new byte[] {(byte) code}, Charset.forName("windows-1252")).charAt(0);
            characters[code] = windows == '\uFFFD' ? (char) code : windows;
        }
        return characters;
    }

    /** What some options say, or else this one. */
    public TextEncoding overriddenBy(TokenCursor options) {
        Optional<String> named = options.option("character set", "charset");
        return options.option("collate")
                .map(chosen -> new TextEncoding(named.orElse(chosen.replaceFirst("_.*", "")), chosen))
                .or(() -> named.map(chosen -> new TextEncoding(chosen, "")))
                .orElse(this);
    }

    Collation withoutWeights() {
        return Collation.of(
                collation.isEmpty() ? charset + "'s default collation" : collation, Collation.Provider.MYSQL, charset);
    }

    boolean isKnown() {
        return UTF8.contains(charset) || OTHER_KNOWN.contains(charset);
    }

    /** Whether it calls texts equal that differ in case or accents. */
    public boolean isLoose() {
        return !collation.endsWith("_bin") && (!collation.contains("_cs") || collation.contains("_ai_"));
    }

    /** Converts stored text as the server does for a client. The character set must be one that Lockstep reads. */
    public byte[] toUtf8(byte[] stored) {
        if (UTF8.contains(charset)) {
            return stored;
        }
        String text = switch (charset) {
            case "latin1" -> decodeLatin1(stored);
            // The server gives a question mark for a byte that is no ASCII.
            case "ascii" -> new String(stored, StandardCharsets.US_ASCII).replace('\uFFFD', '?');
            case "ucs2", "utf16" -> new String(stored, StandardCharsets.UTF_16BE);
            case "utf16le" -> new String(stored, StandardCharsets.UTF_16LE);
            default -> throw new IllegalStateException("the character set " + charset + " is not read");
        };
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** Decodes the server's latin1, for which Java has no character set. */
    public static String decodeLatin1(byte[] bytes) {
        char[] text = new char[bytes.length];
        for (int i = 0; i < text.length; i++) {
            text[i] = LATIN1[bytes[i] & 0xFF];
        }
        return new String(text);
    }
}
