package dev.lockstep.cli.internal.run;

import dev.lockstep.cli.internal.common.ByteSize;
import dev.lockstep.core.EngineBuilder;
import dev.lockstep.format.error.ErrorCode;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code run} that the store keeps until another run changes them. */
final class LimitOptions {
    private static final Pattern AGE = Pattern.compile("(\\d{1,6}) ?(s|sec|second|min|minute|h|hour|d|day|w|week)s?");

    @Option(
            names = "--retain",
            paramLabel = "AGE|SIZE",
            description =
                    "How much history to keep, such as 12h, 30d, 500mb or forever. Give it twice for both an age and a size (at first: 7d and 10gb).")
    List<String> retain = new ArrayList<>();

    @Option(
            names = "--max-lag",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "The log to keep for a view that is paused or behind, which then fails (at first: 16g).")
    @Nullable
    Long maxLagBytes;

    @Option(
            names = "--max-rows",
            paramLabel = "N",
            description = "Fail a view that has more rows, or 0 for no limit (at first: 0).")
    @Nullable
    Long maxRows;

    /** Sets the limits that are given, and refuses one that makes no sense. The store keeps its others. */
    void applyTo(EngineBuilder engine) {
        if (!retain.isEmpty()) {
            applyRetention(engine);
        }
        if (maxRows != null && maxRows < 0) {
            throw ErrorCode.BAD_ARGUMENT.error("--max-rows cannot be negative");
        } else if (maxRows != null) {
            engine.maxRows(maxRows == 0 ? Long.MAX_VALUE : maxRows);
        }
        if (maxLagBytes != null) {
            engine.maxLag(maxLagBytes);
        }
    }

    /** An age alone lifts the limit on size, and a size alone lifts the one on age. */
    private void applyRetention(EngineBuilder engine) {
        Duration age = ChronoUnit.FOREVER.getDuration();
        long bytes = Long.MAX_VALUE;
        for (String given : retain) {
            String limit = given.toLowerCase(Locale.ROOT);
            Matcher asAge = AGE.matcher(limit);
            if (asAge.matches()) {
                age = unitOf(asAge.group(2)).getDuration().multipliedBy(Long.parseLong(asAge.group(1)));
            } else if (limit.matches("\\d+ ?m")) {
                throw ErrorCode.BAD_ARGUMENT.error(
                        "--retain " + limit + " could be an age or a size; write " + limit + "in or " + limit + "b");
            } else if (!limit.equals("forever")) {
                bytes = ByteSize.parse(limit)
                        .orElseThrow(() -> ErrorCode.BAD_ARGUMENT.error(
                                "--retain takes an age such as 30d, a size such as 500mb, or forever"));
            }
        }
        engine.retain(age, bytes);
    }

    private static ChronoUnit unitOf(String word) {
        return switch (word.charAt(0)) {
            case 's' -> ChronoUnit.SECONDS;
            case 'm' -> ChronoUnit.MINUTES;
            case 'h' -> ChronoUnit.HOURS;
            case 'd' -> ChronoUnit.DAYS;
            default -> ChronoUnit.WEEKS;
        };
    }
}
