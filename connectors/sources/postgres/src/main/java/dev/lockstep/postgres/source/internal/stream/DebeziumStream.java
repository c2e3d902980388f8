package dev.lockstep.postgres.source.internal.stream;

import dev.lockstep.debezium.engine.internal.EmbeddedDebezium;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresFailures;
import java.util.Optional;
import java.util.Properties;

/** A running Debezium that reads the store's slot. A {@link RecordAssembler} takes its records. */
public final class DebeziumStream implements AutoCloseable {
    private final String addressKey;
    private final EmbeddedDebezium debezium;

    public DebeziumStream(PostgresAddress address, Properties settings) {
        addressKey = DebeziumConnections.register(address);
        Properties withAddress = new Properties();
        withAddress.putAll(settings);
        withAddress.setProperty("database." + DebeziumConnections.ADDRESS_KEY, addressKey);
        try {
            debezium = EmbeddedDebezium.start(
                    withAddress, RecordAssembler::endsTransaction, failure -> PostgresFailures.of(address, failure));
        } catch (RuntimeException e) {
            DebeziumConnections.unregister(addressKey);
            throw e;
        }
    }

    /** The next batch, if one comes soon. Throws once Debezium has failed. */
    public Optional<EmbeddedDebezium.Batch> poll() {
        return debezium.poll();
    }

    @Override
    public void close() {
        try {
            debezium.close();
        } finally {
            DebeziumConnections.unregister(addressKey);
        }
    }
}
