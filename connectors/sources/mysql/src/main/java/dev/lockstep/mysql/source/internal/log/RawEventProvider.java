package dev.lockstep.mysql.source.internal.log;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.lockstep.format.internal.row.ByteSink;
import io.debezium.config.CommonConnectorConfig;
import io.debezium.connector.binlog.BinlogStreamingChangeEventSource;
import io.debezium.pipeline.ChangeEventSourceCoordinator;
import io.debezium.pipeline.EventDispatcher;
import io.debezium.pipeline.signal.actions.SignalAction;
import io.debezium.pipeline.signal.actions.SignalActionProvider;
import io.debezium.pipeline.spi.Partition;
import io.debezium.spi.schema.DataCollectionId;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Takes the log's events from Debezium's client as the server wrote them, past the connector and its polled queue. By default, Debezium skips changes that are logged as
 * statements, that MariaDB has compressed or that are partial, and it skips the incident events by which the server
 * reports missing changes. It also sends the rows of an XA transaction that is later rolled back.
 *
 * <p>A provider of signal actions is the one plug-in that Debezium calls once its client exists and before that
 * connects.
 */
public final class RawEventProvider implements SignalActionProvider {
    /** The queues of Lockstep's own connectors, by name. Every other connector in the JVM loads this class too, and is left alone. */
    private static final Map<String, EventQueue> QUEUES = new ConcurrentHashMap<>();

    private static volatile boolean isLoaded;

    /** Has the connector of this name, which has yet to start, send its events to a queue. */
    static void register(String connector, EventQueue queue) {
        QUEUES.put(connector, queue);
    }

    /** Fails if the class path lacks this service, as a jar does that was shaded without merging services. */
    static void requireLoaded() {
        if (!isLoaded) {
            throw new IllegalStateException("Debezium has not loaded the service " + RawEventProvider.class.getName());
        }
    }

    static void unregister(String connector) {
        QUEUES.remove(connector);
    }

    @Override
    public <P extends Partition> Map<String, SignalAction<P>> createActions(
            EventDispatcher<P, ? extends DataCollectionId> dispatcher,
            ChangeEventSourceCoordinator<P, ?> coordinator,
            CommonConnectorConfig connector) {
        isLoaded = true;
        EventQueue queue = QUEUES.get(connector.getLogicalName());
        if (queue != null) {
            BinaryLogClient client = ((BinlogStreamingChangeEventSource<?, ?>)
                            coordinator.getStreamingSource().orElseThrow())
                    .getBinaryLogClient();
            BinlogConnectorSettings.checkHostAsGiven(client, connector.getConfig());
            BinlogConnectorSettings.protectPassword(client, connector.getConfig());
            client.setEventDeserializer(new Forwarder(queue));
            client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
                @Override
                public void onCommunicationFailure(BinaryLogClient unused, Exception failure) {
                    queue.fail(failure);
                }

                @Override
                public void onDisconnect(BinaryLogClient unused) {
                    queue.fail(new EOFException("the server closed the stream"));
                }
            });
        }
        return Map.of();
    }

    /**
     * Hands events over several at a time, since each hand-over wakes the reader. An event that another always follows waits for that one.
     */
    private static final class Forwarder extends EventDeserializer {
        private static final int CHUNK_BYTES = 1 << 16;

        private final EventQueue queue;
        private final ByteSink waiting = new ByteSink();
        private final EventHeaderV4 nothing = new EventHeaderV4();
        private int waitingBytes;

        Forwarder(EventQueue queue) {
            this.queue = queue;
            nothing.setEventType(EventType.IGNORABLE);
        }

        @Override
        public Event nextEvent(ByteArrayInputStream in) throws SocketException {
            try {
                forward(in);
                return new Event(nothing, null);
            } catch (IOException | InterruptedException | RuntimeException | OutOfMemoryError e) {
                queue.fail(e);
                // After any other exception, the client would go on with the next event.
                throw new SocketException(e.toString());
            }
        }

        private void forward(ByteArrayInputStream in) throws IOException, InterruptedException {
            byte[] header = in.read(LogEvent.HEADER_BYTES);
            byte[] rest = in.read(LogEvent.lengthIn(header, 0) - header.length);
            waiting.putRaw(header, 0, header.length).putRaw(rest, 0, rest.length);
            waitingBytes += header.length + rest.length;
            if (waitingBytes >= CHUNK_BYTES || !LogEvent.kindIn(header, 0).isFollowed()) {
                waitingBytes = 0;
                queue.put(waiting.take());
            }
        }
    }
}
