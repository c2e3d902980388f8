package dev.lockstep.mysql.ddl.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.ScratchMySql;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextEncodingTest {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    @ParameterizedTest
    @ValueSource(strings = {"latin1", "ascii"})
    void everyByteIsConvertedAsTheServerConvertsIt(String charset) {
        byte[] all = new byte[256];
        IntStream.range(0, all.length).forEach(code -> all[code] = (byte) code);
        ScratchMySql.Database database = ScratchMySql.shared().createDatabase();

        assertThat(database.column("SELECT HEX(CONVERT(_" + charset + " x'" + HEX.formatHex(all) + "' USING utf8mb4))"))
                .containsExactly(HEX.formatHex(new TextEncoding(charset, "").toUtf8(all)));
    }

    @ParameterizedTest
    @CsvSource({"utf8mb4, é😀", "utf8mb3, é€", "ucs2, é€", "utf16, é😀", "utf16le, é😀"})
    void unicodeIsReadAsTheServerStoresIt(String charset, String text) {
        String stored = ScratchMySql.shared()
                .createDatabase()
                .column("SELECT HEX(CONVERT(" + TokenCursor.literal(text) + " USING " + charset + "))")
                .get(0);

        assertThat(new TextEncoding(charset, "").toUtf8(HEX.parseHex(stored)))
                .asString(UTF_8)
                .isEqualTo(text);
    }
}
