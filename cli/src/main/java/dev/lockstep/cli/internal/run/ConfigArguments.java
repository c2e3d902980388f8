package dev.lockstep.cli.internal.run;

import dev.lockstep.cli.internal.common.SourceOptions;
import dev.lockstep.cli.internal.run.ConfigFile.Entry;
import dev.lockstep.format.error.LockstepException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Turns a {@link ConfigFile} into the arguments that a command line lacks. The keys come from picocli's model of {@code run},
 * so a new option is a key at once, and picocli converts and checks each value as if it had been typed.
 */
public final class ConfigArguments {
    private static final String FLOW = "flow";
    private static final Pattern HAS_SCHEME = Pattern.compile("[a-zA-Z][\\w+.-]+:.*", Pattern.DOTALL);

    private final CommandSpec run;
    private final Path folder;
    private final List<String> arguments;
    private final ConfigLines lines = new ConfigLines();

    /** @param parsed a command line whose subcommand is {@code run} */
    public ConfigArguments(Path file, ParseResult parsed) {
        run = parsed.subcommand().commandSpec();
        folder = file.toAbsolutePath().resolveSibling("");
        arguments = new ArrayList<>(parsed.originalArgs());

        Set<String> typed = new HashSet<>();
        parsed.matchedArgs().forEach(argument -> typed.add(keyOf(argument)));
        parsed.subcommand().matchedArgs().forEach(argument -> typed.add(keyOf(argument)));

        Map<String, ArgSpec> keys = keysOf(run);
        for (Entry entry : ConfigFile.read(file)) {
            ArgSpec argument = keys.get(entry.key());
            if (argument == null) {
                throw entry.refused("there is no key '" + entry.key() + "'" + suggestionFor(entry.key(), keys));
            }

            // The file's value is read in any case, so that a fault in it does not wait for another day to show.
            List<String> words = wordsFor(argument, entry);
            if (!words.isEmpty() && (argument.typeInfo().isMap() || !typed.contains(entry.key()))) {
                int endOfOptions = argument.isOption() ? arguments.indexOf("--") : -1;
                arguments.addAll(endOfOptions < 0 ? arguments.size() : endOfOptions, words);
                lines.addOption(entry);
            }
        }
    }

    /** By key, all that a file may give. */
    private static Map<String, ArgSpec> keysOf(CommandSpec run) {
        Map<String, ArgSpec> keys = new LinkedHashMap<>();
        run.args().forEach(argument -> keys.put(keyOf(argument), argument));
        keys.keySet().removeAll(Set.of("config", "help", "version"));
        return keys;
    }

    private static String keyOf(ArgSpec argument) {
        return argument instanceof OptionSpec option ? option.longestName().substring("--".length()) : FLOW;
    }

    /** The whole command line. */
    public String[] all() {
        return arguments.toArray(String[]::new);
    }

    public ConfigLines lines() {
        return lines;
    }

    /** The log's format in a file that has been refused, if that much can be read. A pipe cannot be read a second time. */
    public static Optional<String> logFormatIn(Path file) {
        try {
            return (Files.isRegularFile(file) ? ConfigFile.read(file) : List.<Entry>of())
                    .stream()
                            .filter(entry -> entry.key().equals("log-format"))
                            .map(Entry::text)
                            .findAny();
        } catch (LockstepException e) {
            return Optional.empty();
        }
    }

    /** Gives picocli's refusal the file and the line, if it is about a value from the file. */
    public Optional<LockstepException> locate(ParameterException refusal) {
        return Optional.ofNullable(refusal.getArgSpec())
                .flatMap(argument -> lines.option(keyOf(argument)))
                .map(entry -> entry.refused(String.valueOf(refusal.getMessage())));
    }

    private String suggestionFor(String key, Map<String, ArgSpec> keys) {
        String option = "--" + key.replaceFirst("^-+", "").toLowerCase(Locale.ROOT);
        List<String> near = new ArrayList<>(option.startsWith("--flo") ? List.of(FLOW) : List.of());
        if (near.isEmpty()) {
            new UnmatchedArgumentException(run.commandLine(), List.of(option))
                    .getSuggestions().stream()
                            .map(name -> name.replaceFirst("^-+", ""))
                            .filter(keys::containsKey)
                            .forEach(near::add);
        }
        return near.isEmpty() ? "" : "; did you mean " + String.join(" or ", near) + "?";
    }

    private List<String> wordsFor(ArgSpec argument, Entry entry) {
        String option = "--" + entry.key();
        if (argument.typeInfo().isBoolean()) {
            return isTrue(entry) ? List.of(option) : List.of();
        }

        List<String> values = argument.typeInfo().isMap()
                ? pairsOf(entry, argument.getValue())
                : argument.isMultiValue() ? entry.texts() : List.of(entry.text());
        return values.stream()
                .map(value -> resolved(value, argument, entry))
                .map(value -> argument.isOption() ? option + "=" + value : value)
                .toList();
    }

    private static boolean isTrue(Entry flag) {
        return switch (flag.text().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw flag.refused(flag.key() + " is true or false");
        };
    }

    /** The command line wins name by name, so that setting one property does not drop the file's others. */
    private List<String> pairsOf(Entry entry, Map<?, ?> typed) {
        Map<String, Entry> pairs = new LinkedHashMap<>();
        entry.entries()
                .ifPresentOrElse(
                        entries -> entries.forEach(pair -> pairs.put(pair.key() + "=" + pair.text(), pair)),
                        () -> entry.texts().forEach(pair -> pairs.put(pair, entry)));

        pairs.keySet().removeIf(pair -> typed.containsKey(nameOf(pair)));
        pairs.forEach((pair, line) -> lines.addProperty(nameOf(pair), line));
        return List.copyOf(pairs.keySet());
    }

    private static String nameOf(String pair) {
        return pair.split("=", 2)[0];
    }

    private String resolved(String value, ArgSpec argument, Entry entry) {
        boolean isSource = entry.key().equals("source") && !value.equals(SourceOptions.STANDARD_INPUT);
        if (!isSource && !List.of(argument.auxiliaryTypes()).contains(Path.class)) {
            return value;
        } else if (value.isEmpty()) {
            throw entry.refused(entry.key() + " has no value");
        }

        try {
            Path path = value.startsWith("~/")
                    ? Path.of(System.getProperty("user.home"), value.substring(2))
                    : folder.resolve(value);
            boolean isUrl = isSource && HAS_SCHEME.matcher(value).matches() && !Files.exists(path);
            return isUrl ? value : path.toString();
        } catch (InvalidPathException e) {
            throw entry.refused(entry.key() + " is not a path");
        }
    }
}
