package dev.lockstep.cli;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.file.Disk;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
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

    Properties clientProperties() {
        Properties properties = new Properties();
        if (file != null) {
            try (Reader text = Files.newBufferedReader(file)) {
                properties.load(text);
            } catch (IOException | IllegalArgumentException e) {
                String reason = e instanceof IOException unread ? Disk.reason(unread) : "it is no properties file";
                throw ErrorCode.FILE_UNREADABLE
                        .error("cannot read the Kafka properties: " + reason)
                        .with(Fact.FILE, file);
            }
        }
        return properties;
    }
}
