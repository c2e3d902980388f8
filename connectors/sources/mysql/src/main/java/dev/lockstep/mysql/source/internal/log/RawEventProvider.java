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
import io.debezium.pipeline.ErrorHandler;
import io.debezium.pipeline.EventDispatcher;
import io.debezium.pipeline.signal.actions.SignalAction;
import io.debezium.pipeline.signal.actions.SignalActionProvider;
import io.debezium.pipeline.spi.Partition;
import io.debezium.spi.schema.DataCollectionId;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Has Debezium queue the log's events as the server wrote them. By default, Debezium skips changes that are logged as
 * statements, that MariaDB has compressed or that are partial, and it skips the incident events by which the server
 * reports missing changes. It also sends the rows of an XA transaction that is later rolled back.
 *
 * <p>A provider of signal actions is the one plug-in that Debezium calls once its client exists and before that
 * connects.
 */
public final class RawEventProvider implements SignalActionProvider {
    /** Marks Lockstep's own connectors. Every other connector in the JVM loads this class too, and is left alone. */
    static final String ENABLED = "lockstep.tap";

    private static final String FIELD = "events";
    private static final Schema SCHEMA = SchemaBuilder.struct()
            .name("lockstep.LogEvents")
            .field(FIELD, Schema.BYTES_SCHEMA)
            .build();

    /** The whole events in a record, one after another. Only a connector without this tap makes records of its own. */
    static byte[] eventsIn(SourceRecord record) {
        if (!SCHEMA.equals(record.valueSchema())) {
            throw new IllegalStateException("Debezium has not loaded the service " + RawEventProvider.class.getName());
        }
        return ((Struct) record.value()).getBytes(FIELD);
    }

    @Override
    public <P extends Partition> Map<String, SignalAction<P>> createActions(
            EventDispatcher<P, ? extends DataCollectionId> dispatcher,
            ChangeEventSourceCoordinator<P, ?> coordinator,
            CommonConnectorConfig connector) {
        if (connector.getConfig().hasKey(ENABLED)) {
            BinaryLogClient client = ((BinlogStreamingChangeEventSource<?, ?>)
                            coordinator.getStreamingSource().orElseThrow())
                    .getBinaryLogClient();
            BinlogConnectorSettings.checkHostAsGiven(client, connector.getConfig());
            BinlogConnectorSettings.protectPassword(client, connector.getConfig());
            ErrorHandler errors = coordinator.getErrorHandler();
            client.setEventDeserializer(new Forwarder(dispatcher, errors));
            client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
                @Override
                public void onCommunicationFailure(BinaryLogClient unused, Exception failure) {
                    errors.setProducerThrowable(failure);
                }

                @Override
                public void onDisconnect(BinaryLogClient unused) {
                    errors.setProducerThrowable(new EOFException("the server closed the stream"));
                }
            });
        }
        return Map.of();
    }

    /**
     * Packs events into few records, since each has a cost. An event that another always follows waits for that one.
     */
    private static final class Forwarder extends EventDeserializer {
        private static final int RECORD_BYTES = 1 << 16;

        private final EventDispatcher<?, ?> dispatcher;
        private final ErrorHandler errors;
        private final ByteSink waiting = new ByteSink();
        private final EventHeaderV4 nothing = new EventHeaderV4();
        private int waitingBytes;

        Forwarder(EventDispatcher<?, ?> dispatcher, ErrorHandler errors) {
            this.dispatcher = dispatcher;
            this.errors = errors;
            nothing.setEventType(EventType.IGNORABLE);
        }

        @Override
        public Event nextEvent(ByteArrayInputStream in) throws SocketException {
            try {
                forward(in);
                return new Event(nothing, null);
            } catch (IOException | InterruptedException | RuntimeException | OutOfMemoryError e) {
                errors.setProducerThrowable(e);
                // After any other exception, the client would go on with the next event.
                throw new SocketException(e.toString());
            }
        }

        private void forward(ByteArrayInputStream in) throws IOException, InterruptedException {
            byte[] header = in.read(LogEvent.HEADER_BYTES);
            byte[] rest = in.read(LogEvent.lengthIn(header, 0) - header.length);
            waiting.putRaw(header, 0, header.length).putRaw(rest, 0, rest.length);
            waitingBytes += header.length + rest.length;
            if (waitingBytes >= RECORD_BYTES || !LogEvent.kindIn(header, 0).isFollowed()) {
                waitingBytes = 0;
                dispatcher.enqueueNotification(new SourceRecord(
                        Map.of(), Map.of(), "binlog", SCHEMA, new Struct(SCHEMA).put(FIELD, waiting.take())));
            }
        }
    }
}
