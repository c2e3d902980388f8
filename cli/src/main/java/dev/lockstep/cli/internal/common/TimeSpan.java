package dev.lockstep.cli.internal.common;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads short times such as {@code 500ms}, {@code 30s} or {@code 5min}. */
public final class TimeSpan implements ITypeConverter<Duration> {
    private static final Pattern SPAN = Pattern.compile("(\\d{1,6}) ?(ms|s|min|h)");

    @Override
    public Duration convert(String text) {
        Matcher span = SPAN.matcher(text.toLowerCase(Locale.ROOT));
        if (!span.matches()) {
            throw new TypeConversionException("'" + text + "' is not a time such as 500ms, 30s, 5min or 1h");
        }
        ChronoUnit unit = switch (span.group(2)) {
            case "ms" -> ChronoUnit.MILLIS;
            case "s" -> ChronoUnit.SECONDS;
            case "min" -> ChronoUnit.MINUTES;
            default -> ChronoUnit.HOURS;
        };
        return Duration.of(Long.parseLong(span.group(1)), unit);
    }
}
