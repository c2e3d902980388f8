package dev.lockstep.spi.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The parts of {@code scheme://user@host:port/database?name=value}. No refusal repeats a URL, in case it holds a secret.
 */
public record DatabaseUrl(
        Optional<String> user,
        String host,
        OptionalInt port,
        Optional<String> database,
        Map<String, String> parameters) {
    private static final Pattern PASSWORD = Pattern.compile("://[^:@]*:.*@|[?&](?:ssl)?password=");
    private static final Pattern URL = Pattern.compile("(?<scheme>\\w+)://(?:(?<user>[^/?]+)@)?"
            + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?(?:/(?<database>[^/?]+)?)?"
            + "(?:\\?(?<query>.+))?");

    /**
     * How one kind of database is addressed.
     *
     * @param parameters the names that may follow the question mark
     * @param passwordPlace where a password belongs, for people
     */
    public record Form(String product, List<String> schemes, List<String> parameters, String passwordPlace) {
        public DatabaseUrl parse(String url) {
            if (PASSWORD.matcher(url).find()) {
                throw ErrorCode.BAD_ARGUMENT.error(
                        "the URL holds a password, which other users could see; give it in " + passwordPlace);
            }
            try {
                return read(url, this);
            } catch (IllegalArgumentException e) {
                throw ErrorCode.BAD_ARGUMENT.error("a " + product + " URL is " + schemes.get(0)
                        + "://user@host:port/database, and may end in ?name=value&name=value with each of these"
                        + " names once: " + String.join(", ", parameters));
            }
        }
    }

    private static DatabaseUrl read(String url, Form form) {
        Matcher parts = URL.matcher(url);
        require(parts.matches() && form.schemes().contains(parts.group("scheme")));
        OptionalInt port = Stream.ofNullable(parts.group("port"))
                .mapToInt(Integer::parseInt)
                .findAny();
        require(port.stream().allMatch(number -> number >= 1 && number <= 0xFFFF));
        Map<String, String> parameters = new HashMap<>();
        String query = parts.group("query");
        for (String parameter : query == null ? new String[0] : query.split("&", -1)) {
            String[] pair = parameter.split("=", 2);
            require(pair.length == 2 && form.parameters().contains(pair[0]) && !pair[1].isEmpty());
            require(parameters.put(pair[0], decode(pair[1])) == null);
        }
        return new DatabaseUrl(
                Optional.ofNullable(parts.group("user")).map(DatabaseUrl::decode),
                parts.group("host"),
                port,
                Optional.ofNullable(parts.group("database")).map(DatabaseUrl::decode),
                Map.copyOf(parameters));
    }

    private static void require(boolean isWellFormed) {
        if (!isWellFormed) {
            throw new IllegalArgumentException();
        }
    }

    private static String decode(String part) {
        return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    }
}
