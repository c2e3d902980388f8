package dev.lockstep.mysql.source.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.ScratchMySql;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The server's own conversions are the expected values. */
class ClientCharsetTest {
    private static final ScratchMySql.Database DATABASE = ScratchMySql.shared().createDatabase();
    private static final String OF_CLIENTS = "character_set_name NOT IN ('ucs2', 'utf16', 'utf16le', 'utf32')";

    /** Each character of one or two bytes, and those of three that EUC-JP has, as its bytes and their UTF-8 in hexadecimal. */
    private static final String CHARACTERS = """
            WITH RECURSIVE octets(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM octets WHERE n < 255),
              sequences(bytes) AS (
                SELECT char(n) FROM octets
                UNION ALL SELECT char(a.n, b.n) FROM octets a, octets b WHERE a.n > 127
                UNION ALL SELECT char(143, a.n, b.n) FROM octets a, octets b WHERE a.n > 160 AND b.n > 160),
              characters AS (SELECT bytes, convert(convert(bytes USING %s) USING utf8mb4) AS c FROM sequences)
            SELECT concat(hex(bytes), ' ', hex(c)) FROM characters
            WHERE char_length(c) = 1 AND hex(c) NOT IN ('3F', 'EFBFBD')""";

    static List<String> charsets() {
        return DATABASE.column("SELECT character_set_name FROM information_schema.character_sets WHERE " + OF_CLIENTS
                + " AND character_set_name <> 'binary'");
    }

    @ParameterizedTest
    @MethodSource("charsets")
    void aCharacterIsDecodedAsTheServerDoesOrIsKnownToBeInDoubt(String name) {
        ClientCharset charset = new ClientCharset(name);

        List<String> characters = DATABASE.column(CHARACTERS.formatted(name));

        assertThat(characters)
                .hasSizeGreaterThan(100)
                .filteredOn(character -> {
                    String[] hex = character.split(" ", 2);
                    String decoded = charset.decode(HexFormat.of().parseHex(hex[0]));
                    return !charset.mayMisread(decoded)
                            && !decoded.equals(new String(HexFormat.of().parseHex(hex[1]), UTF_8));
                })
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"koi8u, рахунки_їєіґ", "euckr, 똠방_주문", "sjis, 注文、明細", "cp1251, счёт — №1", "hp8, orders"})
    void ordinaryTextIsNotInDoubt(String name, String text) {
        ClientCharset charset = new ClientCharset(name);
        String written = DATABASE.column("SELECT hex(convert('%s' USING %s))".formatted(text, name))
                .get(0);

        assertThat(charset.decode(HexFormat.of().parseHex(written))).isEqualTo(text);
        assertThat(charset.mayMisread(text)).isFalse();
    }

    @Test
    void everyCollationOfAClientHasADecoder() {
        assertThat(DATABASE.column(
                        "SELECT id FROM information_schema.collations WHERE id IS NOT NULL AND " + OF_CLIENTS))
                .isNotEmpty()
                .allSatisfy(id -> assertThat(
                                ClientCharset.ofCollation(Integer.parseInt(id)).decode("TRUNCATE t".getBytes(UTF_8)))
                        .isEqualTo("TRUNCATE t"));
    }
}
