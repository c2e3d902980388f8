package dev.lockstep.cli;

import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.format.error.ErrorCode;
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

    /** What the options make of a store's limits. Refuses one that makes no sense. */
    Limits applyTo(Limits stored) {
        Limits limits = retain.isEmpty() ? stored : stored.retaining(Limits.ANY_AGE, Long.MAX_VALUE);
        for (String limit : retain) {
            limits = retaining(limits, limit.toLowerCase(Locale.ROOT));
        }
        if (maxRows != null && maxRows < 0) {
            throw ErrorCode.BAD_ARGUMENT.error("--max-rows cannot be negative");
        }
        limits = maxRows == null ? limits : limits.withMaxRows(maxRows == 0 ? Long.MAX_VALUE : maxRows);
        return maxLagBytes == null ? limits : limits.withMaxLag(maxLagBytes);
    }

    private static Limits retaining(Limits limits, String limit) {
        Matcher age = AGE.matcher(limit);
        if (age.matches()) {
            ChronoUnit unit = switch (age.group(2).charAt(0)) {
                case 's' -> ChronoUnit.SECONDS;
                case 'm' -> ChronoUnit.MINUTES;
                case 'h' -> ChronoUnit.HOURS;
                case 'd' -> ChronoUnit.DAYS;
                default -> ChronoUnit.WEEKS;
            };
            return limits.retaining(
                    unit.getDuration().multipliedBy(Long.parseLong(age.group(1))), limits.retainBytes());
        }
        if (limit.matches("\\d+ ?m")) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "--retain " + limit + " could be an age or a size; write " + limit + "in or " + limit + "b");
        }
        return limit.equals("forever")
                ? limits
                : limits.retaining(
                        limits.retainAge(),
                        ByteSize.parse(limit)
                                .orElseThrow(() -> ErrorCode.BAD_ARGUMENT.error(
                                        "--retain takes an age such as 30d, a size such as 500mb, or forever")));
    }
}
