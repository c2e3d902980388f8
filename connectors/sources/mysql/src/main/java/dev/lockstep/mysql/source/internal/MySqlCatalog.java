package dev.lockstep.mysql.source.internal;

import dev.lockstep.format.error.Finding;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.catalog.TableUse;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.source.internal.server.MySqlHosts;
import dev.lockstep.mysql.source.internal.server.MySqlServerRequirements;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.table.CreateStatement;
import dev.lockstep.mysql.source.internal.table.MySqlTableRequirements;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The server's tables as they are at each call. A database is what SQL calls a schema. */
record MySqlCatalog(MySqlHosts hosts) implements Catalog {
    @Override
    public Optional<Relation> find(RelationName name) {
        try (MySqlSession session = hosts.open()) {
            return CreateStatement.read(session, name)
                    .map(found -> found.table().relation());
        }
    }

    @Override
    public List<String> names() {
        try (MySqlSession session = hosts.open()) {
            return session.address().database().isEmpty()
                    ? List.of()
                    : session.query("SHOW TABLES", row -> row.getString(1));
        }
    }

    @Override
    public List<Caveat> caveats(RelationName table) {
        try (MySqlSession session = hosts.open()) {
            Map<String, Collation> collations = MySqlLocale.collations(session, table);
            // Text whose weights the server gives is compared as the server does it.
            return CreateStatement.read(session, table).stream()
                    .flatMap(found -> found.table().caveats(MySqlServerRequirements.logsCascades(session)).stream())
                    .filter(caveat -> caveat.hazard() != Caveat.Hazard.LOOSE_TEXT
                            || caveat.columns().stream()
                                    .map(collations::get)
                                    .anyMatch(own -> own == null || own.rules().isEmpty()))
                    .toList();
        }
    }

    @Override
    public List<Finding> examine(List<TableUse> uses) {
        try (MySqlSession session = hosts.open()) {
            List<Finding> findings = new ArrayList<>(MySqlServerRequirements.examine(session));
            uses.forEach(use -> findings.addAll(MySqlTableRequirements.examine(session, use)));
            return findings;
        }
    }

    @Override
    public SourceLocale locale() {
        return new MySqlLocale(hosts);
    }
}
