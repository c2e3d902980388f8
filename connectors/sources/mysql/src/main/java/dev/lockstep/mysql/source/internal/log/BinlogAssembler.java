package dev.lockstep.mysql.source.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.database.internal.StreamRestart;
import dev.lockstep.database.internal.TransactionListener;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.ExecutedGtids;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Passes the log's events on as whole transactions, each with the position at which it ends. A statement such as TRUNCATE
 * is a transaction of its own. A new stream that starts at {@link #position} repeats nothing.
 */
public final class BinlogAssembler {
    private static final int MARIADB_STANDALONE = 1;
    private static final int MARIADB_COMMIT_ID = 2;
    private static final int MARIADB_PREPARED_XA = 0x40;
    private static final int MARIADB_COMPLETED_XA = 0x80;
    private static final int MARIADB_ALTER_START_OR_ROLLBACK = 2 | 8;
    private static final int MYSQL_COMMIT_TIME = 42;
    private static final long OFFSET_RANGE = 1L << 32;

    private final List<TransactionListener<LogEntry>> listeners;
    private final Map<Long, TableMap> tables = new HashMap<>();
    private final Savepoints savepoints = new Savepoints();
    private final PreparedTransactions xa;
    private final boolean isCrashSafe;
    private BinlogPosition position;
    private boolean hasSeenFile;
    private boolean hasSeenStop;

    /** MariaDB shows itself by the event with which it begins each transaction. */
    private ServerProduct product = ServerProduct.MYSQL;

    /** Whether the open transaction only announces or withdraws an ALTER TABLE, as with binlog_alter_two_phase. */
    private boolean isAnnouncement;

    /** The offset after the last event that told it. */
    private long offset;

    private @Nullable String transaction;
    private @Nullable Gtid gtid;
    private @Nullable Instant commitTime;

    /** Whether the open transaction goes on until a commit, or else ends with its first statement. */
    private boolean awaitsCommit;

    private @Nullable KnownGtids ahead;

    /** All GTIDs before a position, except those of the transactions that have yet to be read. */
    private record KnownGtids(BinlogPosition position, ExecutedGtids gtids) {}

    public BinlogAssembler(
            BinlogPosition start, TransactionListener<LogEntry> listener, LogReader reader, boolean isCrashSafe) {
        this(start, List.of(listener), new PreparedTransactions(start, reader), isCrashSafe);
    }

    /**
     * An assembler for a stretch of the log that is only searched. It does not look for XA transactions before its
     * start.
     */
    public static BinlogAssembler forSearch(BinlogPosition start, List<TransactionListener<LogEntry>> listeners) {
        return new BinlogAssembler(start, listeners, new PreparedTransactions(start, null), true);
    }

    private BinlogAssembler(
            BinlogPosition start,
            List<TransactionListener<LogEntry>> listeners,
            PreparedTransactions xa,
            boolean isCrashSafe) {
        this.listeners = listeners;
        this.xa = xa;
        this.isCrashSafe = isCrashSafe;
        position = start;
        offset = start.offset();
    }

    public BinlogPosition position() {
        return position;
    }

    /**
     * Gives the positions their GTIDs from a place further on. No query pairs an offset exactly with its GTIDs, but those that
     * are missing from a set that was read just before the offset are in the log on the way there.
     */
    public void learnGtidsAt(BinlogPosition end, ExecutedGtids readBefore) {
        ahead = new KnownGtids(end, readBefore);
    }

    private BinlogPosition withLearnedGtids(BinlogPosition reached) {
        if (ahead == null || reached.isBefore(ahead.position)) {
            return reached;
        }
        ExecutedGtids all = ahead.gtids.union(reached.gtids().orElse(ExecutedGtids.NONE));
        ahead = null;
        return reached.with(Optional.of(all));
    }

    PreparedTransactions preparedTransactions() {
        return xa;
    }

    /**
     * Whether the stream has confirmed that the position's file is the one that the store read, and no later one of
     * that name.
     */
    public boolean hasConfirmedFile() {
        return hasSeenFile;
    }

    public boolean isBetweenTransactions() {
        return transaction == null;
    }

    /** Forgets the open transaction, which a new stream will bring again. */
    public void rewind() {
        listeners.forEach(TransactionListener::discard);
        savepoints.rewind();
        xa.endTransaction();
        transaction = null;
        gtid = null;
        awaitsCommit = false;
        offset = position.offset();
    }

    void accept(LogEvent event) {
        switch (event.kind()) {
            case HEARTBEAT -> {}
            case ROTATE -> rotate(event);
            // The position stays before it, so that a later stream sees it too.
            case STOP -> hasSeenStop = true;
            case FORMAT -> {
                position = withLearnedGtids(position.inFileOf(event.seconds()));
                hasSeenFile = true;
            }
            default -> {
                pass(event);
                interpret(event);
                if (transaction == null) {
                    position = withLearnedGtids(position.at(offset));
                }
            }
        }
    }

    private void rotate(LogEvent event) {
        ByteBuffer body = event.body();
        long start = body.getLong();
        String file = new String(LogEvent.take(body, body.remaining()), UTF_8);
        if (!file.equals(position.file())) {
            // A transaction that a file ends in was cut off by a crash, and rolled back.
            rewind();
            savepoints.endTransaction();
            position = position.at(file, start);
            offset = start;
            // After a file that ends in neither a rotation nor a stop, the server makes up a rotation without a time.
            if (event.seconds() == 0 && !hasSeenStop && !isCrashSafe) {
                sendStandalone(
                        event,
                        new LogEntry.Gap(
                                "the server has crashed, and with its sync_binlog and innodb_flush_log_at_trx_commit"
                                        + " the log and the tables can disagree on the last transactions"));
            }
            hasSeenStop = false;
        }
    }

    /**
     * Advances the offset past an event. Events give only its low 32 bits, and one large transaction can take a file
     * past 4 GB.
     */
    private void pass(LogEvent event) {
        boolean isPreamble = transaction == null && event.end() <= offset;
        if (event.end() != 0 && !isPreamble) {
            offset += Math.floorMod(event.end() - offset, OFFSET_RANGE);
        }
    }

    private void interpret(LogEvent event) {
        switch (event.kind()) {
            case MYSQL_GTID, ANONYMOUS_GTID -> beginInMySql(event);
            case TAGGED_GTID -> begin(Gtid.in(event), false);
            case MARIADB_GTID -> beginInMariaDb(event);
            case QUERY, LOAD_QUERY ->
                statement(
                        event, new LoggedStatement(event, transactionId(), position.at(offset), awaitsCommit, product));
            case TABLE_MAP -> {
                TableMap table = new TableMap(event);
                tables.put(table.id(), table);
            }
            case INSERT, UPDATE, DELETE, PARTIAL_UPDATE -> rows(event);
            case PAYLOAD -> Compression.unpack(event, this::interpret);
            case COMMIT -> commit(event);
            case XA_PREPARE -> {
                boolean isOnePhase = event.body().get() != 0;
                if (!isOnePhase) {
                    requireOneReading();
                    xa.prepare();
                    listeners.forEach(TransactionListener::discard);
                }
                commit(event);
            }
            case INCIDENT ->
                sendStandalone(
                        event,
                        new LogEntry.Gap(
                                "the server has logged an incident, which means that changes are missing from its log"));
            case UNKNOWN -> {
                if (!event.isIgnorable()) {
                    sendStandalone(
                            event, new LogEntry.Gap("the log holds " + event + ", which this release cannot read"));
                }
            }
            case ROTATE, FORMAT, STOP, HEARTBEAT, REMARK -> {}
        }
    }

    private void beginInMySql(LogEvent event) {
        ByteBuffer body = event.body();
        begin(event.kind() == EventKind.MYSQL_GTID ? Gtid.in(event) : null, false);

        if (body.limit() > MYSQL_COMMIT_TIME) {
            // The top bit of its seven bytes is a flag.
            long micros = LogEvent.unsigned(body.position(MYSQL_COMMIT_TIME), 7) & ~(1L << 55);
            commitTime = Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
        }
    }

    private void beginInMariaDb(LogEvent event) {
        product = ServerProduct.MARIADB;
        ByteBuffer body = event.body();
        LogEvent.skip(body, Long.BYTES + Integer.BYTES);
        int flags = body.get();
        begin(Gtid.in(event), (flags & MARIADB_STANDALONE) == 0);

        if ((flags & MARIADB_PREPARED_XA) != 0) {
            xa.begin();
        } else if ((flags & MARIADB_COMPLETED_XA) == 0) {
            LogEvent.skip(body, (flags & MARIADB_COMMIT_ID) == 0 ? 0 : Long.BYTES);
            isAnnouncement = body.hasRemaining() && (body.get() & MARIADB_ALTER_START_OR_ROLLBACK) != 0;
        }
    }

    private String transactionId() {
        return transaction == null ? place() : transaction;
    }

    private String place() {
        return position.file() + ":" + position.offset();
    }

    private void begin(@Nullable Gtid id, boolean untilCommit) {
        if (transaction != null) {
            throw ErrorCode.EVENT_OUT_OF_ORDER
                    .error("a transaction has no end in the binary log")
                    .with(Fact.TRANSACTION, transaction);
        }
        gtid = id;
        transaction = id == null ? place() : id.toString();
        awaitsCommit = untilCommit;
        commitTime = null;
        isAnnouncement = false;
    }

    /** The control statements are compared exactly, since the server writes them itself. */
    private void statement(LogEvent event, LoggedStatement statement) {
        String sql = statement.sql();
        if (sql.equals("BEGIN")) {
            awaitsCommit = true;
        } else if (sql.startsWith("XA ")) {
            xaStatement(event, sql.split(" ", 3));
        } else if (sql.equals("COMMIT") || isAnnouncement) {
            commit(event);
        } else if (sql.equals("ROLLBACK")) {
            listeners.forEach(TransactionListener::discard);
            savepoints.endTransaction();
            commit(event);
        } else if (sql.startsWith("SAVEPOINT ")) {
            savepoints.mark(savepointOf(statement));
        } else if (sql.startsWith("ROLLBACK TO ")) {
            savepoints.rollBackTo(savepointOf(statement));
        } else {
            if (statement.mayBeMisread()) {
                send(new LogEntry.Gap("a statement cannot be decoded exactly from its client's character set"), event);
            }
            sendStandalone(event, statement);
        }
    }

    /** @param parts XA, a verb and the transaction's id */
    private void xaStatement(LogEvent event, String[] parts) {
        switch (parts[1]) {
            case "START" -> {
                awaitsCommit = true;
                xa.begin();
            }
            case "END" -> xa.name(parts[2]);
            default -> {
                if (parts[1].equals("COMMIT")) {
                    xa.entriesOf(parts[2]).forEach(entry -> send(entry, event));
                }
                commit(event);
                xa.forget(parts[2]);
            }
        }
    }

    private static String savepointOf(LoggedStatement statement) {
        return statement.words().after("savepoint", "rollback to").orElseThrow().next();
    }

    private void rows(LogEvent event) {
        TableMap table = tables.get(TableMap.idIn(event.body()));
        if (table == null || transaction == null) {
            throw ErrorCode.EVENT_OUT_OF_ORDER.error(
                    "the binary log has rows without their table or transaction after " + place());
        }
        if (savepoints.admitRows()) {
            send(new LoggedRows(table, event), event);
        }
    }

    /** Sends an entry, and commits it if no transaction is open around it. */
    private void sendStandalone(LogEvent event, LogEntry entry) {
        send(entry, event);
        if (!awaitsCommit) {
            commit(event);
        }
    }

    /** The listeners get an XA transaction's entries at once too, since only its end tells whether it commits in one phase. */
    private void send(LogEntry entry, LogEvent event) {
        xa.hold(entry, event.length());
        for (TransactionListener<LogEntry> listener : listeners) {
            listener.accept(entry);
        }
    }

    private void requireOneReading() {
        if (savepoints.needsAnotherReading()) {
            throw new StreamRestart();
        }
    }

    /** After a transaction without a GTID, no set of them tells the place. */
    private Optional<ExecutedGtids> gtidsAfterTransaction() {
        if (gtid == null) {
            return transaction == null ? position.gtids() : Optional.empty();
        }
        if (ahead != null) {
            ahead = new KnownGtids(ahead.position, gtid.addedTo(ahead.gtids));
        }
        return position.gtids().map(gtid::addedTo);
    }

    private void commit(LogEvent last) {
        requireOneReading();
        String id = transactionId();
        Instant time = commitTime == null ? Instant.ofEpochSecond(last.seconds()) : commitTime;
        BinlogPosition end = withLearnedGtids(position.at(offset).with(gtidsAfterTransaction()));
        for (TransactionListener<LogEntry> listener : listeners) {
            listener.commit(id, time, end);
        }
        position = end;
        transaction = null;
        gtid = null;
        awaitsCommit = false;
        tables.clear();
        xa.endTransaction();
        savepoints.endTransaction();
    }
}
