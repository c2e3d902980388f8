package dev.lockstep.cli;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.log.LogFormat;
import dev.lockstep.cli.internal.log.LogLevel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The options that every command takes, before or after its name. */
final class GlobalOptions {
    @Option(
            names = "--plugin",
            scope = ScopeType.INHERIT,
            paramLabel = "JAR",
            description = "A jar of your own functions, sources or sinks, or a folder of jars. It can be repeated.")
    List<Path> plugins = new ArrayList<>();

    @Option(
            names = "--log-level",
            scope = ScopeType.INHERIT,
            paramLabel = "LEVEL",
            description = "What to log on standard error: error, warn, info (default) or debug.")
    LogLevel logLevel = LogLevel.INFO;

    @Option(
            names = "--log-format",
            scope = ScopeType.INHERIT,
            paramLabel = "FORMAT",
            description = "plain, text (with time and level) or json (default: text for run, otherwise plain).")
    @Nullable
    LogFormat logFormat;

    /** The field holds only the plugins after the command's name, if there are some before it too. */
    static List<Path> pluginsIn(ParseResult parsed) {
        return parsed.asCommandLineList().stream()
                .flatMap(command -> Stream.ofNullable(command.getParseResult().matchedOption("--plugin")))
                .flatMap(option -> option.originalStringValues().stream())
                .map(Path::of)
                .toList();
    }

    void applyLogging(Console console, LogFormat defaultFormat) {
        console.logWith(logLevel, requireNonNullElse(logFormat, defaultFormat));
    }
}
