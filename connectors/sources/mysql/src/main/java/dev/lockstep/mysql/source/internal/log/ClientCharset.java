package dev.lockstep.mysql.source.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.mysql.ddl.internal.TextEncoding;
import io.debezium.connector.mysql.charset.MySqlCharsetRegistry;
import java.nio.charset.Charset;

/**
 * The character set in which a client wrote a statement.
 *
 * @param name the server's name for it
 */
record ClientCharset(String name) {
    private static final MySqlCharsetRegistry REGISTRY = new MySqlCharsetRegistry();

    /** Takes the server's number for a collation. Any that the registry lacks is one of UTF-8. */
    static ClientCharset ofCollation(int collation) {
        return new ClientCharset(requireNonNullElse(REGISTRY.getCharsetNameForCollationIndex(collation), "utf8mb4"));
    }

    String decode(byte[] text) {
        return switch (name) {
            // A binary client writes its names in UTF-8 too.
            case "utf8mb4", "utf8mb3", "binary" -> new String(text, UTF_8);
            case "latin1" -> TextEncoding.decodeLatin1(text);
            // For these two the registry names a relative that lacks letters.
            case "euckr" -> new String(text, Charset.forName("x-windows-949"));
            case "koi8u" -> new String(text, Charset.forName("KOI8-U"));
            // The registry's choice has Chinese characters where the server has those that a user defines.
            case "eucjpms" -> new String(text, Charset.forName("EUC-JP"));
            default -> new String(text, Charset.forName(REGISTRY.getJavaEncodingForCharSet(name)));
        };
    }

    /** Whether the server may have read other characters than {@link #decode} has given, and so may have meant another table. */
    boolean mayMisread(String decoded) {
        return switch (name) {
            case "utf8mb4", "utf8mb3", "binary", "latin1" -> false;
            // Java has no decoder for these, and the registry's substitute agrees with them only on ASCII.
            case "armscii8", "dec8", "geostd8", "hp8", "keybcs2" ->
                decoded.chars().anyMatch(c -> c > 0x7F);
            default -> {
                String disputed = disputedSymbols();
                yield decoded.chars().anyMatch(c -> c == '\uFFFD' || disputed.indexOf(c) >= 0);
            }
        };
    }

    /** What Java gives for the bytes that the server reads as other characters. */
    private String disputedSymbols() {
        return switch (name) {
            case "cp866" -> "¤№";
            case "eucjpms" -> "—‖〜−¢£¬¦";
            // The standard's edition of 2022, which Java follows, has swapped these with private ones.
            case "gb18030" ->
                "︐︑︒︓︔︕︖︗︘︙龴龵龶龷龸龹龺龻"
                        + "\uE78D\uE78E\uE78F\uE790\uE791\uE792\uE793\uE794\uE795\uE796"
                        + "\uE81E\uE826\uE82B\uE82C\uE832\uE843\uE854\uE864";
            case "gbk" -> "♁";
            case "greek" -> "‘’";
            case "hebrew" -> "¯";
            case "koi8u" -> "∙";
            case "sjis" -> "—＼";
            case "swe7" -> "@[\\]^`{|}~";
            case "ujis" -> "—＼～";
            default -> "";
        };
    }
}
