package dev.lockstep.postgres.source.internal.setup;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Checks the columns that views read. Columns of unreadable types are not checked here, since planning refuses them.
 */
final class ColumnRequirements {
    private static final String GENERATED = """
            SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
            WHERE attrelid = ?::oid AND attgenerated <> '' ORDER BY attnum""";

    private record Generated(String column, String expression) {}

    private ColumnRequirements() {}

    static List<Finding> findings(PostgresSession session, TableDefinition table, Set<String> reads) {
        return generated(session, table, reads)
                .map(finding -> finding.with(Fact.TABLE, table.name()))
                .toList();
    }

    private static Stream<Finding> generated(PostgresSession session, TableDefinition table, Set<String> reads) {
        return session.query(GENERATED, row -> new Generated(row.getString(1), row.getString(2)), table.oid()).stream()
                .filter(generated -> reads.contains(generated.column()))
                .map(generated -> Finding.blocking(
                                ErrorCode.SQL_UNSUPPORTED,
                                "the log leaves out a generated column; in its place, the view can compute "
                                        + generated.expression())
                        .with(Fact.COLUMN, generated.column()));
    }
}
