package dev.lockstep.mysql.ddl.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.internal.type.Collation;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;

/**
 * The character set and the collation of a column, or the default ones of a table.
 *
 * @param collation empty for the character set's own, which always ignores case
 */
public record Encoding(String charset, String collation) {
    static final Encoding DEFAULT = new Encoding("utf8mb4", "");

    private static final Charset WINDOWS = Charset.forName("windows-1252");
    private static final Map<String, Charset> KNOWN = Map.of(
            "utf8mb4", StandardCharsets.UTF_8,
            "utf8mb3", StandardCharsets.UTF_8,
            "utf8", StandardCharsets.UTF_8,
            "ascii", StandardCharsets.US_ASCII,
            "latin1", WINDOWS,
            "ucs2", StandardCharsets.UTF_16BE,
            "utf16", StandardCharsets.UTF_16BE,
            "utf16le", StandardCharsets.UTF_16LE);

    /** What some options say, or else this one. */
    public Encoding overriddenBy(Words options) {
        Optional<String> named = options.option("character set", "charset");
        return options.option("collate")
                .map(chosen -> new Encoding(named.orElse(chosen.replaceFirst("_.*", "")), chosen))
                .or(() -> named.map(chosen -> new Encoding(chosen, "")))
                .orElse(this);
    }

    Collation withoutWeights() {
        return Collation.of(
                collation.isEmpty() ? charset + "'s default collation" : collation, Collation.Provider.MYSQL, charset);
    }

    boolean isKnown() {
        return KNOWN.containsKey(charset);
    }

    /** Whether it calls texts equal that differ in case or accents. */
    boolean isLoose() {
        return !collation.endsWith("_bin") && (!collation.contains("_cs") || collation.contains("_ai_"));
    }

    /** Converts stored text as the server does for a client. */
    public byte[] toUtf8(byte[] stored) {
        Charset known = requireNonNull(KNOWN.get(charset), charset);
        if (known.equals(StandardCharsets.UTF_8)) {
            return stored;
        }
        char[] text = new String(stored, known).toCharArray();
        boolean isSingleByte = text.length == stored.length;
        for (int i = 0; isSingleByte && i < text.length; i++) {
            if (text[i] == '\uFFFD') {
                // The server's latin1 fills the five gaps of Windows-1252 with control characters.
                text[i] = known.equals(WINDOWS) ? (char) (stored[i] & 0xFF) : '?';
            }
        }
        return new String(text).getBytes(StandardCharsets.UTF_8);
    }
}
