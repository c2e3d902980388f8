package dev.lockstep.cli.internal.common;

import dev.lockstep.spi.ConnectorOptions;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a Kafka source or sink. */
public final class KafkaOptions {
    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "Kafka client properties, as for SASL or TLS, for a Kafka source and sinks.")
    @Nullable
    public Path file;

    public ConnectorOptions read() {
        return ConnectorOptions.none().withClientProperties(SettingsFiles.properties(file, "Kafka properties"));
    }
}
