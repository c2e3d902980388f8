package dev.lockstep.cli.internal.common;

import dev.lockstep.spi.ConnectorOptions;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What a source is told beside its address. */
public final class SourceOptions {
    public static final String STANDARD_INPUT = "-";

    @Mixin
    public KafkaOptions kafka = new KafkaOptions();

    @Option(
            names = "--debezium",
            paramLabel = "NAME=VALUE",
            description =
                    "A property for the Debezium connector that follows MySQL or MariaDB, or of the one that wrote a file or topics. It can be repeated.")
    public Map<String, String> debezium = new LinkedHashMap<>();

    @Option(
            names = "--debezium-config",
            paramLabel = "FILE",
            description = "A file of such properties, which --debezium overrides.")
    @Nullable
    public Path debeziumFile;

    public ConnectorOptions read() {
        return kafka.read().withProperties(debeziumProperties());
    }

    private Map<String, String> debeziumProperties() {
        Map<String, String> properties = new TreeMap<>();
        Properties inFile = SettingsFiles.properties(debeziumFile, "Debezium properties");
        inFile.stringPropertyNames().forEach(name -> properties.put(name, inFile.getProperty(name)));
        properties.putAll(debezium);
        return properties;
    }
}
