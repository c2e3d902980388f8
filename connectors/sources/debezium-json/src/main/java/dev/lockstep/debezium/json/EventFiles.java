package dev.lockstep.debezium.json;

import dev.lockstep.debezium.json.internal.ConnectorSettings;
import dev.lockstep.debezium.json.internal.EventFile;
import dev.lockstep.spi.internal.source.SourceFactory;
import dev.lockstep.spi.source.SourceConnector;
import java.nio.file.Path;
import java.util.Properties;

/** Files of Debezium's JSON change events as a source. docs/reference/debezium-events.md gives the rules. */
public final class EventFiles {
    private EventFiles() {}

    /** Reads a file and follows it as it grows. The flow declares its tables. */
    public static SourceConnector source(Path file) {
        return source(file, new Properties());
    }

    /** The same, with the properties of the connector that wrote it, which settle what its events leave open. */
    public static SourceConnector source(Path file, Properties connector) {
        ConnectorSettings settings = ConnectorSettings.of(connector);
        return (SourceFactory) notices -> EventFile.of(file, notices).writtenWith(settings);
    }
}
