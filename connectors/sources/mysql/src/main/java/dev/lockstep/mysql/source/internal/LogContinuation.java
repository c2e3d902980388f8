package dev.lockstep.mysql.source.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.log.BinlogAssembler;
import dev.lockstep.mysql.source.internal.log.LogReader;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.ExecutedGtids;
import dev.lockstep.mysql.source.internal.server.LogFile;
import dev.lockstep.mysql.source.internal.server.MySqlHosts;
import dev.lockstep.mysql.source.internal.server.MySqlRole;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ReplicaState;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import dev.lockstep.mysql.source.internal.table.CreateStatement;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Optional;

/**
 * Finds where a server's log goes on from a stored position. On the position's own server that is its file and offset, since a
 * restored server gives its GTIDs out again. On another it is the place before which the log has exactly the position's GTIDs.
 * Without such a place it fails with BINLOG_LOST, and the follower copies the tables again.
 */
final class LogContinuation {
    /** A stream cannot be asked to start further into a file. */
    private static final long LAST_START = 0xFFFF_FFFFL;

    private final MySqlHosts hosts;
    private final MySqlSession session;
    private final BinlogPosition stored;
    private final String server;
    private final Optional<ExecutedGtids> logged;
    private final ExecutedGtids outsideLog;
    private final boolean isSameDatabase;

    /** @param tables some of the store's */
    LogContinuation(MySqlHosts hosts, MySqlSession session, BinlogPosition stored, List<TypedTable> tables) {
        this.hosts = hosts;
        this.session = session;
        this.stored = stored;
        server = BinlogPosition.serverOf(session);
        logged = ExecutedGtids.loggedBy(session);
        outsideLog = ExecutedGtids.outsideLogOf(session);
        isSameDatabase = holdsSameDatabase(tables);
    }

    boolean isOnSameServer() {
        return server.equals(stored.server());
    }

    private ExecutedGtids executed() {
        return logged.orElse(ExecutedGtids.NONE).union(outsideLog);
    }

    /**
     * Whether the server holds the store's database, be it restored or promoted. MySQL's UUIDs prove that. Otherwise the server must
     * have one of the tables, and either be at an address that the store knows or have replicated from the position's server.
     */
    private boolean holdsSameDatabase(List<TypedTable> tables) {
        boolean hasReplicated = !isOnSameServer() && executed().hasWritesOf(stored.server());
        if (session.product() == ServerProduct.MYSQL
                && (isOnSameServer()
                        || hasReplicated
                        || stored.gtids().filter(executed()::sharesServerWith).isPresent())) {
            return true;
        }
        boolean isAtKnownAddress = stored.host().isEmpty() ? isOnSameServer() : hosts.includesHostOf(stored);
        return (isAtKnownAddress || hasReplicated)
                && (tables.isEmpty()
                        || tables.stream()
                                .anyMatch(table -> CreateStatement.read(session, table.name())
                                        .isPresent()));
    }

    void requireSameDatabase() {
        if (!isSameDatabase) {
            throw ErrorCode.SOURCE_MISMATCH.error(
                    "the store has followed another server, and nothing shows that this one"
                            + " holds the same database; if it does, name the former host in the URL too");
        }
    }

    /** Gives a failure back, unless it is a loss of the log and the server only has the id of the store's. */
    LockstepException explain(LockstepException failure) {
        if (failure.code() == ErrorCode.BINLOG_LOST) {
            requireSameDatabase();
        }
        return failure;
    }

    BinlogPosition find(LogReader reader) {
        if (isOnSameServer()) {
            requireInFile();
            return stored.reachedAt(session.address());
        }
        requireSameDatabase();

        try {
            return findByGtids(reader);
        } catch (LockstepException e) {
            if (e.code() == ErrorCode.BINLOG_LOST
                    && hosts.hasSeveral()
                    && MySqlRole.of(session) == MySqlRole.READ_ONLY) {
                throw ErrorCode.SOURCE_UNAVAILABLE.error("no host is writable, and " + e.plainMessage(), e);
            }
            throw e;
        }
    }

    private void requireInFile() {
        Optional<LogFile> kept = LogFile.list(session).stream()
                .filter(file -> file.name().equals(stored.file()))
                .findAny();
        if (BinlogPosition.current(session).isBefore(stored)
                || (kept.isPresent() && kept.get().bytes() < stored.offset())) {
            throw lost("the store is ahead of the server, which was restored or has reset its binary log");
        } else if (kept.isEmpty()) {
            throw lost("the server has purged " + stored.file());
        } else if (stored.offset() > LAST_START) {
            throw lost("the store stopped more than 4 GB into " + stored.file() + ", where no stream can start");
        }
    }

    private BinlogPosition findByGtids(LogReader reader) {
        ExecutedGtids read = stored.gtids()
                .filter(unused -> logged.isPresent())
                .orElseThrow(() ->
                        lost("another server has taken over, and there are no GTIDs to find the place in its log"));
        if (!executed().includes(read)) {
            throw ReplicaState.isRunning(session)
                    ? ErrorCode.SOURCE_UNAVAILABLE.error("the replica " + session.address()
                            + " has yet to apply transactions that the store has read")
                    : lost("the server that has taken over lacks transactions that the store has read");
        }
        BinlogPosition end = BinlogPosition.current(session);
        BinlogAssembler search = BinlogAssembler.forSearch(lastFileStartWithin(read), List.of());
        reader.readWhile(
                place -> place.isBefore(end)
                        && place.gtids()
                                .filter(before -> !before.includes(read))
                                .isPresent(),
                search);
        BinlogPosition found = search.position();
        ExecutedGtids before = found.gtids()
                .filter(gtids -> gtids.includes(read) && isWithin(gtids, read))
                .orElseThrow(() -> lost(
                        "the server that has taken over has other transactions among those that the store has read"));
        return found.with(Optional.of(read.union(before))).reachedAt(session.address());
    }

    private BinlogPosition lastFileStartWithin(ExecutedGtids read) {
        List<LogFile> files = LogFile.list(session);
        for (int i = files.size() - 1; i >= 0; i--) {
            ExecutedGtids before = files.get(i).gtidsBefore(session).union(outsideLog);
            if (isWithin(before, read)) {
                return files.get(i).start(server).with(Optional.of(before));
            }
        }
        throw lost(
                "the server that has taken over has transactions that the store has not read, and that its log lacks");
    }

    /** A write to a MariaDB replica hides behind the later GTIDs of its domain, so the server's own are looked for apart. */
    private boolean isWithin(ExecutedGtids before, ExecutedGtids read) {
        return read.includes(before) && read.includesWritesOf(server, before);
    }

    private LockstepException lost(String cause) {
        return explain(ErrorCode.BINLOG_LOST.error(cause));
    }
}
