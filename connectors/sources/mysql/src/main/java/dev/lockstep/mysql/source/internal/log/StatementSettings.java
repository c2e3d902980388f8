package dev.lockstep.mysql.source.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.mysql.ddl.internal.TextEncoding;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import io.debezium.connector.mysql.charset.MySqlCharsetRegistry;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;

/**
 * What a logged statement says of the session that ran it, as far as that decides how its text is read.
 *
 * @param clientCollation the server's number for a collation of the character set in which the client wrote
 */
record StatementSettings(long sqlMode, int clientCollation) {
    // The codes of the first settings, in the order in which both servers write them.
    private static final int FLAGS = 0;
    private static final int SQL_MODE = 1;
    private static final int CATALOG = 6;
    private static final int AUTO_INCREMENT = 3;
    private static final int CHARSETS = 4;

    private static final long NO_BACKSLASH_ESCAPES = 1 << 20;
    private static final int UTF8MB4_GENERAL_CI = 45;

    /** MariaDB numbers a NO PAD collation so much above the one that pads. In MySQL these numbers are the user's own. */
    private static final int MARIADB_NO_PAD = 1024;

    private static final MySqlCharsetRegistry CHARSET_NAMES = new MySqlCharsetRegistry();

    static StatementSettings read(ByteBuffer settings, ServerProduct product) {
        LogEvent.skip(settings, take(settings, FLAGS) ? Integer.BYTES : 0);
        long sqlMode = take(settings, SQL_MODE) ? LogEvent.unsigned(settings, Long.BYTES) : 0;
        LogEvent.skip(settings, take(settings, CATALOG) ? settings.get() & 0xFF : 0);
        LogEvent.skip(settings, take(settings, AUTO_INCREMENT) ? 2 * Short.BYTES : 0);
        int collation = take(settings, CHARSETS) ? (int) LogEvent.unsigned(settings, Short.BYTES) : UTF8MB4_GENERAL_CI;
        boolean isNoPad = product == ServerProduct.MARIADB && collation / MARIADB_NO_PAD == 1;
        return new StatementSettings(sqlMode, isNoPad ? collation - MARIADB_NO_PAD : collation);
    }

    /** Moves past a setting's code, if that comes next. */
    private static boolean take(ByteBuffer settings, int code) {
        boolean isNext = settings.hasRemaining() && settings.get(settings.position()) == code;
        LogEvent.skip(settings, isNext ? 1 : 0);
        return isNext;
    }

    boolean hasBackslashEscapes() {
        return (sqlMode & NO_BACKSLASH_ESCAPES) == 0;
    }

    /** Decodes what the client wrote. */
    String decode(byte[] text) {
        // Any collation that the registry lacks is one of UTF-8. A binary client writes its names in UTF-8 too.
        String charset = requireNonNullElse(CHARSET_NAMES.getCharsetNameForCollationIndex(clientCollation), "utf8mb4");
        return switch (charset) {
            case "utf8mb4", "utf8mb3", "binary" -> new String(text, UTF_8);
            case "latin1" -> TextEncoding.decodeLatin1(text);
            default -> new String(text, Charset.forName(CHARSET_NAMES.getJavaEncodingForCharSet(charset)));
        };
    }
}
