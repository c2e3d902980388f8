package dev.lockstep.mysql.source.internal;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.server.MySqlFailures;
import dev.lockstep.mysql.source.internal.server.MySqlHosts;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ServerCollations;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The time zone and the collations of a server. It asks the server when it is first asked, and remembers the answer. */
final class MySqlLocale implements SourceLocale {
    private static final int UNKNOWN_DATABASE = 1049;
    private static final int UNKNOWN_TABLE = 1146;
    private static final int UNKNOWN_COLLATION = 1273;
    private static final int UNKNOWN_CHARSET = 1115;

    private final MySqlHosts hosts;
    private final Map<RelationName, Map<String, Collation>> tables = new ConcurrentHashMap<>();
    private volatile @Nullable String timeZone;

    MySqlLocale(MySqlHosts hosts) {
        this.hosts = hosts;
    }

    @Override
    public String timeZone() {
        String zone = timeZone;
        if (zone == null) {
            try (MySqlSession session = hosts.open()) {
                zone = ServerZone.of(session);
            }
            timeZone = zone;
        }
        return zone;
    }

    /**
     * A literal has the collation of its client's connection, for which the database's stands here. Clients speak utf8mb4
     * to a database in latin1 too, and then get that character set's default.
     */
    @Override
    public Collation defaultCollation() {
        try (MySqlSession session = hosts.open()) {
            Collation own = ServerCollations.of(session, session.text("SELECT @@collation_database"));
            if (own.rules().isEmpty() || !own.locale().equals("utf8mb4")) {
                own = ServerCollations.of(session, session.text("SELECT COLLATION(CONVERT('' USING utf8mb4))"));
            }
            return own.rules().isEmpty() ? Collation.CODE_POINT : own.asDefault();
        }
    }

    @Override
    public Map<String, Collation> collations(RelationName relation) {
        return tables.computeIfAbsent(relation, name -> {
            try (MySqlSession session = hosts.open()) {
                return collations(session, name);
            }
        });
    }

    /** Nothing for a table that is gone. */
    static Map<String, Collation> collations(MySqlSession session, RelationName table) {
        try {
            return session
                    .query(
                            "SHOW FULL COLUMNS FROM " + TokenCursor.quote(table),
                            row -> Map.entry(
                                    row.getString("Field"), Objects.requireNonNullElse(row.getString("Collation"), "")))
                    .stream()
                    .filter(column -> !column.getValue().isEmpty())
                    .collect(Collectors.toUnmodifiableMap(
                            Map.Entry::getKey, column -> ServerCollations.of(session, column.getValue())));
        } catch (LockstepException e) {
            if (MySqlFailures.isAnyOf(e, UNKNOWN_DATABASE, UNKNOWN_TABLE)) {
                return Map.of();
            }
            throw e;
        }
    }

    @Override
    public Optional<Collation> findCollation(RelationName name) {
        if (name.schema() != null || !name.name().matches("[a-z0-9]+(_[a-z0-9]+)*_(ci|cs|ks|bin)")) {
            return Optional.empty();
        }
        try (MySqlSession session = hosts.open()) {
            return Optional.of(ServerCollations.of(session, name.name()));
        } catch (LockstepException e) {
            if (MySqlFailures.isAnyOf(e, UNKNOWN_COLLATION, UNKNOWN_CHARSET)) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
