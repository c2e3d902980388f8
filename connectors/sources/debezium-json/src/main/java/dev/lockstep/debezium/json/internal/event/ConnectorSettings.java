package dev.lockstep.debezium.json.internal.event;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.type.RelationName;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * The properties of the Debezium connector that wrote the events, as the user states them. They say how to read values that
 * the events leave ambiguous. Unknown properties are ignored, so the user can give the connector's whole configuration.
 */
public final class ConnectorSettings {
    public static final ConnectorSettings NONE = of(Map.of());

    public static final String UNAVAILABLE_VALUE = "__debezium_unavailable_value";
    public static final String KEEP_NULLS = "value.converter.replace.null.with.default";

    public enum Decimals {
        UNSTATED,
        PRECISE,
        STRING,
        DOUBLE
    }

    public enum Binary {
        UNSTATED,
        BYTES,
        BASE64,
        BASE64_URL_SAFE,
        HEX
    }

    public enum Times {
        UNSTATED,
        ADAPTIVE,
        ADAPTIVE_TIME_MICROSECONDS,
        CONNECT,
        MICROSECONDS,
        NANOSECONDS,
        ISOSTRING,
        STRUCTURED
    }

    private enum AbsentFields {
        UNSTATED,
        MISSING,
        NULL
    }

    private record KeyColumns(Pattern tables, List<String> columns) {}

    private final Decimals decimals;
    private final Binary binary;
    private final Times times;
    private final boolean absentIsNull;
    private final boolean keepsNulls;
    private final boolean snapshotsAreWhole;
    private final boolean snapshotsAtEachStart;
    private final boolean sendsTruncates;
    private final boolean sendsSchemaChanges;
    private final Duration heartbeat;
    private final List<KeyColumns> keys;

    private ConnectorSettings(Map<String, String> properties) {
        decimals = mode(properties, "decimal.handling.mode", Decimals.values());
        binary = mode(properties, "binary.handling.mode", Binary.values());
        times = mode(properties, "time.precision.mode", Times.values());
        absentIsNull = mode(properties, "absent.fields", AbsentFields.values()) == AbsentFields.NULL;
        // A DebeziumEngine can also set its converters for keys and values at once.
        keepsNulls = properties
                .getOrDefault(KEEP_NULLS, properties.getOrDefault("converter.replace.null.with.default", ""))
                .strip()
                .equalsIgnoreCase("false");
        // A signal can ask for a snapshot of some tables or rows, and its events look like those of a whole one.
        snapshotsAreWhole = properties.getOrDefault("snapshot.mode", "").strip().matches("(?i)always|when_needed")
                && properties.keySet().stream().noneMatch(name -> name.startsWith("signal."));
        snapshotsAtEachStart = snapshotsAreWhole
                && properties.getOrDefault("snapshot.mode", "").strip().equalsIgnoreCase("always");
        String skipped = properties.getOrDefault("skipped.operations", "t").strip();
        if (!skipped.matches("(?i)none|t|")) {
            throw ErrorCode.CONNECTOR_SETUP
                    .error("a connector with skipped.operations=" + skipped + " leaves out changes")
                    .with(Fact.REMEDY, "skipped.operations=none");
        }
        sendsTruncates = skipped.equalsIgnoreCase("none");
        sendsSchemaChanges =
                !properties.getOrDefault("include.schema.changes", "").strip().equalsIgnoreCase("false");
        String beat = properties.getOrDefault("heartbeat.interval.ms", "").strip();
        heartbeat = Duration.ofMillis(beat.matches("\\d{1,10}") ? Long.parseLong(beat) : 0);
        keys = Stream.of(properties.getOrDefault("message.key.columns", "").split(";", -1))
                .filter(entry -> !entry.isBlank())
                .map(ConnectorSettings::keyColumns)
                .toList();
        if (!properties
                .getOrDefault("unavailable.value.placeholder", UNAVAILABLE_VALUE)
                .equals(UNAVAILABLE_VALUE)) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "only the default unavailable.value.placeholder can be told from a value");
        }
    }

    public static ConnectorSettings of(Map<String, String> properties) {
        return new ConnectorSettings(properties);
    }

    public static ConnectorSettings of(Properties properties) {
        Map<String, String> all = new HashMap<>();
        properties.stringPropertyNames().forEach(name -> all.put(name, properties.getProperty(name)));
        return of(all);
    }

    /** Reads a property that names an enum constant. The first constant means that the property is absent. */
    private static <M extends Enum<M>> M mode(Map<String, String> properties, String name, M[] modes) {
        String given = properties.get(name);
        if (given == null) {
            return modes[0];
        }
        List<String> words = Stream.of(modes)
                .skip(1)
                .map(mode -> mode.name().toLowerCase(Locale.ROOT).replace("_url_", "-url-"))
                .toList();
        int index = words.indexOf(given.strip().toLowerCase(Locale.ROOT));
        if (index < 0) {
            throw ErrorCode.BAD_ARGUMENT.error(name + " must be one of " + String.join(", ", words));
        }
        return modes[index + 1];
    }

    private static KeyColumns keyColumns(String entry) {
        int colon = entry.lastIndexOf(':');
        try {
            if (colon > 0 && !entry.substring(colon + 1).isBlank()) {
                return new KeyColumns(
                        Pattern.compile(entry.substring(0, colon).strip(), Pattern.CASE_INSENSITIVE),
                        Stream.of(entry.substring(colon + 1).split(",", -1))
                                .map(String::strip)
                                .toList());
            }
        } catch (PatternSyntaxException e) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "a table in message.key.columns is no regular expression: " + e.getDescription());
        }
        throw ErrorCode.BAD_ARGUMENT.error("message.key.columns must be schema.table:column,column;...");
    }

    public Decimals decimals() {
        return decimals;
    }

    public Binary binary() {
        return binary;
    }

    public Times times() {
        return times;
    }

    /** Whether something between Debezium and the input has dropped the fields that were null. */
    public boolean absentIsNull() {
        return absentIsNull;
    }

    /** Whether the converter is known to write a null as null, and not as its column's default. */
    public boolean keepsNulls() {
        return keepsNulls;
    }

    /** Whether a second snapshot has all rows of all tables. */
    public boolean snapshotsAreWhole() {
        return snapshotsAreWhole;
    }

    /** Whether another whole snapshot is sure to come, at the connector's next start. */
    public boolean snapshotsAtEachStart() {
        return snapshotsAtEachStart;
    }

    /** Refuses a connector that is not known to send TRUNCATE. By default Debezium leaves it out, and no record shows that. */
    public void requireTruncates() {
        if (!sendsTruncates) {
            throw ErrorCode.CONNECTOR_SETUP
                    .error(
                            "by default Debezium sends no TRUNCATE, and views would keep a truncated table's rows; set the connector's"
                                    + " skipped.operations to none, and say so with --debezium or in the connector's properties")
                    .with(Fact.REMEDY, "skipped.operations=none");
        }
    }

    /** Whether MySQL's schema change records are sent, as they are by default. */
    public boolean sendsSchemaChanges() {
        return sendsSchemaChanges;
    }

    /** How often a quiet connector sends a record, or zero. */
    public Duration heartbeat() {
        return heartbeat;
    }

    public Optional<List<String>> keyOf(RelationName table) {
        String full = table.schema() + '.' + table.name();
        return keys.stream()
                .filter(key -> key.tables().matcher(full).matches()
                        || key.tables().matcher(table.name()).matches())
                .map(KeyColumns::columns)
                .findFirst();
    }
}
