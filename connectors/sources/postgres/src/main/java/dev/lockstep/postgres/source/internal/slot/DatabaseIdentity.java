package dev.lockstep.postgres.source.internal.slot;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;

/** How a database is related to the one that a store has followed. */
public enum DatabaseIdentity {
    /** It has the same system identifier and OID, which a physical backup and a standby keep. */
    SAME,
    /** pg_upgrade or a dump has carried it over. Its log is another, and its OIDs may stand for other things. */
    MOVED;

    /**
     * Throws SOURCE_MISMATCH for any other database.
     *
     * @param slot the name of the store's slot
     * @param tables the store's, with the origins that they had at {@code stored}
     */
    public static DatabaseIdentity of(
            PostgresSession session, WalPosition stored, String slot, List<TypedTable> tables) {
        WalPosition end = WalPosition.current(session);
        if (end.database().equals(stored.database())) {
            return SAME;
        }
        boolean isSameServer = end.system().equals(stored.system());
        // Beside its original, a copy is more likely a wrong URL than a move.
        if (isSameServer
                && session.holds("SELECT EXISTS (SELECT FROM pg_database WHERE oid = ?)", stored.databaseOid())) {
            throw mismatch("another database of this server");
        }
        if (hasPublication(session, slot)) {
            return MOVED;
        }
        // A given publication does not bear the store's name. But pg_upgrade keeps the tables' OIDs, and goes on with
        // the LSNs.
        List<TypedTable> copied =
                tables.stream().filter(table -> !table.origin().isEmpty()).toList();
        if (!isSameServer
                && stored.isBefore(end.lsn())
                && Publication.given(session.address())
                        .filter(name -> hasPublication(session, name))
                        .isPresent()
                && !copied.isEmpty()
                && copied.stream().allMatch(table -> hasKeptOid(session, table))) {
            return MOVED;
        }
        throw mismatch("another database");
    }

    private static boolean hasPublication(PostgresSession session, String name) {
        return session.holds("SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = ?)", name);
    }

    private static boolean hasKeptOid(PostgresSession session, TypedTable table) {
        return session.holds(
                "SELECT to_regclass(?)::oid = ?",
                PostgresSession.quote(table.name()),
                TableOrigin.of(table).table());
    }

    private static LockstepException mismatch(String followed) {
        return ErrorCode.SOURCE_MISMATCH.error("the store has followed " + followed);
    }
}
