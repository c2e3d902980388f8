package dev.lockstep.kafka.source.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.UrlForm;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * What {@code kafka://host:port/pattern?option=value} says.
 *
 * @param isPerEvent whether each event is a transaction of its own
 * @param settle how long the topics must bring no snapshot row before the snapshot counts as whole
 */
public record TopicsUrl(String servers, String pattern, boolean isPerEvent, long bufferBytes, Duration settle) {
    static final UrlForm FORM = UrlForm.of("Kafka source", "kafka://host:port/topic-pattern")
            .withHosts()
            .withParameters(List.of("transactions", "buffer-mb", "settle-ms"))
            .withPasswordIn("the client's properties");

    public static TopicsUrl parse(String url) {
        return of(FORM.parse(url));
    }

    static TopicsUrl of(ConnectorUrl url) {
        if (url.rawPath().isEmpty()
                || url.hosts().stream().anyMatch(host -> host.port().isEmpty())) {
            throw FORM.malformed();
        }
        return new TopicsUrl(
                url.hostList(),
                checked(url.rawPath()),
                url.choice("transactions", List.of("metadata", "per-event")).equals("per-event"),
                url.number("buffer-mb", 1, 999_999, 64) << 20,
                Duration.ofMillis(url.number("settle-ms", 0, 99_999_999, 2000)));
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
