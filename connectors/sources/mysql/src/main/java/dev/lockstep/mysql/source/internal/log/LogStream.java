package dev.lockstep.mysql.source.internal.log;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.debezium.engine.internal.EmbeddedDebezium;
import dev.lockstep.debezium.engine.internal.EngineSettings;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlFailures;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The events of the binary log from a position on, checked against their checksums, on the caller's thread. */
public final class LogStream implements AutoCloseable {
    /** The server sends a heartbeat every few seconds. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);

    private static final Duration DOUBTFUL_SILENCE = Duration.ofSeconds(20);

    /** Debezium's client logs to the console, past SLF4J. Its failures arrive as errors too. */
    private static final Logger CLIENT_LOG = Logger.getLogger("com.github.shyiko.mysql.binlog");

    private final MySqlAddress address;
    private final String connector;
    private final EventQueue queue;
    private final EmbeddedDebezium debezium;
    private Deadline silence = Deadline.after(LONGEST_SILENCE);
    private Deadline doubt = Deadline.after(DOUBTFUL_SILENCE);
    private boolean hasChecksums;

    LogStream(
            MySqlAddress address, ServerProduct product, BinlogPosition start, PassedProperties passed, Path scratch) {
        CLIENT_LOG.setLevel(requireNonNullElse(CLIENT_LOG.getLevel(), Level.OFF));
        Properties settings = BinlogConnectorSettings.of(address, product, start);
        // Debezium connects only as it starts, and a lost connection ends it, so each stream has credentials of its
        // own.
        address.putLogin(settings, "database.");
        BinlogConnectorSettings.trust(settings, address.tls(), scratch);
        settings = passed.over(settings);
        this.address = address;
        connector = settings.getProperty("topic.prefix");
        long capacity = Long.parseLong(settings.getProperty(EngineSettings.QUEUE_BYTES));
        queue = new EventQueue(capacity > 0 ? capacity : Long.MAX_VALUE);
        RawEventProvider.register(connector, queue);
        debezium = EmbeddedDebezium.start(settings, queue::fail);
    }

    /** Feeds an assembler the events that have come. If none has, it waits for the first, or for a {@link #wake}. */
    public void poll(Duration longestWait, BinlogAssembler assembler, Runnable afterEachChunk) {
        poll(longestWait, assembler::accept, afterEachChunk);
    }

    void poll(Duration longestWait, Consumer<LogEvent> events, Runnable afterEachChunk) {
        List<byte[]> chunks = queue.take(
                longestWait,
                failure -> failure instanceof LockstepException known ? known : MySqlFailures.of(address, failure));
        for (byte[] chunk : chunks) {
            split(chunk, events);
            afterEachChunk.run();
        }
        if (!chunks.isEmpty()) {
            silence = Deadline.after(LONGEST_SILENCE);
            doubt = Deadline.after(DOUBTFUL_SILENCE);
        } else if (silence.hasPassed()) {
            RawEventProvider.requireLoaded();
            throw ErrorCode.SOURCE_UNAVAILABLE.error(
                    "the server has sent nothing for " + LONGEST_SILENCE.toSeconds() + " s");
        }
    }

    /** Ends a wait for events. Any thread may call it. */
    public void wake() {
        queue.wake();
    }

    /** Whether the server has sent nothing for several of its heartbeats. */
    public boolean isSilent() {
        return doubt.hasPassed();
    }

    private void split(byte[] bytes, Consumer<LogEvent> events) {
        for (int start = 0; start < bytes.length; ) {
            int length = LogEvent.lengthIn(bytes, start);
            events.accept(new LogEvent(
                    bytes, start, length - (hasChecksum(bytes, start, length) ? LogEvent.CHECKSUM_BYTES : 0)));
            start += length;
        }
    }

    /** A file's first event says whether the others have checksums. Those that the server makes up need not follow it. */
    private boolean hasChecksum(byte[] bytes, int start, int length) {
        return switch (LogEvent.kindIn(bytes, start)) {
            case FORMAT -> {
                hasChecksums = bytes[start + length - LogEvent.CHECKSUM_BYTES - 1] == 1;
                yield true;
            }
            case ROTATE, STOP, HEARTBEAT, REMARK -> LogEvent.endsInChecksum(bytes, start, length);
            default -> {
                if (hasChecksums && !LogEvent.endsInChecksum(bytes, start, length)) {
                    throw ErrorCode.EVENT_MALFORMED.error("an event of the binary log fails its checksum");
                }
                yield hasChecksums;
            }
        };
    }

    @Override
    public void close() {
        queue.close();
        debezium.close();
        RawEventProvider.unregister(connector);
    }
}
