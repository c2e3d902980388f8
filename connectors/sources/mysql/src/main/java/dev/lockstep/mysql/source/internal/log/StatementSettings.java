package dev.lockstep.mysql.source.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.mysql.source.internal.server.ServerProduct;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * What a logged statement says of the session that ran it, as far as that decides what its text means.
 *
 * @param timeZone present if the statement has used it
 */
record StatementSettings(long sqlMode, ClientCharset charset, Optional<String> timeZone) {
    // The codes of the first settings, in the order in which both servers write them.
    private static final int FLAGS = 0;
    private static final int SQL_MODE = 1;
    private static final int CATALOG = 6;
    private static final int AUTO_INCREMENT = 3;
    private static final int CHARSETS = 4;
    private static final int TIME_ZONE = 5;

    private static final long NO_BACKSLASH_ESCAPES = 1 << 20;
    private static final long STRICT_TABLES = 1 << 21 | 1 << 22;
    private static final long PAD_CHAR_TO_FULL_LENGTH = 1L << 31;
    private static final int UTF8MB4_GENERAL_CI = 45;

    /** MariaDB numbers a NO PAD collation so much above the one that pads. In MySQL these numbers are the user's own. */
    private static final int MARIADB_NO_PAD = 1024;

    static StatementSettings read(ByteBuffer settings, ServerProduct product) {
        LogEvent.skip(settings, take(settings, FLAGS) ? Integer.BYTES : 0);
        long sqlMode = take(settings, SQL_MODE) ? LogEvent.unsigned(settings, Long.BYTES) : 0;
        LogEvent.skip(settings, take(settings, CATALOG) ? settings.get() & 0xFF : 0);
        LogEvent.skip(settings, take(settings, AUTO_INCREMENT) ? 2 * Short.BYTES : 0);
        // The client's comes before the connection's and the server's.
        int collation = take(settings, CHARSETS)
                ? (int) (LogEvent.unsigned(settings, 3 * Short.BYTES) & 0xFFFF)
                : UTF8MB4_GENERAL_CI;
        Optional<String> timeZone = take(settings, TIME_ZONE)
                ? Optional.of(new String(LogEvent.take(settings, settings.get() & 0xFF), UTF_8))
                : Optional.empty();
        boolean isNoPad = product == ServerProduct.MARIADB && collation / MARIADB_NO_PAD == 1;
        return new StatementSettings(
                sqlMode, ClientCharset.ofCollation(isNoPad ? collation - MARIADB_NO_PAD : collation), timeZone);
    }

    /** Moves past a setting's code, if that comes next. */
    private static boolean take(ByteBuffer settings, int code) {
        boolean isNext = settings.hasRemaining() && settings.get(settings.position()) == code;
        LogEvent.skip(settings, isNext ? 1 : 0);
        return isNext;
    }

    boolean isStrict() {
        return (sqlMode & STRICT_TABLES) != 0;
    }

    boolean padsChars() {
        return (sqlMode & PAD_CHAR_TO_FULL_LENGTH) != 0;
    }

    boolean hasBackslashEscapes() {
        return (sqlMode & NO_BACKSLASH_ESCAPES) == 0;
    }
}
