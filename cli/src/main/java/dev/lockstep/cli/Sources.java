package dev.lockstep.cli;

import dev.lockstep.debezium.json.EventFiles;
import dev.lockstep.debezium.json.internal.ConnectorSettings;
import dev.lockstep.debezium.json.internal.EventFile;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.kafka.source.KafkaSource;
import dev.lockstep.mysql.source.internal.MySqlSource;
import dev.lockstep.postgres.source.internal.PostgresSource;
import dev.lockstep.spi.Providers;
import dev.lockstep.spi.internal.source.DatabaseSource;
import dev.lockstep.spi.internal.source.Source;
import dev.lockstep.spi.internal.source.SourceFactory;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.spi.source.SourceProvider;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Opens what {@code --source} names. */
final class Sources {
    static final String HELP =
            "postgres://user@host:port/db, the same with mysql or mariadb, kafka://host:port/topic-pattern, a file of Debezium JSON lines, or - for standard input.";

    private static final Pattern URL = Pattern.compile("([a-zA-Z][\\w+.:-]*)://.*", Pattern.DOTALL);

    private Sources() {}

    /** A URL goes to the provider of its scheme. Anything else names a file, and may hold characters that no URL could. */
    static SourceConnector connector(String source, SourceOptions options, Console console) {
        if (source.equals(SourceOptions.STANDARD_INPUT)) {
            return EventFiles.source("standard input", console.in(), options.read());
        }
        return SourceProvider.all(Providers.defaultLoader()).isUrl(source)
                ? SourceConnector.of(source, options.read())
                : EventFiles.source(Path.of(source), options.read());
    }

    static Source open(String source, SourceOptions options, Console console) {
        boolean isDatabase = URL.matcher(source).matches() && !source.startsWith("kafka://");
        if (isDatabase) {
            return database(source, options, console);
        }
        Properties connector = new Properties();
        connector.putAll(options.debeziumProperties());
        if (source.startsWith("kafka://")) {
            return ((SourceFactory) KafkaSource.of(source, options.kafka.clientProperties(), connector))
                    .open(console::notice);
        }
        ConnectorSettings settings = ConnectorSettings.of(connector);
        if (source.equals("-")) {
            return EventFile.of("standard input", console.in(), console::notice).writtenWith(settings);
        }
        return EventFile.of(Path.of(source), console::notice).writtenWith(settings);
    }

    static DatabaseSource database(String source, SourceOptions options, Console console) {
        Matcher url = URL.matcher(source);
        if (!url.matches() || url.group(1).equals("kafka")) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "this needs a database as its source, such as postgres://user@host:port/db");
        }
        if (List.of("mysql", "mariadb").contains(url.group(1))) {
            return MySqlSource.of(source, options.debeziumProperties(), console::notice);
        }
        // The message leaves out the rest of the URL, which may hold a password.
        if (!List.of("postgres", "postgresql").contains(url.group(1))) {
            throw ErrorCode.BAD_ARGUMENT.error("there is no source for " + url.group(1) + "://; a source is " + HELP);
        }
        return PostgresSource.of(source, options.debeziumProperties(), console::notice);
    }
}
