package dev.lockstep.debezium.mysql.internal;

import dev.lockstep.debezium.engine.internal.Deadline;
import dev.lockstep.debezium.engine.internal.Outage;
import dev.lockstep.debezium.engine.internal.Restart;
import dev.lockstep.debezium.mysql.internal.log.LogStream;
import dev.lockstep.debezium.mysql.internal.log.TransactionAssembler;
import dev.lockstep.debezium.mysql.internal.server.Address;
import dev.lockstep.debezium.mysql.internal.server.Position;
import dev.lockstep.debezium.mysql.internal.server.Product;
import dev.lockstep.debezium.mysql.internal.server.ServerRequirements;
import dev.lockstep.debezium.mysql.internal.server.Session;
import dev.lockstep.format.internal.source.Ingest;
import java.time.Duration;
import java.util.List;

/** Follows the log from the store's position, until the connection is lost. */
final class Follower implements AutoCloseable {
    /** How often the store's position follows a log that changes none of its tables. Each move costs a sync. */
    private static final Duration IDLE_MOVES = Duration.ofMillis(500);

    private final Run run;
    private final Ingest ingest;
    private final Address address;
    private final Product product;
    private final Position idleMarker;
    private final WantedTables wanted;
    private final TransactionAssembler assembler;
    private Deadline nextMove = Deadline.after(Duration.ZERO);

    /** @param copyOutage outlives the connection, so that a snapshot which keeps failing can end the run */
    Follower(Run run, Session session, Position start, Outage copyOutage) {
        this.run = run;
        ingest = run.ingest();
        address = session.address();
        product = session.product();
        idleMarker = Position.current(session);
        boolean ignoresCase = ServerRequirements.ignoresCaseOfNames(session);
        wanted = new WantedTables(run, ignoresCase, copyOutage);
        assembler = new TransactionAssembler(start, List.of(new FollowedTables(ingest, ignoresCase), wanted));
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
        try (LogStream log = new LogStream(address, product, assembler.position(), run.passed(), ingest.scratch())) {
            while (ingest.position().isPresent() && !isIdle()) {
                run.stop().throwIfRequested();
                log.poll(assembler, this::attendToTables);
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
            wanted.advance(assembler.position());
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
