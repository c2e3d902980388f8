package dev.lockstep.mysql.source.internal.table;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.TableUse;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.mysql.source.internal.server.Grants;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What must be true of a table for its log to tell all that happens to it. */
public final class MySqlTableRequirements {
    private MySqlTableRequirements() {}

    public static List<Finding> examine(MySqlSession session, TableUse use) {
        CreateStatement definition =
                CreateStatement.require(session, use.table().name());
        MySqlTable table = definition.table();
        String alter = "ALTER TABLE " + TokenCursor.quote(table.name());
        List<Finding> findings = new ArrayList<>();
        if (!table.engine().equals("innodb")) {
            findings.add(
                    block("the table's engine is " + table.engine() + ", which gives no snapshot at a place in the log")
                            .with(Fact.REMEDY, alter + " ENGINE = InnoDB;"));
        }
        if (table.isVersioned()) {
            findings.add(block("the table is system-versioned, so its log mixes old rows with the present ones"));
        }
        if (definition.sql().contains("/* mariadb-5.3 */")) {
            findings.add(
                    block("the table stores times in the format of MariaDB 5.3").with(Fact.REMEDY, alter + " FORCE;"));
        }
        table.columns()
                .forEach(column -> problemOf(column, table, use)
                        .ifPresent(problem -> findings.add(block(problem).with(Fact.COLUMN, column.name()))));
        findings.addAll(examineAccess(session, table));
        return findings.stream()
                .map(finding -> finding.with(Fact.SOURCE, session.address()).with(Fact.TABLE, table.name()))
                .toList();
    }

    private static Optional<String> problemOf(MySqlColumn column, MySqlTable table, TableUse use) {
        if (column.storage() == MySqlColumn.Storage.COMPRESSED) {
            return Optional.of("the table has a compressed column, so its rows in the log cannot be decoded");
        } else if (!column.isReadable() && table.key().contains(column.name())) {
            return Optional.of("the table's key has the type "
                    + column.inTable("").type() + ", whose values Lockstep does not keep");
        } else if (column.storage() == MySqlColumn.Storage.VIRTUAL
                && use.reads().contains(column.name())) {
            return Optional.of(
                    "a view reads a virtual column, whose value is not always in the log; use its expression, or make it STORED");
        }
        return Optional.empty();
    }

    private static List<Finding> examineAccess(MySqlSession session, MySqlTable table) {
        try {
            session.execute("SELECT * FROM " + TokenCursor.quote(table.name()) + " LIMIT 0");
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.SOURCE_SETUP) {
                throw e;
            }
            return List.of(Finding.of(CreateStatement.withGrant(session, table.name(), e)));
        }
        if (session.product() == ServerProduct.MARIADB) {
            return List.of();
        }
        Grants grants = Grants.read(session);
        return grants.allowsGlobalReadLock() || grants.holdsOn(table.name(), "LOCK TABLES")
                ? List.of()
                : List.of(Finding.of(SnapshotStart.lockRefusal(session, table.name())));
    }

    private static Finding block(String problem) {
        return Finding.blocking(ErrorCode.SOURCE_SETUP, problem);
    }
}
