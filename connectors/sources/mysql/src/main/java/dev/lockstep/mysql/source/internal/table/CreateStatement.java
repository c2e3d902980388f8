package dev.lockstep.mysql.source.internal.table;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.ddl.Partitioning;
import dev.lockstep.mysql.source.internal.server.Grants;
import dev.lockstep.mysql.source.internal.server.MySqlFailures;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import java.util.Optional;

/**
 * A table or view as the server shows it now.
 *
 * @param sql its CREATE statement, without the counter that moves with each insertion
 */
public record CreateStatement(RelationName name, String sql, boolean isView) {
    private static final int UNKNOWN_DATABASE = 1049;
    private static final int UNKNOWN_TABLE = 1146;
    private static final int BAD_TABLE_NAME = 1103;

    public static Optional<CreateStatement> read(MySqlSession session, RelationName asked) {
        Optional<String> database =
                Optional.ofNullable(asked.schema()).or(() -> session.address().database());
        return database.flatMap(name -> show(session, new RelationName(name, asked.name())));
    }

    /** Fails with SCHEMA_CHANGED if it is gone. */
    static CreateStatement require(MySqlSession session, RelationName name) {
        return read(session, name)
                .orElseThrow(() -> ErrorCode.SCHEMA_CHANGED
                        .error("the table no longer exists")
                        .with(Fact.TABLE, name));
    }

    private static Optional<CreateStatement> show(MySqlSession session, RelationName name) {
        try {
            return session
                    .query(
                            "SHOW CREATE TABLE " + TokenCursor.quote(name),
                            row -> new CreateStatement(
                                    new RelationName(name.schema(), row.getString(1)),
                                    row.getString(2).replaceFirst("(?m)^(\\) .*?) AUTO_INCREMENT=\\d+", "$1"),
                                    row.getMetaData().getColumnCount() > 2))
                    .stream()
                    .findAny();
        } catch (LockstepException e) {
            if (MySqlFailures.isAnyOf(e, UNKNOWN_DATABASE, UNKNOWN_TABLE, BAD_TABLE_NAME)) {
                return Optional.empty();
            }
            throw withGrant(session, name, e);
        }
    }

    /** Gives a refusal for want of a privilege its remedy. */
    static LockstepException withGrant(MySqlSession session, RelationName name, LockstepException failure) {
        return failure.code() == ErrorCode.SOURCE_SETUP
                ? failure.with(Fact.TABLE, name)
                        .with(Fact.REMEDY, Grants.statement(session, "SELECT", TokenCursor.quote(name)))
                : failure;
    }

    Optional<Partitioning> partitioning() {
        return Partitioning.of(TokenCursor.of(sql));
    }

    /** Refuses a view. */
    public MySqlTable table() {
        if (isView) {
            throw ErrorCode.SOURCE_SETUP
                    .error("this is a view, whose changes are not in the log; read its tables")
                    .with(Fact.TABLE, name);
        }
        return MySqlTable.read(TokenCursor.of(sql), name.schema());
    }
}
