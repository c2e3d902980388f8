package dev.lockstep.kafka.source.internal;

import dev.lockstep.format.error.ErrorCode;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * What {@code kafka://host:port/pattern?option=value} says.
 *
 * @param isPerEvent whether each event is a transaction of its own
 * @param settle how long the topics must bring no snapshot row before the snapshot counts as whole
 */
public record TopicsUrl(String servers, String pattern, boolean isPerEvent, long bufferBytes, Duration settle) {
    private static final String SERVER = "[^/@,?\\s]+:\\d{1,5}";
    private static final Pattern FORM =
            Pattern.compile("kafka://(" + SERVER + "(?:," + SERVER + ")*)/([^?]+)(?:\\?(.*))?");

    /** No message repeats the URL, in case a secret has been put into it. */
    public static TopicsUrl parse(String url) {
        Matcher parts = FORM.matcher(url);
        if (!parts.matches()) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "a Kafka source is kafka://host:port/topic-pattern, with any login among the client's properties");
        }
        Map<String, String> options = options(parts.group(3));
        TopicsUrl parsed = new TopicsUrl(
                parts.group(1),
                checked(parts.group(2)),
                take(options, "transactions", "metadata|per-event", "metadata", "metadata or per-event")
                        .equals("per-event"),
                Long.parseLong(take(options, "buffer-mb", "[1-9]\\d{0,5}", "64", "a positive number")) << 20,
                Duration.ofMillis(Long.parseLong(take(options, "settle-ms", "\\d{1,8}", "2000", "a number"))));
        if (!options.isEmpty()) {
            throw ErrorCode.BAD_ARGUMENT.error("a Kafka source has no option " + String.join(" or ", options.keySet())
                    + "; it has transactions, buffer-mb and settle-ms");
        }
        return parsed;
    }

    private static Map<String, String> options(@Nullable String query) {
        Map<String, String> options = new TreeMap<>();
        for (String option : query == null ? new String[0] : query.split("&", -1)) {
            String[] pair = option.split("=", 2);
            options.put(pair[0], pair.length == 2 ? pair[1] : "");
        }
        return options;
    }

    private static String take(
            Map<String, String> options, String name, String form, String otherwise, String expected) {
        String value = Objects.requireNonNullElse(options.remove(name), otherwise);
        if (!value.matches(form)) {
            throw ErrorCode.BAD_ARGUMENT.error("the option " + name + " must be " + expected);
        }
        return value;
    }

    private static String checked(String pattern) {
        try {
            return Pattern.compile(pattern).pattern();
        } catch (PatternSyntaxException e) {
            throw ErrorCode.BAD_ARGUMENT.error("the topic pattern is no regular expression: " + e.getDescription());
        }
    }

    /** The pattern may match a whole name, or its start up to a dot. */
    Predicate<String> topics() {
        return Pattern.compile("(?:" + pattern + ")(?:\\..*)?").asMatchPredicate();
    }

    String name() {
        return "kafka://" + servers + '/' + pattern;
    }
}
