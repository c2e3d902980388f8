package dev.lockstep.mysql.source.internal;

import dev.lockstep.debezium.engine.internal.Deadline;
import dev.lockstep.debezium.engine.internal.Outage;
import dev.lockstep.debezium.engine.internal.Restart;
import dev.lockstep.mysql.source.internal.log.LogReader;
import dev.lockstep.mysql.source.internal.log.LogStream;
import dev.lockstep.mysql.source.internal.log.TransactionAssembler;
import dev.lockstep.mysql.source.internal.server.Position;
import dev.lockstep.mysql.source.internal.server.Replication;
import dev.lockstep.mysql.source.internal.server.ServerRequirements;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.mysql.source.internal.server.Session;
import dev.lockstep.spi.internal.source.Ingest;
import dev.lockstep.spi.internal.source.SourceTable;
import java.time.Duration;
import java.util.List;

/** Follows the log from the store's position, until the connection is lost. */
final class Follower implements AutoCloseable {
    /** How often the store's position follows a log that changes none of its tables. Each move costs a sync. */
    private static final Duration IDLE_MOVES = Duration.ofMillis(500);

    private final Run run;
    private final Ingest ingest;
    private final LogReader reader;
    private final ServerWatch watch;
    private final Position idleMarker;
    private final FollowedTables followed;
    private final WantedTables wanted;
    private final TransactionAssembler assembler;
    private List<SourceTable> examined = List.of();
    private Deadline nextMove = Deadline.after(Duration.ZERO);

    /** @param copyOutage outlives the connection, so that a snapshot which keeps failing can end the run */
    Follower(Run run, Session session, Position start, Outage copyOutage, ServerWatch watch) {
        this.run = run;
        ingest = run.ingest();
        this.watch = watch;
        reader = new LogReader(session.address(), session.product(), run.passed(), ingest.scratch(), run.stop());
        idleMarker = Position.current(session);
        ServerSettings server = ServerSettings.read(session);
        followed = new FollowedTables(ingest, server);
        wanted = new WantedTables(run, server, copyOutage);
        assembler = new TransactionAssembler(
                start, new IndirectWrites(reader, start, List.of(followed, wanted)), reader, server.isCrashSafe());
        watch.reached(start);
    }

    /** Returns when the run is complete, or when the store has given up its position. */
    void follow() {
        while (!stream()) {
            run.stop().throwIfRequested();
        }
    }

    /** False if the stream must start anew. */
    private boolean stream() {
        boolean isComplete = true;
        try (LogStream log = reader.open(assembler.position())) {
            while (ingest.position().isPresent() && !isIdle()) {
                run.stop().throwIfRequested();
                log.poll(assembler, this::attendToTables);
                report(log);
                attendToTables();
                if (nextMove.hasPassed() && assembler.isBetweenTransactions()) {
                    move();
                }
                ingest.flush();
            }
        } catch (Restart e) {
            isComplete = false;
        }
        assembler.rewind();
        move();
        ingest.flush();
        return isComplete;
    }

    private void report(LogStream log) {
        watch.reached(assembler.position());
        if (log.isSilent()) {
            watch.notReading("the server sends neither changes nor heartbeats");
        } else if (assembler.isPlaced()) {
            watch.reading();
        }
    }

    private boolean isIdle() {
        return run.untilIdle()
                && assembler.isPlaced()
                && !assembler.position().isBefore(idleMarker)
                && ingest.wanted().isEmpty();
    }

    /** Tables are taken on only between transactions. */
    private void attendToTables() {
        if (assembler.isBetweenTransactions()
                && assembler.isPlaced()
                && ingest.position().isPresent()) {
            if (watch.takeUnloggedChange() || !examined.equals(ingest.tables())) {
                examined = ingest.tables();
                examineReplication();
            }
            wanted.advance(assembler.position());
        }
    }

    /** A repair is of use only if the server has stopped replicating, so the run ends if it has not. */
    private void examineReplication() {
        try (Session session = Session.open(reader.address())) {
            if (followed.repairAfter(Replication.read(session))) {
                ServerRequirements.check(session);
            }
        }
    }

    /** The server purges old files, so a position must not stay behind in one. */
    private void move() {
        String position = assembler.position().text();
        if (ingest.position().filter(stored -> !stored.equals(position)).isPresent()) {
            ingest.commit(null, null, position);
            nextMove = Deadline.after(IDLE_MOVES);
        }
    }

    @Override
    public void close() {
        wanted.close();
    }
}
