package dev.lockstep.cli;

import dev.lockstep.cli.internal.log.LogFormat;
import dev.lockstep.cli.internal.run.ConfigArguments;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Unmatched;

/** Reads only the log's format from arguments that have been refused, so that a log collector can read the refusal too. */
final class RequestedLogFormat {
    @Option(names = "--log-format", arity = "0..1")
    @Nullable
    String format;

    @Option(names = "--config", arity = "0..1")
    @Nullable
    Path configFile;

    @Unmatched
    List<String> others = new ArrayList<>();

    private RequestedLogFormat() {}

    static boolean isJson(String... arguments) {
        RequestedLogFormat request = new RequestedLogFormat();
        CommandLine parser = new CommandLine(request).setExpandAtFiles(false).setOverwrittenOptionsAllowed(true);
        parser.getCommandSpec().parser().collectErrors(true);
        parser.parseArgs(arguments);

        return Optional.ofNullable(request.format)
                .or(() -> Optional.ofNullable(request.configFile).flatMap(ConfigArguments::logFormatIn))
                .filter(LogFormat.JSON.name()::equalsIgnoreCase)
                .isPresent();
    }
}
