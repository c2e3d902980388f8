package dev.lockstep.mysql.source.internal.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.ddl.internal.Words;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** A statement that the log holds as text. */
public final class LoggedStatement implements LogEntry {
    private static final int FLAGS = 0;
    private static final int SQL_MODE = 1;
    private static final long NO_BACKSLASH_ESCAPES = 1 << 20;
    private static final int LOAD_FIELDS_BYTES = 13;

    private final String database;
    private final String sql;
    private final BinlogPosition end;
    private final boolean usesTemporaryTable;
    private @Nullable MySqlStatement meaning;

    LoggedStatement(LogEvent event, BinlogPosition end) {
        this.end = end;
        usesTemporaryTable = event.usesTemporaryTable();
        ByteBuffer body = event.body();
        LogEvent.skip(body, 8);
        int databaseLength = body.get() & 0xFF;
        LogEvent.skip(body, 2);
        int settingsLength = body.getShort() & 0xFFFF;
        LogEvent.skip(body, event.kind() == EventKind.LOAD_QUERY ? LOAD_FIELDS_BYTES : 0);
        boolean escapes = (sqlMode(body.slice(body.position(), settingsLength)) & NO_BACKSLASH_ESCAPES) == 0;
        LogEvent.skip(body, settingsLength);
        database = new String(LogEvent.take(body, databaseLength), UTF_8);
        LogEvent.skip(body, 1);
        String written =
                decode(event.isCompressed() ? Compression.inflate(body) : LogEvent.take(body, body.remaining()));
        sql = escapes ? written : written.replace("\\", "\\\\");
    }

    /** The session's flags and its mode come first, where they are present. */
    private static long sqlMode(ByteBuffer settings) {
        if (settings.hasRemaining() && settings.get(0) == FLAGS) {
            LogEvent.skip(settings, 5);
        }
        return settings.hasRemaining() && settings.get() == SQL_MODE ? LogEvent.unsigned(settings, 8) : 0;
    }

    /** It is in its client's character set, which for long was latin1 by default. */
    private static String decode(byte[] text) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(text)).toString();
        } catch (CharacterCodingException e) {
            return new String(text, ISO_8859_1);
        }
    }

    public MySqlStatement meaning() {
        if (meaning == null) {
            meaning = MySqlStatement.of(sql, database);
        }
        return meaning;
    }

    /** Whether a name in it may mean a temporary table of its session. */
    public boolean usesTemporaryTable() {
        return usesTemporaryTable;
    }

    /** A backslash escapes in it, whatever the session's mode was. */
    public String sql() {
        return sql;
    }

    /** A new cursor over it. */
    public Words words() {
        return Words.of(sql);
    }

    public BinlogPosition end() {
        return end;
    }
}
