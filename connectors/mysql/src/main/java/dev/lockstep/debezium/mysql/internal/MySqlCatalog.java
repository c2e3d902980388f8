package dev.lockstep.debezium.mysql.internal;

import dev.lockstep.debezium.mysql.internal.server.Address;
import dev.lockstep.debezium.mysql.internal.server.ServerRequirements;
import dev.lockstep.debezium.mysql.internal.server.Session;
import dev.lockstep.debezium.mysql.internal.table.Definition;
import dev.lockstep.debezium.mysql.internal.table.TableRequirements;
import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.format.internal.type.Finding;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.TableUse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The server's tables as they are at each call. A database is what SQL calls a schema. */
record MySqlCatalog(Address address) implements Catalog {
    @Override
    public Optional<Relation> find(RelationName name) {
        try (Session session = Session.open(address)) {
            return Definition.read(session, name).map(found -> found.table().relation());
        }
    }

    @Override
    public List<String> names() {
        try (Session session = Session.open(address)) {
            return address.database().isEmpty() ? List.of() : session.query("SHOW TABLES", row -> row.getString(1));
        }
    }

    @Override
    public List<Caveat> caveats(RelationName table) {
        try (Session session = Session.open(address)) {
            return Definition.read(session, table)
                    .map(found -> found.table().caveats(ServerRequirements.logsCascades(session)))
                    .orElse(List.of());
        }
    }

    @Override
    public List<Finding> examine(List<TableUse> uses) {
        try (Session session = Session.open(address)) {
            List<Finding> findings = new ArrayList<>(ServerRequirements.examine(session));
            uses.forEach(use -> findings.addAll(TableRequirements.examine(session, use)));
            return findings;
        }
    }
}
