package dev.lockstep.postgres.source.internal.setup;

import dev.lockstep.format.error.Finding;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.catalog.TableUse;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.catalog.DdlTrigger;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresLocale;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The database's tables as they are at each call. */
public record PostgresCatalog(PostgresAddress address) implements Catalog {
    @Override
    public Optional<Relation> find(RelationName name) {
        try (PostgresSession session = PostgresSession.open(address)) {
            return TableDefinition.read(session, name).map(TableDefinition::relation);
        }
    }

    @Override
    public List<String> names() {
        try (PostgresSession session = PostgresSession.open(address)) {
            return session.query(
                    "SELECT relname FROM pg_class WHERE relkind IN ('r', 'p') AND relnamespace <> 'pg_catalog'::regnamespace AND pg_table_is_visible(oid)",
                    row -> row.getString(1));
        }
    }

    @Override
    public List<Finding> examine(List<TableUse> uses) {
        try (PostgresSession session = PostgresSession.open(address)) {
            List<Finding> findings = new ArrayList<>(PostgresServerRequirements.examine(session));
            uses.forEach(use -> findings.addAll(PostgresTableRequirements.examine(session, use)));
            return findings;
        }
    }

    @Override
    public List<String> optionalScripts() {
        try (PostgresSession session = PostgresSession.open(address)) {
            return DdlTrigger.stamp(session) == DdlTrigger.ABSENT ? List.of(DdlTrigger.script()) : List.of();
        }
    }

    @Override
    public SourceLocale locale() {
        return new PostgresLocale(address);
    }
}
