package dev.lockstep.debezium.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.Finding;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What is amiss with the columns that views read. The types that they cannot read are refused as they are planned. */
final class ColumnRequirements {
    private static final String GENERATED = """
            SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
            WHERE attrelid = ?::oid AND attgenerated <> '' ORDER BY attnum""";

    // The default collation is the database's, whose provider has a column only from version 15.
    private static final String SORTED_BY_LANGUAGE = """
            SELECT attname FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation, pg_database d
            WHERE attrelid = ?::oid AND datname = current_database()
              AND CASE coalesce(nullif(collprovider::text, 'd'), to_jsonb(d) ->> 'datlocprovider', 'c')
                    WHEN 'c' THEN coalesce(nullif(collcollate::text, ''), datcollate::text) !~ '^(C|POSIX)([.]|$)'
                    WHEN 'i' THEN true END
            ORDER BY attnum""";

    private record Generated(String column, String expression) {}

    private ColumnRequirements() {}

    static List<Finding> findings(Session session, TableDefinition table, Set<String> reads) {
        return Stream.concat(generated(session, table, reads), collations(session, table, reads).stream())
                .map(finding -> finding.with(Fact.TABLE, table.name()))
                .toList();
    }

    private static Stream<Finding> generated(Session session, TableDefinition table, Set<String> reads) {
        return session.query(GENERATED, row -> new Generated(row.getString(1), row.getString(2)), table.oid()).stream()
                .filter(generated -> reads.contains(generated.column()))
                .map(generated -> Finding.blocking(
                                ErrorCode.SQL_UNSUPPORTED,
                                "the log leaves out a generated column; in its place, the view can compute "
                                        + generated.expression())
                        .with(Fact.COLUMN, generated.column()));
    }

    private static Optional<Finding> collations(Session session, TableDefinition table, Set<String> reads) {
        return session.query(SORTED_BY_LANGUAGE, row -> row.getString(1), table.oid()).stream()
                .filter(reads::contains)
                .reduce((first, next) -> first + ", " + next)
                .map(columns -> Finding.warning(
                                "the database sorts this text by the rules of a language, and views sort it"
                                        + " by code point; ORDER BY, <, min and max can differ, and equality cannot")
                        .with(Fact.COLUMN, columns));
    }
}
