package dev.lockstep.cli;

import dev.lockstep.spi.ConnectorOptions;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a Kafka source or sink. */
final class KafkaOptions {
    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "Kafka client properties, as for SASL or TLS, for a Kafka source and sinks.")
    @Nullable
    Path file;

    ConnectorOptions read() {
        return ConnectorOptions.none().withClientProperties(InputFiles.properties(file, "Kafka properties"));
    }
}
