package dev.lockstep.debezium.engine.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import io.debezium.config.Configuration;
import io.debezium.config.Field;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The properties that a user gives to Debezium. Any may pass, except those that would break a promise. */
public record PassedProperties(Map<String, String> values) {
    public static final PassedProperties NONE = new PassedProperties(Map.of());

    /**
     * Some properties that are refused.
     *
     * @param names a regular expression
     */
    public record Ban(String names, String reason) {}

    /** Lockstep sets these too, but only for speed. */
    private static final Set<String> TUNABLE = Set.of(
            "poll.interval.ms",
            EngineSettings.QUEUE_BYTES,
            "statistics.metrics.enabled",
            "executor.shutdown.timeout.ms");

    private static final List<Ban> BANS = List.of(
            new Ban(
                    "(schema|table|database|column)\\.(include|exclude)\\.list|skipped\\.operations|skip\\.messages\\..*",
                    "it would hide changes; the flow chooses the tables and columns"),
            new Ban(
                    "(transforms|predicates|converters|post\\.processors)(\\..*)?|column\\.(mask|truncate)\\..*"
                            + "|message\\.key\\.columns|.*\\.adjustment\\.mode|sourceinfo\\.struct\\.maker"
                            + "|(key|value|header)\\.converter.*|transaction\\.metadata\\.factory|topic\\..*"
                            + "|memory\\.management\\..*",
                    "it would change the events on their way"),
            new Ban(
                    "(event|inconsistent)\\..*\\.handling\\.mode|errors\\.tolerance",
                    "it could skip an event or turn a value into null"),
            new Ban(
                    ".*\\.(handling|precision)\\.mode|unavailable\\.value\\.placeholder",
                    "Lockstep chooses how values travel, so that none is bent"),
            new Ban(
                    "(incremental\\.)?snapshot\\..*|signal\\..*|read\\.only",
                    "Lockstep takes its own snapshots, at a known place in the log"),
            new Ban(
                    "offset\\..*|schema\\.history\\..*",
                    "the position commits with the data, which is what makes each transaction count once"),
            new Ban(
                    "record\\.processing\\..*|tasks\\.max|provide\\.transaction\\.metadata|queue\\.provider\\..*",
                    "transactions must arrive whole and in order"),
            new Ban(
                    "heartbeat\\.action\\.query|database\\.initial\\.statements",
                    "Lockstep writes no application data"),
            new Ban("(database|driver)\\..*", "the URL and the environment give the connection's settings"));

    public PassedProperties {
        values = Collections.unmodifiableMap(new TreeMap<>(values));
    }

    /** Lockstep's settings with these on top. */
    public Properties over(Properties own) {
        Properties merged = new Properties();
        merged.putAll(own);
        merged.putAll(values);
        return merged;
    }

    /**
     * Refuses what is banned, what would replace a setting that Lockstep counts on, and what the connector would reject.
     * No refusal repeats a value, in case it is a secret.
     *
     * @param own Lockstep's settings
     * @param connectorBans those beside the bans that hold for every connector
     * @param fields the connector's properties
     */
    public void check(Properties own, List<Ban> connectorBans, Field.Set fields) {
        values.forEach((name, value) -> {
            Optional<String> reason = Stream.concat(connectorBans.stream(), BANS.stream())
                    .filter(ban -> unprefixed(name).matches(ban.names()))
                    .map(Ban::reason)
                    .findFirst()
                    .or(() -> Optional.of("Lockstep sets it, and counts on its value")
                            .filter(unused -> own.containsKey(unprefixed(name)) && !TUNABLE.contains(name)));
            if (reason.isPresent() && !value.equals(own.getProperty(name))) {
                throw refusal(name, reason.get());
            }
        });
        Configuration merged = Configuration.from(over(own));
        // One property can make another invalid, as a larger batch does the queue.
        for (Field field : fields) {
            field.validate(merged, (invalid, value, problem) -> {
                throw refusal(invalid.name(), problem);
            });
        }
    }

    /** Debezium keeps its undocumented properties under this prefix. */
    private static String unprefixed(String name) {
        return name.replaceFirst("^internal\\.", "");
    }

    private static LockstepException refusal(String name, String reason) {
        return ErrorCode.BAD_ARGUMENT.error("the Debezium property " + name + " is refused: " + reason);
    }
}
