package dev.lockstep.debezium.json;

import dev.lockstep.debezium.json.internal.EventFile;
import dev.lockstep.format.SourceConnector;
import dev.lockstep.format.internal.source.SourceFactory;
import java.nio.file.Path;

/** Files of Debezium's JSON change events as a source. docs/event-files.md gives the rules. */
public final class EventFiles {
    private EventFiles() {}

    /** Reads a file, one event a line, and follows it as it grows. The flow declares its tables. */
    public static SourceConnector source(Path file) {
        return (SourceFactory) notices -> EventFile.of(file, notices);
    }
}
