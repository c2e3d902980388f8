package com.example.sqlite;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** One connection, whose transaction begins with its first write and whose errors are Lockstep's. */
final class SqliteDatabase implements AutoCloseable {
    private final Connection connection;
    private boolean isWriting;

    SqliteDatabase(Path file) {
        SQLiteConfig config = new SQLiteConfig();
        // Readers then neither wait for the sink nor hold it up.
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setBusyTimeout(1000);
        try {
            connection = config.createConnection("jdbc:sqlite:" + file.toUri());
        } catch (SQLException e) {
            throw catalogued(e);
        }
    }

    void write(String sql, String... parameters) {
        if (!isWriting) {
            run("BEGIN IMMEDIATE");
            isWriting = true;
        }
        run(sql, parameters);
    }

    /** The first column of a query's result. */
    List<String> read(String query, String... parameters) {
        return run(query, parameters);
    }

    void commit() {
        if (isWriting) {
            run("COMMIT");
            isWriting = false;
        }
    }

    private List<String> run(String sql, String... parameters) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int index = 0; index < parameters.length; index++) {
                statement.setString(index + 1, parameters[index]);
            }
            List<String> values = new ArrayList<>();
            if (statement.execute()) {
                for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
                    values.add(rows.getString(1));
                }
            }
            return values;
        } catch (SQLException e) {
            throw catalogued(e);
        }
    }

    /** The engine tries again after SINK_UNAVAILABLE, and stops the sink after SINK_REFUSED. */
    private static LockstepException catalogued(SQLException error) {
        boolean mayPass = error.getErrorCode() == SQLiteErrorCode.SQLITE_BUSY.code
                || error.getErrorCode() == SQLiteErrorCode.SQLITE_FULL.code;
        return (mayPass ? ErrorCode.SINK_UNAVAILABLE : ErrorCode.SINK_REFUSED)
                .error("SQLite: " + error.getMessage(), error);
    }

    /** SQLite rolls back what is not committed. */
    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw catalogued(e);
        }
    }
}
