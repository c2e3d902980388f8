package dev.lockstep.postgres.source.internal.ddl;

import static java.util.stream.Collectors.joining;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * One cheap statement that lists the xmin of every row of the catalog on which some tables depend. DDL writes such a row, so
 * it changes the list even if it is undone. ANALYZE and VACUUM update in place, and change nothing. The statement has no
 * parameters, so the server plans it once, and it locks no table but the catalog's.
 */
final class CatalogLook {
    /**
     * With index scans the cost does not grow with the catalog. The server would compile a plan that had to break this rule. Under
     * repeatable read, it takes the snapshot before it decides whether to parse the statement anew, and not after.
     */
    static final String SETTINGS = """
            SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
            SET default_transaction_isolation = 'repeatable read'""";

    /** The family of a table is its partitions at any depth, and the tables that it is a partition of. */
    private static final String SCOPE = """
            WITH RECURSIVE tables(member) AS (SELECT unnest(?::oid[])),
            below(member) AS (TABLE tables UNION SELECT inhrelid FROM below JOIN pg_inherits ON inhparent = member),
            above(member) AS (TABLE tables UNION SELECT inhparent FROM above JOIN pg_inherits ON inhrelid = member),
            family AS (SELECT oid, relnamespace, relkind, relhassubclass FROM pg_class WHERE oid = ANY (ARRAY(TABLE below UNION TABLE above)))
            SELECT ARRAY(SELECT oid FROM family)::text AS family,
              ARRAY(TABLE tables UNION SELECT oid FROM family JOIN below ON member = oid WHERE relkind = 'p')::text AS parents,
              ARRAY(SELECT oid::bigint FROM family JOIN below ON member = oid WHERE relkind = 'p' OR relhassubclass ORDER BY oid) AS with_children,
              ARRAY(SELECT DISTINCT relnamespace FROM family)::text AS schemas,
              (SELECT oid FROM pg_publication WHERE pubname = ?) AS publication,
              ARRAY(SELECT DISTINCT prrelid FROM pg_publication_rel JOIN family ON family.oid = prrelid)::text AS listed,
              to_regclass('pg_publication_namespace') IS NOT NULL AS publishes_schemas,
              quote_literal(?::text[]) AS other_tables, quote_literal(?::text[]) AS other_schemas""";

    /** Under load, looks are this many times as far apart as they are long. That loses nothing, since each covers all before it. */
    private static final int SPACING = 16;

    private static final long LEAST_SPACING_NANOS = Duration.ofMillis(2).toNanos();

    /** How many may follow each other without a pause, so that transactions which come in a burst do not wait. */
    private static final int BURST = 32;

    private final PostgresSession session;
    private final String statement;

    /** Goes by the fastest look, since the others say more about how busy the machines were. */
    private long spacingNanos = Long.MAX_VALUE;

    /** When the looks so far will have been paid for, as {@link System#nanoTime}. */
    private long paidAt = System.nanoTime();

    /**
     * @param stamps the same for as long as no DDL has touched the tables
     * @param parseTime the same for as long as no child has come and gone either. See {@link ChildWatch#parseTime}.
     */
    record Result(VisibleTransactions visible, String stamps, String parseTime) {}

    /**
     * @param otherNames names that would stand for one of the tables, should another table take them
     * @param detached the tables that have lately left one of them, and whose drop the {@link ChildWatch} must tell from a return
     */
    CatalogLook(
            PostgresSession session,
            Publication publication,
            Collection<TableDefinition> tables,
            Collection<RelationName> otherNames,
            Collection<Long> detached) {
        this.session = session;
        statement = session.queryOne(
                SCOPE,
                scope -> statement(scope, sources(scope, tables, publication, !otherNames.isEmpty()), detached),
                oidsOf(tables),
                publication.name(),
                otherNames.stream().map(RelationName::name).toArray(String[]::new),
                otherNames.stream().map(RelationName::schema).toArray(String[]::new));
    }

    private static String statement(ResultSet scope, List<String> sources, Collection<Long> detached)
            throws SQLException {
        Set<Long> watched = new TreeSet<>(detached);
        watched.addAll(List.of((Long[]) scope.getArray("with_children").getArray()));
        return sources.stream()
                .map(source -> "SELECT xmin FROM " + source)
                .collect(joining(
                        " UNION ALL ", "SELECT pg_current_snapshot(), ARRAY(", "), " + ChildWatch.parseTime(watched)));
    }

    private static List<String> sources(
            ResultSet scope, Collection<TableDefinition> tables, Publication publication, boolean hasOtherNames)
            throws SQLException {
        List<String> sources = new ArrayList<>(List.of(
                among("pg_class", "oid", scope.getString("family")),
                among("pg_attribute", "attrelid", oidsOf(tables)) + " AND attnum > 0",
                among("pg_index", "indrelid", oidsOf(tables)),
                among("pg_inherits", "inhparent", scope.getString("parents")),
                among("pg_namespace", "oid", scope.getString("schemas")),
                "pg_publication WHERE oid = " + scope.getLong("publication"),
                among("pg_publication_rel", "prrelid", scope.getString("listed"))));
        List<Long> enums = tables.stream()
                .flatMap(table -> table.attributes().stream())
                .map(TableDefinition.Attribute::enumType)
                .filter(type -> type != 0)
                .distinct()
                .toList();
        if (!enums.isEmpty()) {
            sources.add(among("pg_enum", "enumtypid", PostgresSession.array(enums)));
            sources.add(among("pg_type", "oid", PostgresSession.array(enums)));
        }
        if (publication.given().isPresent() && scope.getBoolean("publishes_schemas")) {
            sources.add(among("pg_publication_namespace", "pnnspid", scope.getString("schemas")));
        }
        if (hasOtherNames) {
            sources.add("pg_class WHERE relname = ANY (" + scope.getString("other_tables") + ")");
            sources.add("pg_namespace WHERE nspname = ANY (" + scope.getString("other_schemas") + ")");
        }
        return sources;
    }

    private static String among(String catalog, String column, String oids) {
        return catalog + " WHERE " + column + " = ANY ('" + oids + "')";
    }

    private static String oidsOf(Collection<TableDefinition> tables) {
        return PostgresSession.array(tables.stream().map(TableDefinition::oid).toList());
    }

    Result take(StopSignal stop) {
        long debt = paidAt - System.nanoTime();
        if (debt / BURST > spacingNanos) {
            stop.pause(Duration.ofNanos(debt - BURST * spacingNanos));
        }
        long start = System.nanoTime();
        Result result = session.queryPrepared(
                statement,
                row -> new Result(new VisibleTransactions(row.getString(1)), row.getString(2), row.getString(3)));
        long end = System.nanoTime();
        spacingNanos = Math.max(LEAST_SPACING_NANOS, Math.min(spacingNanos, SPACING * (end - start)));
        paidAt = (debt > 0 ? paidAt : end) + spacingNanos;
        return result;
    }
}
