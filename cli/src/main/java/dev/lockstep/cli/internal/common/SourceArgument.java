package dev.lockstep.cli.internal.common;

import dev.lockstep.debezium.json.EventFiles;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Providers;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceProvider;
import java.nio.file.Path;

/** Finds the connector for what {@code --source} names. */
public final class SourceArgument {
    public static final String HELP =
            "postgres://user@host:port/db, the same with mysql or mariadb, kafka://host:port/topic-pattern, a plugin's URL, a file of Debezium JSON lines, or - for standard input.";

    private SourceArgument() {}

    public static SourceConnector connector(String source, SourceOptions options, Console console) {
        return connector(source, options.read(), console);
    }

    /** A URL goes to the provider of its scheme. Anything else names a file, and may hold characters that no URL could. */
    public static SourceConnector connector(String source, ConnectorOptions options, Console console) {
        if (source.equals(SourceOptions.STANDARD_INPUT)) {
            return EventFiles.source("standard input", console.in(), options);
        }
        return SourceProvider.all(Providers.defaultLoader()).isUrl(source)
                ? SourceConnector.of(source, options)
                : EventFiles.source(Path.of(source), options);
    }
}
