package com.example.sqlite;

import dev.lockstep.format.Manifest;
import dev.lockstep.format.Next;
import dev.lockstep.format.Position;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.format.RowChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.sink.Sink;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** Keeps each row of each view as JSON in one table, and each view's position in another. */
final class SqliteSink implements Sink {
    private final SqliteDatabase database;
    private final String id = UUID.randomUUID().toString();

    SqliteSink(SqliteDatabase database) {
        this.database = database;
        database.write("CREATE TABLE IF NOT EXISTS view_rows (view text, row text)");
        database.write("CREATE INDEX IF NOT EXISTS view_rows_by_value ON view_rows (view, row)");
        database.write("CREATE TABLE IF NOT EXISTS positions (view text PRIMARY KEY, position text)");
        database.write("CREATE TABLE IF NOT EXISTS writer (one int PRIMARY KEY, id text)");
        // This fences every older connection, since each checks the row before it commits.
        database.write("REPLACE INTO writer VALUES (1, ?)", id);
        database.commit();
    }

    @Override
    public Optional<Position> position(String view) {
        return database.read("SELECT position FROM positions WHERE view = ?", view).stream()
                .findAny()
                .map(Position::parse);
    }

    @Override
    public void replace(RelationalRevision revision) {
        String view = revision.manifest().view();
        database.write("DELETE FROM view_rows WHERE view = ?", view);
        revision.rows().forEach(row -> insert(view, row));
        savePosition(revision.manifest());
    }

    @Override
    public void append(Next.Delta delta) {
        String view = delta.manifest().view();
        for (RowChange change : delta.changes()) {
            if (change.before() != null) {
                deleteOneCopy(view, change.before());
            }
            if (change.after() != null) {
                insert(view, change.after());
            }
        }
        savePosition(delta.manifest());
    }

    /** A row that the delta leaves out has the same JSON as before, so new columns need no new load. */
    @Override
    public void alter(Next.Delta delta, Supplier<RelationalRevision> whole) {
        append(delta);
    }

    private void insert(String view, Row row) {
        database.write("INSERT INTO view_rows VALUES (?, ?)", view, row.toJson());
    }

    private void deleteOneCopy(String view, Row row) {
        String copy = "SELECT rowid FROM view_rows WHERE view = ? AND row = ? LIMIT 1";
        database.write("DELETE FROM view_rows WHERE rowid = (" + copy + ")", view, row.toJson());
    }

    private void savePosition(Manifest manifest) {
        String position = manifest.position().toString();
        database.write("REPLACE INTO positions VALUES (?, ?)", manifest.view(), position);
    }

    @Override
    public void retire(String view) {
        database.write("DELETE FROM view_rows WHERE view = ?", view);
        database.write("DELETE FROM positions WHERE view = ?", view);
    }

    @Override
    public void commit() {
        // The open transaction holds SQLite's write lock, so nobody can take over between this check and the commit.
        if (!database.read("SELECT id FROM writer").equals(List.of(id))) {
            throw ErrorCode.SINK_FENCED.error("a newer connection writes this file");
        }
        database.commit();
    }

    @Override
    public void close() {
        database.close();
    }
}
