package dev.lockstep.cli.internal.run;

import dev.lockstep.cli.internal.run.ConfigFile.Entry;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.ConnectorOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The lines of a {@link ConfigFile} that are in effect, so that the refusal of a value can name its line. The engine, the
 * servers and the connectors know of no file, but their refusals name the option, the property or the value.
 */
public final class ConfigLines {
    private static final Pattern OPTION = Pattern.compile("--([a-z-]+)(\\*?)");

    private final Map<String, Entry> options = new LinkedHashMap<>();
    private final Map<String, Entry> properties = new LinkedHashMap<>();

    void addOption(Entry entry) {
        options.put(entry.key(), entry);
    }

    void addProperty(String name, Entry entry) {
        properties.put(name, entry);
    }

    Optional<Entry> option(String key) {
        return Optional.ofNullable(options.get(key));
    }

    /** Gives the error with its line if it refuses a value from the file, and otherwise as it is. */
    LockstepException locate(LockstepException error) {
        String message = error.plainMessage();
        List<MatchResult> named = OPTION.matcher(message).results().toList();
        Optional<Entry> line = propertyIn(message)
                .or(() -> named.isEmpty()
                        ? valueAtEndOf(message)
                        : named.stream().flatMap(this::optionsNamed).findFirst());
        return at(line, error);
    }

    /** Makes a connector. The refusal of a URL does not quote it, since it may hold a password. */
    <T> T connector(String key, ConnectorOptions given, Supplier<T> fromUrl) {
        try {
            return fromUrl.get();
        } catch (LockstepException e) {
            boolean isAboutProperty = Stream.of(given.properties(), given.clientProperties())
                    .flatMap(map -> map.keySet().stream())
                    .anyMatch(name -> mentions(e.plainMessage(), name));
            throw isAboutProperty ? e : at(option(key), e);
        }
    }

    private static LockstepException at(Optional<Entry> line, LockstepException error) {
        boolean isBareRefusal =
                error.code() == ErrorCode.BAD_ARGUMENT && error.facts().isEmpty();
        return line.filter(unused -> isBareRefusal)
                .map(entry -> entry.refused(error.plainMessage()))
                .orElse(error);
    }

    private Optional<Entry> propertyIn(String message) {
        return properties.entrySet().stream()
                .filter(property -> mentions(message, property.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    private static boolean mentions(String message, String property) {
        return List.of(message.split("[\\s,;:=']+")).contains(property);
    }

    /** A name such as {@code --flight-*} stands for all that start so. */
    private Stream<Entry> optionsNamed(MatchResult name) {
        return name.group(2).isEmpty()
                ? option(name.group(1)).stream()
                : options.values().stream().filter(entry -> entry.key().startsWith(name.group(1)));
    }

    private Optional<Entry> valueAtEndOf(String message) {
        return options.values().stream()
                .filter(entry -> entry.entries().isEmpty())
                .filter(entry -> entry.texts().stream()
                        .anyMatch(value -> message.endsWith(" '" + value + "'") || message.endsWith(" " + value)))
                .findFirst();
    }
}
