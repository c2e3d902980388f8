package dev.lockstep.mysql.source.internal.log;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.debezium.engine.internal.EmbeddedDebezium;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlFailures;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.kafka.connect.source.SourceRecord;

/** The events of the binary log from a position on, checked against their checksums, on the caller's thread. */
public final class LogStream implements AutoCloseable {
    /** The server sends a heartbeat every few seconds. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);

    private static final Duration DOUBTFUL_SILENCE = Duration.ofSeconds(20);

    /** Debezium's client logs to the console, past SLF4J. Its failures arrive as errors too. */
    private static final Logger CLIENT_LOG = Logger.getLogger("com.github.shyiko.mysql.binlog");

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
        // The server keeps no reader's place, so there is nothing to acknowledge.
        debezium = EmbeddedDebezium.start(
                passed.over(settings), record -> false, failure -> MySqlFailures.of(address, failure));
    }

    /** Feeds an assembler the events that come soon, if any do. */
    public void poll(BinlogAssembler assembler, Runnable afterEachRecord) {
        poll(assembler::accept, afterEachRecord);
    }

    void poll(Consumer<LogEvent> events, Runnable afterEachRecord) {
        Optional<EmbeddedDebezium.Batch> batch = debezium.poll();
        if (batch.isPresent()) {
            batch.get().acknowledge();
            for (SourceRecord record : batch.get().records()) {
                split(RawEventProvider.eventsIn(record), events);
                afterEachRecord.run();
            }
            silence = Deadline.after(LONGEST_SILENCE);
            doubt = Deadline.after(DOUBTFUL_SILENCE);
        } else if (silence.hasPassed()) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(
                    "the server has sent nothing for " + LONGEST_SILENCE.toSeconds() + " s");
        }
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
        debezium.close();
    }
}
