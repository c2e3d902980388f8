package dev.lockstep.mysql.source.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A statement that the log holds as text. */
public final class LoggedStatement implements LogEntry {
    private static final int LOAD_FIELDS_BYTES = 13;
    /**
     * How the statements start that the server words itself within a transaction. It writes them in UTF-8, although the event
     * names the client's character set. The CREATE is that of a CREATE TABLE ... SELECT.
     */
    private static final Pattern SERVER_WORDED = Pattern.compile("SAVEPOINT |ROLLBACK TO |CREATE ");

    /** MariaDB also words a CREATE OR REPLACE TABLE ... LIKE of a temporary table itself, as SHOW CREATE TABLE does. */
    private static final Pattern COPIED_DEFINITION = Pattern.compile("CREATE OR REPLACE TABLE .+ \\(\n  ");

    private final String database;
    private final String sql;
    private final String transaction;
    private final BinlogPosition end;
    private final ServerProduct product;
    private final StatementSettings settings;
    private final long endSeconds;
    private final boolean usesTemporaryTable;
    private final boolean mayBeMisread;
    private @Nullable MySqlStatement parsed;

    LoggedStatement(
            LogEvent event, String transaction, BinlogPosition end, boolean isInTransaction, ServerProduct product) {
        this.transaction = transaction;
        this.end = end;
        this.product = product;
        usesTemporaryTable = event.usesTemporaryTable();
        ByteBuffer body = event.body();
        // The event has the time of the statement's start, and its body the session's id and the seconds that it took.
        LogEvent.skip(body, Integer.BYTES);
        endSeconds = event.seconds() + body.getInt();
        int databaseLength = body.get() & 0xFF;
        LogEvent.skip(body, 2);
        int settingsLength = body.getShort() & 0xFFFF;
        LogEvent.skip(body, event.kind() == EventKind.LOAD_QUERY ? LOAD_FIELDS_BYTES : 0);
        settings = StatementSettings.read(body.slice(body.position(), settingsLength), product);
        LogEvent.skip(body, settingsLength);
        database = new String(LogEvent.take(body, databaseLength), UTF_8);
        LogEvent.skip(body, 1);
        byte[] text = event.isCompressed() ? Compression.inflate(body) : LogEvent.take(body, body.remaining());
        String asUtf8 = new String(text, UTF_8);
        boolean isServerWorded = isInTransaction
                ? SERVER_WORDED.matcher(asUtf8).lookingAt()
                : usesTemporaryTable && COPIED_DEFINITION.matcher(asUtf8).lookingAt();
        String written = isServerWorded ? asUtf8 : settings.charset().decode(text);
        mayBeMisread = !isServerWorded && settings.charset().mayMisread(written);
        sql = settings.hasBackslashEscapes() ? written : written.replace("\\", "\\\\");
    }

    public MySqlStatement parsed() {
        if (parsed == null) {
            parsed = MySqlStatement.of(sql, database);
        }
        return parsed;
    }

    /** Whether a name in it may mean a temporary table of its session. */
    public boolean usesTemporaryTable() {
        return usesTemporaryTable;
    }

    /** Whether the server may have read other characters in it, because Java cannot decode its client's character set exactly. */
    boolean mayBeMisread() {
        return mayBeMisread;
    }

    /** A backslash escapes in it, whatever the session's mode was. */
    public String sql() {
        return sql;
    }

    /** A new cursor over it. */
    public TokenCursor words() {
        return TokenCursor.of(sql);
    }

    /** Whether it would have failed rather than replace a value that does not fit. MariaDB can set the mode for one statement. */
    public boolean isStrict() {
        return settings.isStrict() && !words().mentions("sql_mode");
    }

    /** Whether it may have read a CHAR with the blanks that fill it. */
    public boolean padsChars() {
        return settings.padsChars() || words().mentions("sql_mode");
    }

    public ServerProduct product() {
        return product;
    }

    public boolean usesTimeZone() {
        return settings.timeZone().isPresent();
    }

    /** The session's, if the statement has used it and has set no other for itself. */
    public Optional<String> timeZone() {
        return settings.timeZone().filter(unused -> !words().mentions("time_zone"));
    }

    /** The id of its transaction, which is the same on every server if it is a GTID. */
    public String transaction() {
        return transaction;
    }

    /** When it ended, by the server's clock. */
    public long endSeconds() {
        return endSeconds;
    }

    public BinlogPosition end() {
        return end;
    }
}
