package dev.lockstep.kafka.consumer.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.UrlForm;
import java.util.HexFormat;
import java.util.List;

/** The brokers and the prefix of a URL {@code kafka://brokers/prefix}, and the names of the topics under it. */
public record TopicAddress(String brokers, String prefix) {
    /** A reader takes the sink's URL, so the options are here although only the sink uses them. */
    public static final UrlForm FORM = UrlForm.of("Kafka", "kafka://host:port/topic-prefix")
            .withHosts()
            .withParameters(List.of("format", "partitions", "schemas", "tombstones"))
            .withPasswordIn("the Kafka client properties");

    private static final String MANIFESTS = "-manifests";

    public static TopicAddress parse(String url) {
        return of(FORM.parse(url));
    }

    public static TopicAddress of(ConnectorUrl url) {
        String prefix = url.rawPath();
        if (prefix.isEmpty()
                || url.hosts().stream().anyMatch(host -> host.port().isEmpty())) {
            throw FORM.malformed();
        } else if (!prefix.matches("[\\w.-]+") || prefix.contains(MANIFESTS)) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "a topic prefix has letters, digits, dots, hyphens and underscores, and not " + MANIFESTS);
        }
        return new TopicAddress(url.hostList(), prefix);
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
