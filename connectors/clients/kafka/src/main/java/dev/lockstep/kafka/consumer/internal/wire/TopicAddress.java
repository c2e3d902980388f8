package dev.lockstep.kafka.consumer.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.error.ErrorCode;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A URL {@code kafka://brokers/prefix?options}, and the names of the topics under it.
 *
 * @param options the text after the question mark, or empty
 */
public record TopicAddress(String brokers, String prefix, String options) {
    private static final String BROKER = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+]):\\d{1,5}";
    private static final Pattern URL =
            Pattern.compile("kafka://(" + BROKER + "(?:," + BROKER + ")*)/([\\w.-]+)(?:\\?(.*))?");
    private static final String MANIFESTS = "-manifests";

    public static TopicAddress parse(String url) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches() || parts.group(2).contains(MANIFESTS)) {
            // The URL is not repeated, since a wrong one may hold a password.
            throw ErrorCode.BAD_ARGUMENT.error("a Kafka URL is kafka://host:port/prefix, with no login; the prefix has"
                    + " letters, digits, dots, hyphens and underscores, and not " + MANIFESTS);
        }
        return new TopicAddress(parts.group(1), parts.group(2), requireNonNullElse(parts.group(3), ""));
    }

    public String changeTopic(String view) {
        return prefix + "." + escaped(view);
    }

    /** It does not start with {@code prefix.}, so that a pattern for all views matches envelopes only. */
    public String manifestTopic(String view) {
        return prefix + MANIFESTS + "." + escaped(view);
    }

    public boolean isManifestTopic(String topic) {
        return topic.startsWith(manifestTopic(""));
    }

    /** Dots are escaped too, because Kafka lets no two names differ only in a dot and an underscore. */
    private static String escaped(String view) {
        StringBuilder name = new StringBuilder();
        for (byte unit : view.getBytes(UTF_8)) {
            if (unit == '_' || (unit > 0 && Character.isLetterOrDigit(unit))) {
                name.append((char) unit);
            } else {
                name.append('-').append(HexFormat.of().toHexDigits(unit));
            }
        }
        return name.toString();
    }

    @Override
    public String toString() {
        return "kafka://" + brokers + "/" + prefix;
    }
}
