package dev.lockstep.spi;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.error.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The parts of {@code scheme://user@host:port,host:port/path?name=value}, as {@link UrlForm#parse} gives them. It never
 * holds a password.
 */
public final class ConnectorUrl {
    /**
     * A server.
     *
     * @param name a name or an address. An IPv6 address keeps its brackets.
     * @param port absent if the URL gives none
     */
    public record Host(String name, OptionalInt port) {
        /** As the URL has it. */
        @Override
        public String toString() {
            return port.isPresent() ? name + ":" + port.getAsInt() : name;
        }
    }

    private final UrlForm form;
    private final String scheme;
    private final @Nullable String user;
    private final List<Host> hosts;
    private final String rawPath;
    private final Map<String, String> parameters;

    ConnectorUrl(
            UrlForm form,
            String scheme,
            @Nullable String user,
            List<Host> hosts,
            String rawPath,
            Map<String, String> parameters) {
        this.form = form;
        this.scheme = scheme;
        this.user = user;
        this.hosts = List.copyOf(hosts);
        this.rawPath = rawPath;
        this.parameters = Map.copyOf(parameters);
    }

    /** The scheme as it was given, which may be an alias. */
    public String scheme() {
        return scheme;
    }

    /** The user, percent-decoded. */
    public Optional<String> user() {
        return Optional.ofNullable(user);
    }

    /** The hosts in their order. There is at least one, unless the form takes none. */
    public List<Host> hosts() {
        return hosts;
    }

    /** The hosts as the URL has them, such as {@code one:9092,two:9092}. */
    public String hostList() {
        return hosts.stream().map(Host::toString).collect(joining(","));
    }

    /** What follows the hosts and their slash, percent-decoded, unless it is empty. It may hold further slashes. */
    public Optional<String> path() {
        return rawPath.isEmpty() ? Optional.empty() : Optional.of(form.decode(rawPath));
    }

    /** The path as it was typed, as a regular expression needs it. It may be empty. */
    public String rawPath() {
        return rawPath;
    }

    /** What follows the question mark, with percent-decoded values. */
    public Map<String, String> parameters() {
        return parameters;
    }

    /** A parameter that is a whole number from {@code min} to {@code max}. Any other value is refused. */
    public long number(String name, long min, long max, long otherwise) {
        String text = parameters.get(name);
        if (text == null) {
            return otherwise;
        } else if (!text.matches("-?\\d{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
            throw ErrorCode.BAD_ARGUMENT.error("the option " + name + " must be a number from " + min + " to " + max);
        }
        return Long.parseLong(text);
    }

    /** A parameter that is one of some words, of which the first is the default. Any other value is refused. */
    public String choice(String name, List<String> words) {
        String word = parameters.getOrDefault(name, words.get(0));
        if (!words.contains(word)) {
            throw ErrorCode.BAD_ARGUMENT.error("the option " + name + " must be " + String.join(" or ", words));
        }
        return word;
    }

    /** The URL without its parameters, so that a changed option does not make it another destination. */
    @Override
    public String toString() {
        return scheme + "://" + (user == null ? "" : user + "@") + hostList()
                + (hosts.isEmpty() || rawPath.isEmpty() ? "" : "/") + rawPath;
    }
}
