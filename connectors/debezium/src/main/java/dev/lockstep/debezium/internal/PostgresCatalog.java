package dev.lockstep.debezium.internal;

import dev.lockstep.format.internal.postgres.Address;
import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import java.util.List;
import java.util.Optional;

/** The database's tables as they are at each call. */
record PostgresCatalog(Address address) implements Catalog {
    @Override
    public Optional<Relation> find(RelationName name) {
        try (Session session = Session.open(address)) {
            return TableDefinition.read(session, name).map(TableDefinition::relation);
        }
    }

    @Override
    public List<String> names() {
        try (Session session = Session.open(address)) {
            return session.query(
                    "SELECT relname FROM pg_class WHERE relkind = 'r' AND relnamespace <> 'pg_catalog'::regnamespace AND pg_table_is_visible(oid)",
                    row -> row.getString(1));
        }
    }

    /** Also refuses a server or a role that falls short. */
    @Override
    public void requireCapturable(List<Relation> tables) {
        try (Session session = Session.open(address)) {
            ServerRequirements.check(session);
            tables.forEach(table -> TableRequirements.check(session, table));
        }
    }
}
