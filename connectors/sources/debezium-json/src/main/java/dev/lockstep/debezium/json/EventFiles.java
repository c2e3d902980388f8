package dev.lockstep.debezium.json;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.debezium.json.internal.file.EventFile;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.source.SourceConnector;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Properties;

/**
 * Files of Debezium's JSON change events as a source. The flow declares their tables. docs/guides/event-files.md gives the
 * rules.
 *
 * <pre>{@code
 * SourceConnector events = EventFiles.source(Path.of("events.jsonl"));
 * SourceConnector same = SourceConnector.of("file:events.jsonl");
 * }</pre>
 */
public final class EventFiles {
    private EventFiles() {}

    /** Reads a file, and follows it as it grows. */
    public static SourceConnector source(Path file) {
        return source(file, ConnectorOptions.none());
    }

    /** The same, with the properties of the Debezium connector that wrote it, which settle what its events leave open. */
    public static SourceConnector source(Path file, Properties connector) {
        return source(file, ConnectorSettings.of(connector));
    }

    /** The same, with the Debezium connector's properties among the options. A file takes no credentials. */
    public static SourceConnector source(Path file, ConnectorOptions options) {
        return source(file, settingsOf(options));
    }

    /**
     * Reads a stream, such as standard input, to its end and closes it. The stream serves one run, and must start with the
     * first event that the store ever read.
     *
     * @param name what errors call the stream
     */
    public static SourceConnector source(String name, InputStream stream, ConnectorOptions options) {
        ConnectorSettings settings = settingsOf(options);
        return context -> EventFile.of(name, stream, context.notices()).writtenWith(settings);
    }

    private static SourceConnector source(Path file, ConnectorSettings settings) {
        return context -> EventFile.of(file, context.notices()).writtenWith(settings);
    }

    private static ConnectorSettings settingsOf(ConnectorOptions options) {
        if (options.hasCredentials()) {
            throw ErrorCode.BAD_ARGUMENT.error("an event file takes no credentials");
        }
        return ConnectorSettings.of(options.properties());
    }
}
